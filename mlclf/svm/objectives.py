"""The two objectives, and the conditions that join them (``book/dual-svm.ipynb``)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlclf.arrays import Floats, unmasked
from mlclf.checks.labels import check_sample_weight
from mlclf.checks.parameters import check_number
from mlclf.checks.tables import as_table
from mlclf.svm.margins import as_signs, functional_margins

_ROUNDING = 1e-9  # a hard margin may be missed by this much and still count as met


class KKTResiduals(NamedTuple):
    """The largest violation of each KKT condition; all are 0 at the optimum.

    Stationarity in w is not among them: it holds because lam defines w.
    """

    #: How far a margin falls short of 1 where no slack is allowed.
    primal_feasibility: float
    #: How far a multiplier lies outside ``0 <= lam <= C s``.
    dual_feasibility: float
    #: ``|sum(lam * y)|``, which is stationarity in b.
    equality: float
    #: The largest of ``|lam (margin - 1 + xi)|`` and ``|(C s - lam) xi|``.
    complementary_slackness: float


def primal_objective(
    w: ArrayLike,
    b: ArrayLike,
    X: Any,
    y: ArrayLike,
    C: float = np.inf,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return ``|w|**2 / 2 + C * sum(s * xi)``, where ``xi = max(0, 1 - margin)``.

    The labels y are -1 and +1. With ``C=inf``, the hard margin, the value is infinite
    if a functional margin falls short of 1 by more than rounding (1e-9).

    Examples
    --------
    >>> from mlclf import primal_objective
    >>> primal_objective([1.0], -2.0, [[1], [3], [2.5]], [-1, 1, 1], C=10)
    5.5
    >>> primal_objective([1.0], -2.0, [[1], [3], [2.5]], [-1, 1, 1])
    inf
    """
    xi = np.maximum(0.0, 1 - functional_margins(w, b, X, y))
    upper = _upper_bounds(C, sample_weight, len(xi))
    hard = np.isinf(upper)
    if (xi[hard] > _ROUNDING).any():
        return np.inf
    return float(np.square(w).sum() / 2 + upper[~hard] @ xi[~hard])


def dual_objective(lam: ArrayLike, G: Any, y: ArrayLike) -> float:
    """Return ``sum(lam) - lam @ Q @ lam / 2``, where ``Q[i, j] = y[i] y[j] G[i, j]``.

    Examples
    --------
    >>> from mlclf import dual_objective
    >>> dual_objective([0.5, 0.5], [[1, 3], [3, 9]], [-1, 1])
    0.5
    """
    lam, y, f = _scores(lam, G, y)
    return float(lam.sum() - (lam * y) @ f / 2)


def kkt_residuals(
    lam: ArrayLike,
    b: ArrayLike,
    G: Any,
    y: ArrayLike,
    C: float = np.inf,
    sample_weight: ArrayLike | None = None,
) -> KKTResiduals:
    """Measure how far the multipliers and intercept are from the KKT conditions.

    Parameters
    ----------
    lam : array of shape (n,)
        A multiplier for every example, zeros included.
    b : float
        The intercept.
    G : array of shape (n, n)
        The Gram matrix.
    y : array of shape (n,)
        Labels, -1 and +1.
    C, sample_weight : float, array of shape (n,)
        Their product bounds lam. With a finite C each slack is the least allowed.

    Returns
    -------
    KKTResiduals
        A named tuple of the largest violations: ``primal_feasibility``,
        ``dual_feasibility``, ``equality`` and ``complementary_slackness``.

    Examples
    --------
    >>> from mlclf import kkt_residuals
    >>> max(kkt_residuals([0.5, 0.5], -2.0, [[1, 3], [3, 9]], [-1, 1]))
    0.0
    >>> kkt_residuals([0.5, 0.5], -1.5, [[1, 3], [3, 9]], [-1, 1]).primal_feasibility
    0.5
    """
    lam, y, f = _scores(lam, G, y)
    upper = _upper_bounds(C, sample_weight, len(y))
    soft = np.isfinite(upper)
    shortfall = 1 - y * (f + unmasked("b", b).item())
    xi = np.where(soft, np.maximum(0.0, shortfall), 0.0)
    products = np.concatenate([lam * (xi - shortfall), (upper - lam)[soft] * xi[soft]])
    return KKTResiduals(
        primal_feasibility=max(0.0, float((shortfall - xi).max())),
        dual_feasibility=max(0.0, float(np.maximum(-lam, lam - upper).max())),
        equality=abs(float(lam @ y)),
        complementary_slackness=float(np.abs(products).max()),
    )


def _scores(lam: ArrayLike, G: Any, y: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Checked multipliers and labels, and the scores they give before b is added."""
    lam, G = unmasked("lam", lam), as_table(G, "G")
    if lam.ndim != 1 or G.shape != (len(lam), len(lam)):
        raise ValueError(
            "lam needs a multiplier for each of n examples and G must be n by n, but "
            f"their shapes are {lam.shape} and {G.shape}."
        )
    y = as_signs(y, len(lam))
    return lam, y, G @ (lam * y)


def _upper_bounds(C: float, sample_weight: ArrayLike | None, n: int) -> Floats:
    check_number("C", C, above=0, allow_inf=True)
    s = check_sample_weight(sample_weight, n)
    return np.multiply(C, s, out=np.zeros(n), where=s > 0)

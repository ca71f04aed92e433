"""From counts to probabilities (book/laplace-smoothing.ipynb)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlclf.arrays import Floats, unmasked
from mlclf.checks.parameters import check_number


def smooth(N: ArrayLike, alpha: float = 1.0) -> Floats:
    """Add `alpha` to the count of every outcome, and divide by the new total.

    Parameters
    ----------
    N : array of shape (..., V)
        Counts. The last axis runs over the V outcomes, such as the words of a
        vocabulary.
    alpha : float, default 1.0
        The pseudo-count. 1 is Laplace's add-one rule; 0 is maximum likelihood.

    Returns
    -------
    theta : array of shape (..., V)
        ``(N + alpha) / (N.sum(axis=-1) + alpha * V)``. With no counts at all, every
        positive `alpha` gives 1 / V, and so does ``alpha=0``, as their limit.

    Examples
    --------
    >>> from mlclf import smooth
    >>> smooth([5, 2, 0])
    array([0.6, 0.3, 0.1])
    """
    check_number("alpha", alpha, at_least=0)
    N = unmasked("N", N)
    if N.ndim == 0 or N.size == 0:
        raise ValueError("N must hold a count for each of one or more outcomes.")
    if not N.min() >= 0:
        raise ValueError(f"Counts cannot be negative or NaN, but N has {N.min()}.")
    return _smooth(N, float(alpha), V=N.shape[-1])


def _smooth(N: Floats, alpha: float, V: int, order: Any = "K") -> Floats:
    """θ_km = (N_km + α) / (N_k + αV), where N_k is the sum of N_km over m."""
    with np.errstate(over="ignore"):
        N_k = N.sum(axis=-1, keepdims=True)
    if float(N_k.max()) + alpha * V == np.inf:
        raise ValueError("The counts and alpha are too large: their sum is infinite.")
    if alpha == 0 and not N_k.all():  # 0 / 0, whose limit is 1 / V
        N, N_k = N + (N_k == 0), N_k + V * (N_k == 0)

    theta = np.add(N, alpha, order=order)
    theta /= N_k + alpha * V
    return theta


def log_smooth(N: Floats, alpha: float, V: int, order: Any = "K") -> Floats:
    """log θ, for V outcomes of which N may omit some that never occurred."""
    theta = _smooth(N, alpha, V, order)
    with np.errstate(divide="ignore"):
        return np.log(theta, out=theta)

"""Fits to the same data along C, each starting from the last (book/sparsity.ipynb)."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from mlclf.arrays import Floats, unmasked
from mlclf.checks.parameters import check_number
from mlclf.convergence import warn_if_short
from mlclf.linear.objective import without_features
from mlclf.linear.penalty import Ridge
from mlclf.linear.regression import Penalised

STEPS = 50  # values of C in a path, unless they are given
# The ratio of the last to the first. With few rows, the later fits differ little.
RIDGE_SPAN, LASSO_SPAN, WIDE_LASSO_SPAN = 1e8, 1e4, 1e3
FIRST_CURVATURE = 0.01  # of C E, beside the ridge's 1: the weights have barely moved
VAST = 1e100  # a C at which any penalty with a corner has let some weight go
DESIGN_SPAN = 1e8  # the factor in C, either way, over which one design serves


class WarmFits:
    """One training set, prepared once, to be fitted at one C after another."""

    def __init__(
        self, estimator: Penalised, X: Any, y: Any, sample_weight: Any = None
    ) -> None:
        self._data = X, y, sample_weight
        self._set_up(clone(estimator).set_params(C=1.0))

    def _set_up(self, model: Penalised) -> None:
        self._model, self._prepared = model, model._set_up(*self._data)
        self._starts: dict[float, Floats] = {}  # by log C

    def fit(self, C: float, tol: float | None = None) -> Penalised:
        """A new model, fitted from the nearest C so far. It does not warn if short."""
        check_number("C", C, above=0, allow_inf=True)
        if not 1 / DESIGN_SPAN <= C / self._model.C <= DESIGN_SPAN:
            self._set_up(clone(self._model).set_params(C=C))
        model, log_C = copy(self._model), float(np.log(C))
        model.C, model.tol = C, tol or model.tol
        self._starts[log_C] = model._solve(*self._prepared, self._start(log_C)).W1
        return model

    def _start(self, log_C: float) -> Floats | None:
        """On the line through the two nearest fits, with no sign changed."""
        near = sorted(self._starts, key=lambda other: abs(other - log_C))[:2]
        if len(near) < 2:
            return self._starts[near[0]] if near else None
        nearest, next_nearest = (self._starts[other] for other in near)
        ahead = np.clip((log_C - near[0]) / (near[0] - near[1]), -1, 1)
        start = nearest + ahead * (nearest - next_nearest)
        is_smooth = type(self._prepared[2].penalty) is Ridge
        return start if is_smooth else start * (start * nearest > 0)

    def usual_Cs(self) -> Floats:
        """Values of C that rise from where the weights are just leaving zero."""
        X, _, solver = self._prepared
        point, r = without_features(solver.problem(1.0)), self._model.l1_ratio
        penalty, squares = point.problem.penalty, solver.data.squares(np.float64)
        slope = np.abs(point.g)[penalty.features] / penalty.unit / penalty.one_over_C
        diagonal = point.loss.curvatures @ squares
        curvature = diagonal[penalty.features] / penalty.unit**2
        if not slope.any():  # the weights are zero at any C
            return np.geomspace(1 / LASSO_SPAN, 1, STEPS)
        first = FIRST_CURVATURE * penalty.one_over_C / curvature.max() * (1 - r)
        corner = r / slope.max()  # the C at which the first weight leaves zero
        if (reach := penalty.reach(-VAST * point.g)) < 1:
            corner, first = VAST * reach, 0.0
        if corner < first:
            return first * np.geomspace(1, RIDGE_SPAN, STEPS)
        span = LASSO_SPAN if X.shape[0] > X.shape[1] else WIDE_LASSO_SPAN
        return corner * (1 - 1e-9) * np.geomspace(1, span, STEPS)


class Path(NamedTuple):
    """What `coefficient_path` returns."""

    Cs: Floats
    coefs: Floats
    intercepts: Floats


def coefficient_path(
    estimator: Any,
    X: Any,
    y: Any,
    Cs: ArrayLike | None = None,
    sample_weight: Any = None,
) -> Path:
    """Fit at many values of C, and return the weights at each.

    Each fit starts from its neighbours, so the path costs far less than separate fits.
    Each is certified to the estimator's `tol`, or there is a warning.

    Parameters
    ----------
    estimator : LogisticRegression or SoftmaxRegression
        Its settings are used, all but C, and it is left as it was. It may end a
        ``Pipeline``, whose earlier steps are fitted once.
    X, y : table and labels
        What you would give to ``estimator.fit``.
    Cs : array of positive numbers, optional
        By default, 50 that rise in equal ratios from where the weights leave zero.
    sample_weight : array of shape (n,), optional
        A number of copies of each row, for the regression.

    Returns
    -------
    Cs, coefs, intercepts : a named tuple of arrays
        ``coefs[t]`` and ``intercepts[t]`` are the ``coef_`` and ``intercept_`` of a fit
        at ``Cs[t]``. For two classes, ``plt.semilogx(Cs, coefs[:, 0])`` draws the path.

    Examples
    --------
    Under an L1 penalty the features enter one by one.

    >>> from mlclf import LogisticRegression, coefficient_path, datasets
    >>> sonar = datasets.load_sonar()
    >>> lasso = LogisticRegression(l1_ratio=1)
    >>> path = coefficient_path(lasso, sonar.X, sonar.y, Cs=[0.1, 0.3, 1])
    >>> (path.coefs != 0).sum(axis=(1, 2))
    array([ 0,  5, 14])
    """
    while isinstance(estimator, Pipeline):
        if len(estimator) > 1:
            X = clone(estimator[:-1]).fit_transform(X, y)
        estimator = estimator[-1]
    if not isinstance(estimator, Penalised):
        raise ValueError(
            "coefficient_path needs a LogisticRegression or a SoftmaxRegression, but "
            f"got a {type(estimator).__name__}."
        )
    if Cs is not None:
        if np.ndim(Cs) != 1 or np.size(Cs) == 0:
            raise ValueError(f"Cs must be a list of values of C, but it is {Cs!r}.")
        for C in unmasked("Cs", Cs, None).tolist():
            check_number("Each of Cs", C, above=0, allow_inf=True)
    fits = WarmFits(estimator, X, y, sample_weight)
    values = fits.usual_Cs() if Cs is None else np.array(Cs, dtype=np.float64)
    models = {C: fits.fit(C) for C in np.unique(values).tolist()}
    C, worst = max(models.items(), key=lambda item: item[1].duality_gap_)
    warn_if_short(f"The fit at C={C:g}", worst.duality_gap_, worst.tol, worst._advice())
    coefs = np.array([models[C].coef_ for C in values])
    return Path(values, coefs, np.array([models[C].intercept_ for C in values]))

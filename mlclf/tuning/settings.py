"""What each classifier has to tune (book/summary.md), and where its data say to look.

Multiplying every feature by u asks for C / u², gamma / u² or alpha times u. Each axis
is therefore measured from the data's own scale, and the choice follows the units.
"""

from copy import copy
from math import ceil, floor, log10
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.pipeline import Pipeline

from mlclf.arrays import Floats, Matrix
from mlclf.bayes.counting import CountingNB
from mlclf.bayes.discriminant import LinearDiscriminant, QuadraticDiscriminant
from mlclf.bayes.gaussian import GaussianNB
from mlclf.bayes.multinomial import MultinomialNB
from mlclf.checks.features import check_features
from mlclf.linear.regression import LogisticRegression, SoftmaxRegression
from mlclf.multiclass.reduction import Reduction
from mlclf.numerics.columns import variances
from mlclf.numerics.used import narrowed, used_columns
from mlclf.svm.classifier import SVM
from mlclf.svm.kernels import RBF, Linear, Polynomial, make_kernel
from mlclf.tuning.search import Axis

DECADE = 8  # positions on an axis for each factor of 10
REACH, SVM_REACH = 6, 4  # decades by which a search may widen, either way
GAMMA_REACH = 12  # doublings
ODD_COLUMNS = 50  # one column in so many, at either extreme, does not set the scale
SAMPLE = 200  # rows, from which the size of a kernel's values is judged


def axes_of(model: Any, X: Any, s: Floats) -> list[Axis]:
    """The settings of a classifier that will be fitted to X, with the weights s."""
    if isinstance(model, LogisticRegression | SoftmaxRegression):
        return [_regression_C(model, check_features(model, X, reset=True), s)]
    if isinstance(model, SVM):
        return _svm_axes(model, X, s)
    if isinstance(model, CountingNB):
        return [_alpha(model, X, s)]
    if isinstance(model, LinearDiscriminant | QuadraticDiscriminant):
        odds = np.arange(3 * DECADE, -6 * DECADE - 1, -1) / DECADE * np.log(10)
        values = [1.0, *expit(odds[1:-1]).tolist(), 0.0]
        first = [0, *range(2 * DECADE, 6 * DECADE, DECADE), len(values) - 1]
        return [Axis("shrinkage", values, first, DECADE, DECADE // 4)]
    if isinstance(model, GaussianNB):
        return [Axis("shared_variance", [True, False], [0, 1])]
    return []


def _decades(
    name: str, anchor: float, low: float, high: float, reach: int = REACH
) -> Axis:
    """Values in equal ratios through `anchor`. The first span about `low` to `high`."""
    if not (anchor > 0 and low > 0 and max(anchor, high) < np.inf):
        raise ValueError("X has values too extreme for float64: rescale it.")
    start, stop = (floor(log10(end) - log10(anchor) + 0.49) for end in (low, high))
    powers = np.arange((start - reach) * DECADE, (stop + reach) * DECADE + 1) / DECADE
    first = range(reach * DECADE, len(powers) - reach * DECADE, DECADE)
    return Axis(name, (anchor * 10**powers).tolist(), first, DECADE, DECADE // 4)


def _scales(X: Matrix, s: Floats) -> tuple[float, float, float, float]:
    """The features' total and mean variance, and the least and most squared unit.

    A word's count varies little because it is mostly 0, not because its unit is small.
    So a unit is judged from the rows in which the feature is not 0.
    """
    X = narrowed(X, used_columns(X))
    variance = variances(X, s)
    varies = variance > 0
    if not varies.any():
        return 1.0, 1.0, 1.0, 1.0
    if isinstance(X, np.ndarray):
        present = np.count_nonzero(X, axis=0)
    else:
        present = np.bincount(X.indices, X.data != 0, X.shape[1])
    units = np.sort(variance[varies] * (len(s) / present[varies]))
    odd, total = len(units) // ODD_COLUMNS, float(variance.sum())
    return total, total / len(units), float(units[odd]), float(units[-1 - odd])


def _regression_C(model: Any, X: Matrix, s: Floats) -> Axis:
    """A feature starts to count at about C = 1 / unit², or 1 / unit under L1."""
    _, mean, least, most = _scales(X, s)
    power = -0.5 if model.l1_ratio == 1 else -1.0
    low, high = most**power / s.mean(), least**power / s.mean()
    return _decades("C", mean**power, low / 10, max(low, high / 10))


def _svm_axes(model: SVM, X: Any, s: Floats) -> list[Axis]:
    """C starts from one over the rows' mean squared distance from their centre."""
    kernel = make_kernel(model.kernel, 1.0, model.degree, model.coef0)
    X = model._examples(X)
    if isinstance(kernel, Linear):
        total, _, least, _ = _scales(X, s)
        low, high = 1 / total / s.mean(), max(10 / total, 0.01 / least) / s.mean()
        return [_decades("C", 1 / total, low, high, SVM_REACH)]

    gammas, spread = [], None
    if kernel.skips_empty_columns:
        spread = kernel.spread(narrowed(X, used_columns(X)), s)
    if spread is not None:
        kernel.gamma = 1 / (float(spread.sum()) or 1.0)
        doublings = np.arange(-GAMMA_REACH, GAMMA_REACH + 1)
        first = range(GAMMA_REACH - 2, GAMMA_REACH + 3, 2)
        gammas = [Axis("gamma", (kernel.gamma * 2.0**doublings).tolist(), first, 2)]
        if isinstance(kernel, Polynomial) and kernel.coef0 == 0:  # gamma acts as C does
            gammas = [Axis("gamma", [kernel.gamma], [0])]

    size = 1.0
    if not isinstance(kernel, RBF):
        rows = np.arange(0, len(s), ceil(len(s) / SAMPLE))
        some = kernel.take(X, rows)
        G = some if model.kernel == "precomputed" else kernel.values(some, some)
        size = abs(float(G.diagonal().mean() - G.mean())) or 1.0
    low = 1 / size / s.mean()
    C = _decades("C", 1.0, low, 10 * low, SVM_REACH)
    return [C._replace(finest=DECADE // 2) if gammas else C, *gammas]


def _alpha(model: CountingNB, X: Any, s: Floats) -> Axis:
    """A pseudo-count starts from the size of a real one. More is simpler."""
    count = 1.0
    if isinstance(model, MultinomialNB):
        X = sparse.csr_array(check_features(model, X, reset=True))
        count = float(s @ abs(X).sum(axis=1) / (s @ (X != 0).sum(axis=1) or 1)) or 1.0
    axis = _decades("alpha", count, count * s.mean() / 100, count * s.mean() * 10)
    return axis._replace(values=axis.values[::-1])


def warn_of_units(model: Any) -> None:
    """Warn if one feature swamps a fitted SVM's kernel, as gamma="scale" would."""
    while isinstance(model, Pipeline | Reduction):
        model = model[-1] if isinstance(model, Pipeline) else model.estimators_[0]
    if isinstance(model, SVM) and len(model.support_) > 1:
        unchosen = copy(model).set_params(gamma="scale")
        kernel, X = make_kernel(model.kernel), model.support_vectors_
        unchosen._gamma(kernel, X, np.ones(X.shape[0]))

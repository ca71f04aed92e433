"""The support vector machine as an estimator."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.base import Classifier
from mlclf.checks.features import check_features
from mlclf.checks.labels import check_targets
from mlclf.checks.names import feature_name
from mlclf.checks.parameters import check_choice, check_flag, check_number
from mlclf.convergence import print_progress
from mlclf.model import read_only
from mlclf.multiclass.votes import MOST_PAIRED_CLASSES, combine_pair_scores
from mlclf.numerics.blocks import row_blocks
from mlclf.numerics.columns import dense
from mlclf.numerics.threads import map_on_threads
from mlclf.numerics.used import narrowed, used_columns
from mlclf.svm.advice import warn_if_constant, warn_if_swamped, warn_if_unproved
from mlclf.svm.certificate import OverlapError
from mlclf.svm.kernels import Kernel, Linear, Precomputed, make_kernel
from mlclf.svm.model import FittedSVM
from mlclf.svm.pairs import Pairs, solve_pairs

_LIMIT = 1e100  # on the size of X, either way, so that products stay in range
_SCORES_AT_ONCE, _FEWEST_ROWS = 2**18, 4


class SVM(Classifier):
    """The support vector machine, with a hard or a soft margin and any kernel.

    Minimises ``|w|**2 / 2 + C * sum(s * max(0, 1 - y * f(x)))`` by solving its dual.
    With more than two classes it fits every pair, and the pairs vote; summed scores
    break ties. It gives no probabilities: for those, wrap it in scikit-learn's
    ``CalibratedClassifierCV``.

    Parameters
    ----------
    C : float, default 1.0
        The regularisation parameter: the cost of slack. ``numpy.inf`` asks for the
        hard margin, and is an error if the classes overlap.
    kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable
        See `gram_matrix`. With "precomputed", `fit` takes the Gram matrix, and the
        other methods the kernel between their rows and every training row. With a
        callable, X may also be a list of strings or other objects.
    gamma : "scale" or float, default "scale"
        "scale" is one over the rows' weighted mean squared length. For "rbf" that is
        measured from their mean, so it is the sum of the features' variances and no
        shift changes it; for "poly" and "sigmoid", from 0, so ``gamma * x @ x``
        averages 1. scikit-learn pools all the entries of X into one variance, which
        moves when one feature is shifted. All agree on centred features.
    degree : int, default 3
        The power in the "poly" kernel.
    coef0 : float, default 0.0
        The constant in the "poly" and "sigmoid" kernels.
    fit_intercept : bool, default True
        Whether the score has an intercept, which is never penalised.
    class_weight : None, "balanced" or dict
        A factor on the weight of each class's rows.
    tol : float, default 1e-4
        The largest ``duality_gap_`` to accept. The margins must also meet the KKT
        conditions to within ``2 sqrt(tol)``; below 1e-7, and with a hard margin,
        to near rounding error.
    max_iter : int, default 100000
        The most rounds for one pair of classes. A round is many steps of a solver,
        followed by a check of the gap.
    cache_size : float, default 200
        Megabytes of kernel values to keep for each pair that is being fitted.
    verbose : bool, default False
        Print the objective and the gap as they fall.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, sorted.
    support_ : ndarray of shape (n_SV,)
        The rows of X whose multiplier is not 0, ascending.
    support_vectors_ : array of shape (n_SV, d)
        Those rows, sparse if X was.
    support_classes_ : ndarray of shape (n_SV,)
        The position of each one's class in ``classes_``.
    dual_coef_ : ndarray of shape (K - 1, n_SV)
        ``lam * y``, where y is +1 for the later class of a pair: with two classes,
        ``classes_[1]``. Each column holds one support vector's values against the
        K - 1 other classes, in order.
    intercept_ : ndarray of shape (n_pairs,)
        One for each pair of classes (k, c), k < c, in dictionary order. Where several
        are equally good, their midpoint. You may assign it, to move the threshold.
    coef_ : ndarray of shape (n_pairs, d)
        The weights, for the linear kernel only. It is built when first read.
    constant_pairs_ : list of int
        The pairs whose optimum is w = 0, so that their score is the intercept.
    gamma_ : float
        The value of gamma that the kernel used; 1 if it has none and "scale" was given.
    duality_gap_ : float
        An upper bound on the objective's relative distance from its minimum, the
        largest of any pair. It holds in exact arithmetic, for the attributes above.
        It is infinite unless the kernel is positive semi-definite, which the sigmoid
        is not. The matrix of your own kernel is tested for that, to within rounding,
        if `cache_size` can hold it: up to 5,120 rows a pair, by default.
    converged_ : bool
        Whether every pair met `tol`. If not, `fit` has warned.
    n_examples_ : int
        The number of rows given to `fit`.
    n_iter_ : int
        The rounds made, for the pair that took most.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import SVM
    >>> model = SVM(C=np.inf).fit([[1, 1], [2, 0], [2, 3]], [-1, -1, 1])
    >>> model.support_
    array([0, 2])
    >>> print(model.coef_, model.intercept_)
    [[0.4 0.8]] [-2.2]
    """

    _read_only = ("intercept_",)
    _fixed = (
        *("support_", "support_vectors_", "support_classes_", "dual_coef_"),
        *("constant_pairs_", "gamma_", "_weights"),
    )
    support_: Integers
    support_vectors_: Any
    support_classes_: Integers
    dual_coef_: Floats
    intercept_: Floats
    constant_pairs_: list[int]
    gamma_: float
    _weights: "Matrix | None"
    _kernel_settings: dict[str, Any]

    def __init__(
        self,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "linear",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        *,
        fit_intercept: bool = True,
        class_weight: Any = None,
        tol: float = 1e-4,
        max_iter: int = 100_000,
        cache_size: float = 200.0,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.cache_size = cache_size
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows of X and their labels y. Weight k acts as k copies."""
        fit = self._fit(X, y, sample_weight)
        warn_if_unproved(fit, self.tol, self.max_iter)
        warn_if_constant(fit, self.classes_.tolist())
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, **options: Any) -> Pairs:
        """`fit`, but silent about the result. The options are `solve_pairs`'s."""
        self._check_parameters()
        settings = {"name": self.kernel, "degree": self.degree, "coef0": self.coef0}
        kernel = make_kernel(self.kernel, 1.0, self.degree, self.coef0)
        given = self._examples(X)
        n = given.shape[0]
        targets = check_targets(
            y, n, sample_weight, self.class_weight, most_classes=MOST_PAIRED_CLASSES
        )
        if isinstance(kernel, Precomputed) and given.shape != (n, n):
            raise ValueError(
                "With kernel='precomputed', X must be the square Gram matrix of the "
                f"training rows, but its shape is {given.shape}."
            )
        X = kernel.take(given, targets.rows)
        if kernel.skips_empty_columns:
            _check_size(X.data if sparse.issparse(X) else X)
        kernel.gamma = self._gamma(kernel, X, targets.s)

        for name in "fit_intercept", "tol", "cache_size", "max_iter":
            options[name] = getattr(self, name)
        options["progress"] = print_progress if self.verbose else None
        try:
            fit = solve_pairs(X, targets.y, self.C * targets.s, kernel, **options)
        except OverlapError as error:
            message, *pair = error.args
            first, second = targets.classes[pair].tolist()
            raise ValueError(f"{message} The classes: {first!r}, {second!r}.") from None

        support = np.flatnonzero(fit.dual_coef.any(axis=0))
        self._publish(
            support_=targets.rows[support],
            support_vectors_=given[targets.rows[support]],
            support_classes_=targets.y[support],
            dual_coef_=fit.dual_coef.take(support, axis=1),
            intercept_=fit.intercept,
            constant_pairs_=fit.constant,
            gamma_=kernel.gamma,
            _weights=fit.weights,
            _kernel_settings=settings,
            duality_gap_=fit.gap,
            converged_=fit.converged and fit.gap <= self.tol,
            n_iter_=fit.n_iter,
            n_examples_=n,
            classes_=targets.classes,
        )
        self._prepare("_fitted")
        return fit

    def _examples(self, X: Any) -> Any:
        """The training X, as the kernel will be given it."""
        if not callable(self.kernel) or _is_table(X):
            return check_features(self, X, reset=True)
        for stale in ("classes_", "n_features_in_", "feature_names_in_"):
            self.__dict__.pop(stale, None)
        return np.fromiter(X, object)

    def _gamma(self, kernel: Kernel, X: Any, s: Floats) -> float:
        if not isinstance(self.gamma, str):
            return float(self.gamma)
        wide = kernel.skips_empty_columns and not isinstance(kernel, Linear)
        used = used_columns(X) if wide else None
        spread = kernel.spread(narrowed(X, used), s)
        if spread is None or not spread.sum() > _LIMIT**-3:
            return 1.0
        warn_if_swamped(
            spread, lambda m: feature_name(self, int(m if used is None else used[m]))
        )
        return 1 / float(spread.sum())

    @cached_property
    def _fitted(self) -> FittedSVM:
        """The published attributes, made ready to score."""
        self._require_fitted()
        kernel = make_kernel(gamma=self.gamma_, **self._kernel_settings)
        return FittedSVM(
            kernel,
            self.support_ if isinstance(kernel, Precomputed) else self.support_vectors_,
            self.dual_coef_,
            self.intercept_,
            self.support_classes_,
            self._weights,
            self.constant_pairs_,
        )

    @cached_property
    def coef_(self) -> Floats:
        """The weights of each pair of classes, for the linear kernel."""
        if not isinstance(self._fitted.kernel, Linear):
            raise AttributeError(
                "coef_ exists only for the linear kernel. With any other, the model is "
                "support_vectors_, dual_coef_ and intercept_."
            )
        return read_only(dense(self._fitted.weights))

    def pair_scores(self, X: Any) -> Floats:
        """Score X for each pair of classes (k, c), k < c; positive favours c.

        The shape is (n, K(K-1)/2), with the pairs in dictionary order.
        """
        return self._fitted.scores(self._read(X))

    def _read(self, X: Any) -> Any:
        if self.support_vectors_.ndim == 1:  # objects, which only the kernel can read
            return np.fromiter(X, object)
        return check_features(self, X, reset=False)

    def _scores(self, X: Any) -> Floats:
        K, fitted = len(self.classes_), self._fitted
        if K == 2:
            return self.pair_scores(X)[:, 0]
        X = self._read(X)
        scores = np.empty((X.shape[0], K))

        def vote(rows: slice) -> None:
            """A class's score is NaN, for the caller to report, if a pair's is."""
            z = fitted.scores(X if len(runs) == 1 else X[rows])
            lost = np.isnan(z).any(axis=1)
            z[lost] = 0.0
            scores[rows] = combine_pair_scores(z, K, "vote")
            scores[rows][lost] = np.nan

        # A score for every row and pair could dwarf the rest, so vote a run at a time.
        shape = len(scores), len(fitted.intercept)
        runs = row_blocks(shape, _SCORES_AT_ONCE, _FEWEST_ROWS)
        map_on_threads(vote, runs)
        return scores

    def _check_parameters(self) -> None:
        check_number("C", self.C, above=0, allow_inf=True)
        if isinstance(self.gamma, str):
            check_choice("gamma, if not a number,", self.gamma, ["scale"])
        else:
            check_number("gamma", self.gamma, above=0)
        check_number("tol", self.tol, above=0)
        check_number("max_iter", self.max_iter, at_least=1, whole=True)
        check_number("cache_size", self.cache_size, above=0)
        check_flag("fit_intercept", self.fit_intercept)
        check_flag("verbose", self.verbose)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.string = callable(self.kernel)
        return tags


def _is_table(X: Any) -> bool:
    """Whether X holds rows of equal length, and not strings or other objects."""
    if hasattr(X, "shape"):
        return len(X.shape) != 1
    try:
        table = np.asarray(X)
    except ValueError:  # ragged
        return False
    return table.ndim == 0 or (table.ndim == 2 and table.dtype.kind in "biuf")


def _check_size(values: Floats) -> None:
    largest = max(values.max(initial=0), -values.min(initial=0))
    if largest > _LIMIT or 0 < largest < 1 / _LIMIT:
        raise ValueError(
            f"The largest value in X is {largest:.3g}, too extreme to multiply safely: "
            f"change the units to bring it between {1 / _LIMIT:g} and {_LIMIT:g}."
        )

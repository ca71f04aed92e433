"""Logistic and softmax regression: one model, fitted by one solver.

See book/logistic-regression.ipynb and book/softmax-regression.ipynb. This module checks
the input and publishes the result; the mathematics is in `objective` and `newton`.
"""

from typing import Any, Self

import numpy as np
from sklearn.utils import Tags

from mlclf.arrays import Floats, Integers, Labels, Matrix
from mlclf.base import ProbabilisticClassifier, per_class
from mlclf.checks.labels import Targets
from mlclf.checks.parameters import check_number
from mlclf.convergence import warn_if_short
from mlclf.linear.collinearity import Collinear, redundant_features
from mlclf.linear.diagnosis import collinearity_message, separation_message
from mlclf.linear.model import LinearClassifier
from mlclf.linear.penalty import ElasticNet, Penalty, Ridge
from mlclf.linear.separation import Separated
from mlclf.linear.solver import Solution, Solver
from mlclf.numerics.used import take_columns
from mlclf.probability import log_softmax


class Regression(LinearClassifier, ProbabilisticClassifier):
    """A linear model of the log-probabilities, which remembers how it was fitted."""

    _fitted_with: dict[str, Any]  # C, fit_intercept, class_weight (if any), pivot (row)
    _fingerprint: Floats | None  # of the data, if the fit has standard errors

    fit_intercept: bool
    class_weight: Any

    def _layout(self, classes: Labels) -> tuple[int, int | None]:
        """How many rows of weights these classes have, and which is reported as 0."""
        raise NotImplementedError

    def _summarise(self, X: Matrix, s: Floats, y: Integers | None) -> Floats:
        """Sums that change with the data; given y, the last is the log-likelihood."""
        log_P = log_softmax(per_class(self._scores_of(X)))
        spread = -(np.exp(log_P) * np.expm1(log_P)).T * s
        likelihood = [] if y is None else [s @ log_P[np.arange(len(y)), y]]
        sizes = spread @ abs(take_columns(X, self._stored()[1]))
        return np.append(sizes, [spread.sum(), s.sum(), *likelihood])

    def _finish(self, X: Matrix, targets: Targets, C: float) -> None:
        """Record what `standard_errors` must know, and last of all the classes."""
        settings = {
            "C": C,
            "fit_intercept": bool(self.fit_intercept),
            "class_weight": self.class_weight is not None,
            "pivot": self._layout(targets.classes)[1],
        }
        sums = self._summarise(X, targets.s, targets.y) if np.isinf(C) else None
        self._publish(
            _fitted_with=settings, _fingerprint=sums, classes_=targets.classes
        )


class TwoClasses(Regression):
    """A regression with one row of weights: the log-odds of ``classes_[1]``."""

    def _layout(self, classes: Labels) -> tuple[int, None]:
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported by {type(self).__name__}, "
                f"but y has {len(classes)} classes. Use SoftmaxRegression, or wrap "
                "this model in OneVsRest or OneVsOne."
            )
        return 1, None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class Penalised(Regression):
    """The fit that both models share; they differ in how they report the weights."""

    penalty: Penalty | None = None
    duality_gap_: float
    n_iter_: int

    def __init__(
        self,
        C: float = 1.0,
        *,
        l1_ratio: float = 0.0,
        penalty: Penalty | None = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        tol: float = 1e-6,
        max_iter: int = 500,
        verbose: bool = False,
    ) -> None:
        self.C = C
        self.l1_ratio = l1_ratio
        self.penalty = penalty
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.tol = tol
        self.max_iter = max_iter
        self.verbose = verbose

    def _penalty(self) -> Penalty:
        check_number("l1_ratio", self.l1_ratio, at_least=0, at_most=1)
        if self.penalty is None:
            return ElasticNet(float(self.l1_ratio)) if self.l1_ratio else Ridge()
        if not isinstance(self.penalty, Penalty) or self.l1_ratio:
            raise ValueError(
                f"penalty is {self.penalty!r}, and l1_ratio is {self.l1_ratio}. For L1 "
                "set l1_ratio=1 alone, and for no penalty C=numpy.inf. For one of your "
                "own, give only an instance of mlclf.linear.penalty.Penalty."
            )
        return self.penalty

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Minimise the objective on the examples X, with labels y.

        X may be dense or sparse, and needs no scaling. A `sample_weight` of k counts
        as k copies of a row.
        """
        self._solve(*self._set_up(X, y, sample_weight))
        warn_if_short(type(self).__name__, self.duality_gap_, self.tol, self._advice())
        return self

    def _advice(self) -> str:
        if self.n_iter_ == self.max_iter:
            return "Raise max_iter."
        return (
            "Rounding error allows no better: raise tol, lower C, or centre and scale "
            "the features."
        )

    def _set_up(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Matrix, Targets, Solver]:
        """The part of a fit that serves for every C."""
        check_number("C", self.C, above=0, allow_inf=True)
        check_number("tol", self.tol, above=0)
        penalty = self._penalty()
        X, targets = self._examples(X, y, sample_weight)
        rows, _ = self._layout(targets.classes)
        penalty = Ridge() if np.isinf(self.C) else penalty  # C=inf has none
        settings = rows, penalty, bool(self.fit_intercept), float(self.C)
        return X, targets, Solver(X, targets.y, targets.s, *settings)

    def _solve(
        self, X: Matrix, targets: Targets, solver: Solver, start: Floats | None = None
    ) -> Solution:
        """The rest of a fit, from the `W1` of an earlier solution if there is one."""
        C, (_, pivot) = float(self.C), self._layout(targets.classes)
        design, verbose = solver.design, bool(self.verbose)
        try:
            solution = solver.solve(C, self.tol, self.max_iter, start, pivot, verbose)
        except Separated as found:
            message = separation_message(self, design, targets, found.completely)
            raise ValueError(message) from None
        except Collinear:
            cause = collinearity_message(self, design.used[redundant_features(design)])
            raise ValueError(
                f"There is no single maximum-likelihood fit: {cause} Or use a finite C."
            ) from None
        self._keep(solution.W, solution.b, design.used)
        self._publish(duality_gap_=solution.gap, n_iter_=solution.n_iter)
        self._finish(X, targets, C)
        return solution


class LogisticRegression(TwoClasses, Penalised):
    """Two classes whose log-odds are linear in the features.

    Minimises ``½‖w‖² + C Σ sᵢ log(1 + exp(-yᵢ (w·xᵢ + b)))``, where yᵢ is +1 for
    ``classes_[1]`` and -1 for ``classes_[0]``, by Newton's method.

    Parameters
    ----------
    C : float
        The regularisation parameter: less is a stronger penalty. ``numpy.inf`` is
        maximum likelihood, for which separation or collinear features are an error.
    l1_ratio : float
        r, from 0 to 1, which makes the penalty ``(1 - r)/2 ‖w‖² + r ‖w‖₁``. Above 0,
        some weights are exactly zero; which ones depends on the features' units.
    penalty : Penalty, optional
        One of your own: an instance of a subclass of ``mlclf.linear.penalty.Penalty``,
        which has its ``value``, ``prox`` and ``conjugate``. The fit is still certified.
    fit_intercept : bool
        Whether to fit b, which is never penalised.
    class_weight : None, "balanced" or dict
        A factor on the weight of each class's rows.
    tol : float
        The largest `duality_gap_` to accept. Maximum likelihood always goes on to
        near rounding error.
    max_iter : int
        The most Newton steps to take. About ten are usual.
    verbose : bool
        Whether to print a line at each step.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The labels, sorted.
    coef_, intercept_ : arrays of shape (1, d) and (1,)
        w and b.
    duality_gap_ : float
        An upper bound on ``(J - J*) / J*``, where J is this model's objective and J*
        the least possible. With ``C=numpy.inf`` it is Newton's estimate of that.
    n_iter_ : int
        The Newton steps taken.

    Examples
    --------
    >>> from mlclf import LogisticRegression
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [0, 0, 1, 0, 1, 1]
    >>> model = LogisticRegression().fit(X, y)
    >>> model.coef_.round(2), model.intercept_.round(2)
    (array([[0.77]]), array([-1.92]))
    >>> model.duality_gap_ <= 1e-6
    True
    """


class SoftmaxRegression(Penalised):
    """Any number of classes, with probabilities ``softmax(W x + b)``.

    Minimises ``½‖W‖² + C Σ sᵢ (-log P(yᵢ | xᵢ))`` by Newton's method. With two classes
    it is `LogisticRegression` with twice the C.

    Parameters
    ----------
    C : float
        The regularisation parameter: less is a stronger penalty. ``numpy.inf`` is
        maximum likelihood, for which separation or collinear features are an error.
    pivot : class label, optional
        The class whose weights are reported as zero, which makes the other rows
        log-odds against it. It never changes a probability. Without one, the
        intercepts sum to zero, and so do the rows unless there is an `l1_ratio`.
    l1_ratio : float
        r, from 0 to 1, which makes the penalty ``(1 - r)/2 ‖w‖² + r ‖w‖₁``. Above 0,
        some weights are exactly zero; which ones depends on the features' units.
    penalty : Penalty, optional
        One of your own: an instance of a subclass of ``mlclf.linear.penalty.Penalty``,
        which has its ``value``, ``prox`` and ``conjugate``. The fit is still certified.
    fit_intercept : bool
        Whether to fit b, which is never penalised.
    class_weight : None, "balanced" or dict
        A factor on the weight of each class's rows.
    tol : float
        The largest `duality_gap_` to accept. Maximum likelihood always goes on to
        near rounding error.
    max_iter : int
        The most Newton steps to take. About ten are usual.
    verbose : bool
        Whether to print a line at each step.

    Attributes
    ----------
    classes_ : array of shape (K,)
        The labels, sorted.
    coef_, intercept_ : arrays of shape (K, d) and (K,)
        W and b, one row a class, even for two classes.
    duality_gap_ : float
        An upper bound on ``(J - J*) / J*``, where J is this model's objective and J*
        the least possible. With ``C=numpy.inf`` it is Newton's estimate of that.
        It is that of the weights before a `pivot`'s are subtracted.
    n_iter_ : int
        The Newton steps taken.

    Examples
    --------
    >>> from mlclf import SoftmaxRegression
    >>> X, y = [[0], [1], [2], [3], [4], [5]], ["a", "b", "a", "c", "b", "c"]
    >>> model = SoftmaxRegression(pivot="a").fit(X, y)
    >>> model.coef_.round(1).ravel()
    array([0. , 0.6, 1.1])
    >>> model.predict_proba([[1000]]).round(6)
    array([[0., 0., 1.]])
    """

    def __init__(
        self,
        C: float = 1.0,
        pivot: Any = None,
        *,
        l1_ratio: float = 0.0,
        penalty: Penalty | None = None,
        fit_intercept: bool = True,
        class_weight: Any = None,
        tol: float = 1e-6,
        max_iter: int = 500,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            C,
            l1_ratio=l1_ratio,
            penalty=penalty,
            fit_intercept=fit_intercept,
            class_weight=class_weight,
            tol=tol,
            max_iter=max_iter,
            verbose=verbose,
        )
        self.pivot = pivot

    def _layout(self, classes: Labels) -> tuple[int, int | None]:
        if self.pivot is None:
            return len(classes), None
        labels = classes.tolist()
        if np.ndim(self.pivot) > 0 or self.pivot not in labels:
            raise ValueError(
                f"pivot must be one of the class labels {labels}, but it is "
                f"{self.pivot!r}."
            )
        return len(classes), labels.index(self.pivot)

"""The perceptron (book/hyperplanes.ipynb)."""

import sys
from typing import Any, Self

import numpy as np

from mlclf.arrays import Integers, Matrix
from mlclf.checks.labels import Targets
from mlclf.convergence import warn_unconverged
from mlclf.linear.model import MOST_ZEROS, LinearClassifier
from mlclf.linear.perceptron_rule import run_passes
from mlclf.numerics.columns import row_parts
from mlclf.numerics.threads import check_interrupt
from mlclf.numerics.used import without_empty_columns

WORK_PER_CALL = 10**7  # products between chances to interrupt the compiled loop
LIMIT = 1e100  # on the size of a feature, so that scores cannot overflow


class Perceptron(LinearClassifier):
    """Find a separating hyperplane by correcting one mistake at a time.

    Starting from zero, it visits the rows in order, again and again. Whenever
    ``y f(x) <= 0`` it adds ``y x`` to w and y to b, where y is +1 for ``classes_[1]``
    and -1 for ``classes_[0]``. With more classes, a mistake adds x to the weights of
    the right class and takes it from those of the highest-scoring other class.

    It stops after a pass with no mistake, and warns if there is none. Which hyperplane
    it finds depends on the order of the rows, and on the origin and units of the
    features.

    Parameters
    ----------
    fit_intercept : bool
        Whether to fit b.
    class_weight : None, "balanced" or dict
        A factor on the weight of each class's rows.
    max_iter : int
        The most passes over the data.
    verbose : bool
        Whether to print a line after each pass.

    Attributes
    ----------
    classes_ : array of shape (K,)
        The labels, sorted.
    coef_, intercept_ : arrays of shape (K, d) and (K,)
        The weights and intercepts; (1, d) and (1,) for two classes.
    n_mistakes_ : int
        The updates made.
    n_iter_ : int
        The passes made, the last, faultless one included.
    converged_ : bool
        Whether the last pass made no mistake.

    Examples
    --------
    >>> from mlclf import Perceptron
    >>> model = Perceptron().fit([[2, 1], [0, -1], [-1, 3]], [1, 0, 0])
    >>> model.coef_, model.intercept_, model.n_mistakes_
    (array([[3., 0.]]), array([-2.]), 4)
    """

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        class_weight: Any = None,
        max_iter: int = 1000,
        verbose: bool = False,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Run the perceptron rule on the examples X, with labels y.

        A whole `sample_weight` k, up to 1000, counts as k consecutive copies of a row.
        Any other is shared equally among ``min(ceil(k), 1000)`` copies, and scales
        their updates.
        """
        X, targets = self._examples(X, y, sample_weight)
        self._run(X, targets)
        self.classes_ = targets.classes
        if not self.converged_:
            warn_unconverged(
                f"The perceptron has not separated the classes after {self.n_iter_} "
                "passes, and its last weights may be poor. If no hyperplane separates "
                "them it never will: use SoftmaxRegression or SVM. If one does, centre "
                "and scale the features, or raise max_iter."
            )
        return self

    def _run(self, X: Matrix, targets: Targets) -> None:
        (n, d), K = X.shape, len(targets.classes)
        if isinstance(X, np.ndarray) or K * d <= MOST_ZEROS:
            used: Integers = np.arange(d)
        else:
            X, used = without_empty_columns(X)
        starts, columns, values = row_parts(X)
        if max(values.max(initial=0), -values.min(initial=0)) > LIMIT:
            raise ValueError(f"X has values too large, beyond {LIMIT:g}: rescale it.")
        b = np.zeros(1 if K == 2 else K)
        W = np.zeros((len(b), len(used)), order="C" if columns is None else "F")
        state = targets.y, targets.s, W, b, bool(self.fit_intercept)
        at_once = 1 if self.verbose else 1 + WORK_PER_CALL // (K * (X.size + n))
        done, mistakes, converged = 0, 0, False
        while done < self.max_iter and not converged:
            check_interrupt()
            allowed = int(min(at_once, self.max_iter - done))
            passes, new, converged = run_passes(
                starts, columns, values, *state, allowed
            )
            done, mistakes = done + passes, mistakes + new
            if self.verbose:
                print(f"pass {done:4d}   mistakes {new}", file=sys.stderr, flush=True)
        self._keep(W, b, used)
        self.n_iter_, self.n_mistakes_, self.converged_ = done, mistakes, converged

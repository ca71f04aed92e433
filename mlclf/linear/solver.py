"""From data to weights: set up the problem, solve it, return to the user's units."""

from dataclasses import dataclass

import numpy as np

from mlclf.arrays import EPS, Floats, Integers, Matrix
from mlclf.convergence import print_progress
from mlclf.linear.certificate import rounding_gap
from mlclf.linear.fast.design import make_design
from mlclf.linear.fast.head_start import head_start
from mlclf.linear.fast.products import Products
from mlclf.linear.likelihood import maximise_likelihood
from mlclf.linear.loss import CrossEntropy, LogisticLoss, Outcomes
from mlclf.linear.newton import minimise
from mlclf.linear.objective import Point, Problem, without_features
from mlclf.linear.penalty import ElasticNet, Penalty, Ridge
from mlclf.linear.rescaled import Reordered, Rescaled
from mlclf.numerics.threads import own_threads

LIMIT = 1e200  # on C Σ sᵢ times a feature's squared range, and on the weights' ratio
HEAVY = 10  # times the typical weight of a row
FINEST = 1e-13  # the least gap to aim for unasked
HUGE = 10**8  # entries times K + 8, above which BLAS's threads repay their waiting


@dataclass(frozen=True)
class Solution:
    """A fitted model."""

    W: Floats  # for the features in `Solver.design.used`; the others have weight 0
    b: Floats
    gap: float  # bounds (J - J*) / J*
    n_iter: int
    W1: Floats  # in the design's units, for another fit to start from


class Solver:
    """Training data, made ready once for fits at any C within some decades of this one.

    y holds every class position from 0 to K - 1, and s is positive. The model has K
    `rows` of weights, or one, for the log-odds of two classes.
    """

    def __init__(
        self,
        X: Matrix,
        y: Integers,
        s: Floats,
        rows: int,
        penalty: Penalty,
        fit_intercept: bool,
        C: float,
    ) -> None:
        if s.min() < s.max() / LIMIT:
            raise ValueError(
                f"The rows' weights differ by a factor of more than {LIMIT:g}."
            )
        # C takes over the weights' total, so that E stays near 1, in reach of float32.
        self.total, self.penalty, self.rows = float(s.sum()), penalty, rows
        # A few heavy rows can swamp the relative gap, so hold it to the rest's share.
        typical = np.median(s) if s.max() > HEAVY * s.min() else s.max()
        self.ordinary = min(HEAVY * float(typical) * len(s) / self.total, 1.0)
        self.outcomes = Outcomes(y, s / self.total, int(y.max()) + 1)
        is_ridge, is_ours = type(penalty) is Ridge, type(penalty) in (Ridge, ElasticNet)
        # Two rows of weights that mirror each other, -w/2 and w/2, are the log-odds w.
        self.mirrored = rows == 2 and is_ours
        self.loss = LogisticLoss if rows == 1 or self.mirrored else CrossEntropy
        # A feature of this size has a ridge of 1, and none is scaled up beyond that.
        least = C**-0.5 * self.total**-0.5
        self.design = make_design(X, s, fit_intercept, least, is_ridge and np.inf > C)
        if not is_ours:
            features = self.design.used[self.design.column.argsort()]
            self.penalty = Reordered(penalty, features, X.shape[1])
        self.data = Products(self.design.X1, 1 if self.mirrored else rows)

    def problem(self, C: float) -> Problem:
        """The objective, over C Σ sᵢ, in the design's units."""
        unit, one_over_C = 1 / self.design.scale, 1 / C / self.total
        if np.inf > C and not (one_over_C**0.5 * unit.min(initial=1)) ** 2 * LIMIT > 1:
            raise ValueError(
                "The penalty is too small to represent: C times the total weight times "
                f"a feature's squared range exceeds {LIMIT:g}. Lower C or rescale the "
                "features; for no penalty, use C=numpy.inf."
            )
        if one_over_C == np.inf:
            raise ValueError("C times the total weight is too small for float64.")
        if self.mirrored:
            unit, one_over_C = unit / 2, 2 * one_over_C
        penalty = Rescaled(self.penalty, unit, one_over_C, self.design.has_intercept)
        return Problem(self.data, self.outcomes, self.loss, penalty)

    # A trial step may overflow; the line search rejects it, and the gap checks all.
    @np.errstate(over="ignore", invalid="ignore", under="ignore")
    def solve(
        self,
        C: float,
        tol: float,
        max_iter: int,
        start: Floats | None,
        pivot: int | None,
        verbose: bool,
    ) -> Solution:
        """Minimise ``R(W) + C Σ sᵢ ℓᵢ``, from the weights `start` if they are given.

        The weights come back with row `pivot` zero, if there is one.
        """
        point = without_features(problem := self.problem(C))
        if point.W1.size == 0:
            nothing = np.zeros((self.rows, 0)), np.zeros(self.rows)
            return Solution(*nothing, gap=0.0, n_iter=0, W1=point.W1)

        def report(step: int, J: float, gap: float) -> None:
            print_progress(step, J * (C if np.inf > C else 1) * self.total, gap)

        progress = report if verbose else None
        is_huge = self.data.X1.size * (self.outcomes.K + 8) > HUGE
        with own_threads(self.data.is_sparse or not is_huge):
            if np.inf == C:
                point, gap, n_iter = maximise_likelihood(point, max_iter, progress)
            else:
                warm = head_start(point) if start is None else Point(problem, start)
                point = warm if warm.J < point.J else point
                # Half of tol is kept for rounding.
                aim = max(tol / 2 * self.ordinary, min(tol / 2, FINEST), 2 * EPS)
                point, gap, n_iter = minimise(point, aim, max_iter, progress)

        W1 = np.vstack([-point.W1, point.W1]) / 2 if self.mirrored else point.W1
        W, b, drift = self.design.published_weights(
            W1 if pivot is None else W1 - W1[pivot]
        )
        if pivot is None and self.rows > 1 and not problem.penalty.is_smooth:
            b -= b.mean()  # as the ridge's do by themselves
            drift += EPS * np.abs(b).max()
        gap += rounding_gap(point, drift, negligible=tol / 100)
        return Solution(W, b, gap, n_iter, point.W1)

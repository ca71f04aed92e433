"""One way in to the dual solvers, free of labels and of scikit-learn."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mlclf.arrays import Floats, Matrix
from mlclf.convergence import Progress
from mlclf.numerics.threads import check_interrupt
from mlclf.svm.certificate import (
    OVERLAP,
    Certificate,
    OverlapError,
    beats_a_constant,
    certify,
)
from mlclf.svm.fast.cache import values_in
from mlclf.svm.fast.costs import MOST_ROWS_FOR_LINEAR_SMO
from mlclf.svm.fast.sweeps import coordinate_descent
from mlclf.svm.kernels import Kernel, Linear
from mlclf.svm.newton import newton
from mlclf.svm.problem import Dual
from mlclf.svm.proof import prove
from mlclf.svm.smo import smo
from mlclf.svm.spaces import FeatureSpace, KernelSpace, Space

EXACT_BELOW = 1e-7  # a tol this small asks for the optimum itself
_EXACT = 1e-13  # a violation that is as good as 0
_LEAST_SLACK = 1e-5  # that the margins are allowed, however small tol is


class Options(NamedTuple):
    """Those of `SVM`, and three more.

    A fit stops once the relative gap is `tol` and the violation is `max_violation`;
    and, unless `gap_only`, once the scores have settled as well. `progress` is called
    with the round, the objective and the gap.
    """

    fit_intercept: bool = True
    tol: float = 1e-4
    cache_size: float = 200.0
    max_iter: int = 100_000
    max_violation: float = np.inf
    gap_only: bool = False
    progress: Progress | None = None

    @property
    def slack(self) -> float:
        """How far a margin may be from its place. The gap falls as its square."""
        return np.inf if self.gap_only else max(2 * self.tol**0.5, _LEAST_SLACK)


class Solution(NamedTuple):
    """A two-class SVM, with the score ``sum(lam * y * kernel(X, x)) + b``."""

    lam: Floats  # (n,) exactly 0 off the support vectors
    b: float
    w: Floats | None  # (d,) for the linear kernel
    scores: Floats  # (n,) of the training rows, b included
    objective: float
    gap: float  # relative; infinite unless the kernel is valid
    violation: float  # of the KKT conditions, in units of the margin
    converged: bool
    n_iter: int
    valid: bool | None  # whether the kernel is positive semi-definite; None if untested
    constant: bool  # whether w = 0
    summable: bool  # whether w may be summed anew from lam, with no loss


def solve_dual(
    X: Matrix,
    y: Floats,
    upper: Floats,
    kernel: Kernel,
    start: Floats | None = None,
    **options: Any,
) -> Solution:
    """Solve the problem that `mlclf.svm.problem` states.

    X is a finite float64 or CSR array; for the precomputed kernel, the Gram matrix,
    which is not copied. y holds -1 and +1. `upper` bounds each multiplier: all finite,
    or all infinite for a hard margin. A bound of 0 leaves its row out, but each label
    needs a row that is left in. `start` holds multipliers, which need not be feasible.
    """
    asked, y = Options(**options), np.asarray(y, dtype=np.float64)
    fit_intercept, tol, cache_size, max_iter, max_violation, _, progress = asked
    rows = np.flatnonzero(upper)
    kept, capacity = kernel.take(X, rows), values_in(cache_size)
    space: Space
    if isinstance(kernel, Linear):
        space = FeatureSpace(kept, fit_intercept, capacity)
    else:
        space = KernelSpace(kept, kernel, capacity)
    problem = Dual(space, y[rows], upper[rows], fit_intercept)
    if problem.hard and space.valid is False:
        raise ValueError(
            "There is no hard margin (C=inf) with a kernel that is not positive "
            "semi-definite, as it measures no distances. Give C a finite value."
        )
    a = np.zeros(len(rows)) if start is None else problem.feasible((start * y)[rows])
    exact = problem.hard or tol < EXACT_BELOW
    slack, walls = asked.slack, problem.y * problem.upper

    def near(found: Certificate) -> bool:
        # A few heavy rows can swamp the relative gap, so the margins are tested too.
        return found.violation <= min(max_violation, slack) and found.rounding <= slack

    best, proof, flat, n_iter = None, None, None, 0
    attempts = islice(_attempts(problem, a, 0.0 if exact else tol), max_iter)
    for n_iter, found in enumerate(attempts, start=1):
        check_interrupt()
        if progress is not None:
            progress(n_iter, found.objective, found.gap if space.valid else np.inf)
        good = found.gap <= tol and near(found)
        better = best is None or (found.gap <= best.gap and near(found) >= near(best))
        if good or better:
            best, proof, flat = found, None, None
        if not good:
            continue
        penalty, noise = space.dot(found.w, found.w, found.f) / 2, found.rounding
        measures = found.objective, found.gap, penalty, noise * float(found.a @ y[rows])
        if not beats_a_constant(walls, fit_intercept, measures, slack):
            flat = _constant_model(problem, found)
            if flat is None:
                continue
        elif exact and found.violation > _EXACT + 8 * found.rounding:
            continue
        proof = prove(problem, flat or found, tol if space.valid else np.inf)
        if proof.gap <= tol or not space.valid:
            break
    assert best is not None
    proof = proof or prove(problem, best, tol if space.valid else np.inf)
    model, gap = proof.model, proof.gap if space.valid else np.inf
    if problem.hard and best.gap == np.inf and n_iter < max_iter:
        raise OverlapError(OVERLAP)

    lam, scores = np.zeros(len(y)), np.full(len(y), np.nan)
    lam[rows], scores[rows] = np.abs(model.a), model.f + model.b
    return Solution(
        lam,
        proof.b,
        proof.w if isinstance(space, FeatureSpace) else None,
        scores,
        model.objective,
        gap,
        model.violation,
        (gap if space.valid else model.gap) <= tol and near(model),
        n_iter,
        space.valid,
        flat is not None,
        proof.summable,
    )


def _constant_model(problem: Dual, found: Certificate) -> Certificate | None:
    """The model with w = 0, if the multipliers show that it is the optimum."""
    space, a, f = problem.space, found.a, found.f
    if not space.vanishes(a, f):
        return None
    flat = certify(problem, a, np.zeros_like(found.w), np.zeros_like(f))
    if flat.violation > _EXACT + 8 * flat.rounding:
        return None
    if isinstance(space, FeatureSpace):
        return flat
    residue = np.abs(f).max() <= space.error(a, len(a)).max()
    return found._replace(b=flat.b) if residue else None


def _attempts(problem: Dual, a: Floats, tol: float) -> Iterator[Certificate]:
    """Better and better models: by cheap steps while they pay, and then by Newton's."""
    space = problem.space
    if isinstance(space, FeatureSpace) and len(a) > MOST_ROWS_FOR_LINEAR_SMO:
        cheap = coordinate_descent(problem, space, a, tol)
    else:
        cheap = smo(problem, a, tol)
    for last in cheap:
        yield last
    if space.valid is not False:
        yield from newton(problem, last)

"""Taking SMO's steps where they are cheap.

* *Working sets.* The steps run on a few hundred examples at a time, whose Gram matrix
  fits in the processor's cache. One matrix product then updates all n errors. The sets
  start small, as every example that moves costs a whole row of G.
* *Shrinking.* When whole rows would not fit in the cache, the multipliers that have
  settled at a wall are set aside, and their errors are brought up to date afterwards.
"""

from typing import Any

import numpy as np

from mlclf.arrays import EPS, Floats, Integers
from mlclf.numerics.threads import check_interrupt
from mlclf.svm.certificate import Certificate, certify
from mlclf.svm.fast import costs
from mlclf.svm.fast.cache import SMALL, RowCache
from mlclf.svm.problem import Dual
from mlclf.svm.spaces import KernelSpace

# With newcomers in two directions, a set never has more than SMALL examples.
MOST_KEPT, FEWEST_NEWCOMERS, MOST_NEWCOMERS = 300, 24, 100
SHARE = 0.15  # of its violation, at which a working set is changed
STEPS_PER_EXAMPLE, FEWEST_STEPS = 20, 1000  # the most in one visit to a set
SETS_PER_CHECK = 500  # the most between two certificates
CACHES_TO_SHRINK = 4  # how many times over G must fill the cache
ROUGH_TARGETS = 0.5, 0.17  # violations at which to see who has settled
SAMPLE = 4  # shrinking starts with one example in so many
WIDEST_SLACK = 0.3  # a margin this far on the right side has settled
MOSTLY = 0.8  # if more than this share are unsettled, none are set aside


class WorkingSets:
    """The multipliers a and their errors E, as `take_steps` improves them."""

    def __init__(self, problem: Dual, a: Floats, E: Floats, take_steps: Any) -> None:
        self.problem, self.a, self.E, self.take_steps = problem, a.copy(), E, take_steps
        space, y, n, warm = problem.space, problem.y, len(a), bool(a.any())
        self.steps, self.work = 0, 0.0
        self.cache = None  # for a problem that is too large to be one set
        if n > SMALL and isinstance(space, KernelSpace):
            self.cache = space.cache
            # How far each multiplier has moved in all, and in how many updates of E.
            self.travel, self.updates, self.depth = np.abs(a), 0, n if warm else SMALL
            too_large = n * n > CACHES_TO_SHRINK * space.capacity
            self.shrinking = too_large and self.cache.whole is None
            self.rough = list(ROUGH_TARGETS)
            self.active: Integers = np.arange(n)
            if self.shrinking and not warm:  # a sample shows who lies near the margin
                one_of_each = [y.argmin(), y.argmax()]
                self.active = np.union1d(self.active[::SAMPLE], one_of_each)

    def advance(self, epsilon: float) -> bool:
        """Step towards a violation of epsilon. Returns whether anything moved."""
        problem, before, n = self.problem, self.steps, len(self.a)
        if self.cache is None:
            G, box = problem.space.gram(np.arange(n)), (problem.low, problem.high)
            self._step(G, self.E, self.a, *box, epsilon, 0.0)
            self.work += costs.CERTIFICATE
            return self.steps > before
        while self.shrinking and self.rough:
            self._visit_active(self.cache, max(self.rough.pop(0), epsilon))
            self.certificate()
        self._visit_active(self.cache, epsilon)
        return self.steps > before

    def certificate(self) -> Certificate:
        """The model at present."""
        problem, space = self.problem, self.problem.space
        a = problem.feasible(self.a)
        if self.cache is None:
            w = space.weights(a)
            f = space.scores(w)
            self.a, self.E = a.copy(), f - problem.y
            return certify(problem, a, w, f)
        # Balancing seldom moves a score by more than rounding, and then E is left.
        effect = float(np.abs(a - self.a) @ space.lengths) * space.lengths
        if (effect > space.error(a, 0)).any():
            self.E += self._update(self.cache, np.arange(len(a)), a - self.a)
            self.travel, self.a, effect = self.travel + abs(a - self.a), a.copy(), 0.0
            self.depth = len(a)
        drift = space.error(self.travel, self.depth + self.updates) + effect
        f = self.E + problem.y
        found = certify(problem, a, a, f, drift=drift + self.updates * EPS)
        if self.shrinking:
            slack = min(found.violation, WIDEST_SLACK)
            self.active = problem.unsettled(self.a, found.f + found.b, slack)
        return found

    def crawling(self) -> bool:
        """Whether Newton's method would have been quicker than the work so far."""
        return self.work > costs.patience_with_smo(self.problem, self.a)

    def _step(self, G: Floats, E: Floats, a: Floats, *rest: Floats | float) -> int:
        low, high, epsilon, share = rest
        most, intercept = STEPS_PER_EXAMPLE * len(a), self.problem.intercept
        steps = self.take_steps(
            G, E, a, low, high, intercept, epsilon, share, max(most, FEWEST_STEPS)
        )
        self.steps += steps
        self.work += costs.STEP * steps * len(a)
        return steps

    def _update(self, cache: RowCache, rows: Integers, change: Floats) -> Floats:
        change_in_E = cache.combine(rows, change)
        self.updates += 1
        self.work += costs.ROW * len(change_in_E) * int(np.count_nonzero(change))
        return change_in_E

    def _visit_active(self, cache: RowCache, epsilon: float) -> None:
        n, active, before = len(self.a), self.active, self.a.copy()
        if not 0 < len(active) < MOSTLY * n:
            self._visit_sets(cache, np.arange(n), epsilon)
            return
        self._visit_sets(cache.subset(active), active, epsilon)
        moved = np.flatnonzero(self.a != before)
        if len(moved):
            others = np.setdiff1d(np.arange(n), active, assume_unique=True)
            change, against = (self.a - before)[moved], cache.against.subset(moved)
            X = cache.against.Z[others]
            self.E[others] += against.scores(X, lambda G: G @ change)
            self.depth = n

    def _visit_sets(self, cache: RowCache, active: Integers, epsilon: float) -> None:
        """Solve working sets among the `active` examples, whose matrix is `cache`."""
        problem = self.problem
        allowed = costs.patience_with_smo(problem, self.a) + self.work / 2
        a, E, travel = self.a[active], self.E[active], self.travel[active]
        low, high = problem.low[active], problem.high[active]
        rows: Integers = np.arange(len(a))
        for _ in range(SETS_PER_CHECK):
            check_interrupt()
            newcomers = FEWEST_NEWCOMERS + int(np.count_nonzero(a)) // 4
            newcomers = min(newcomers, MOST_NEWCOMERS)
            rows = working_set(E, a, low, high, problem.intercept, rows, newcomers)
            block, box = a[rows], (low[rows], high[rows])
            if len(rows) == 0 or self.work > allowed:
                break
            if not self._step(cache.gram(rows), E[rows], block, *box, epsilon, SHARE):
                break
            a[rows], change = block, block - a[rows]
            E += self._update(cache, rows, change)
            travel[rows] += np.abs(change)
            self.work += costs.CALLS
        self.a[active], self.E[active], self.travel[active] = a, E, travel


def working_set(
    E: Floats,
    a: Floats,
    low: Floats,
    high: Floats,
    intercept: bool,
    previous: Integers,
    newcomers: int,
) -> Integers:
    """The free examples of the last set, and the worst violators in each direction.

    Keeping the free ones stops one set from undoing the work of the one before.
    """
    free = previous[((low < a) & (a < high))[previous]]
    if len(free) > MOST_KEPT:  # keep evenly spaced ones
        free = free[np.arange(MOST_KEPT) * len(free) // MOST_KEPT]
    rising, falling = np.where(a < high, -E, -np.inf), np.where(a > low, E, -np.inf)
    b = 0.0  # a violator's -E is on the wrong side of b, which the free ones estimate
    if intercept and len(free):
        b = -E[free].sum() / len(free)
    elif intercept:
        b = (rising.max() - falling.max()) / 2
    chosen = np.zeros(len(a), bool)
    chosen[free], rising[free], falling[free] = True, -np.inf, -np.inf
    for push, level in (rising, b), (falling, -b):
        worst = np.flatnonzero(push > level)
        if len(worst) > newcomers:
            worst = worst[push[worst].argpartition(-newcomers)[-newcomers:]]
        chosen[worst] = True
    return np.flatnonzero(chosen)

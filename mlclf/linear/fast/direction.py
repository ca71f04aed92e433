"""Three ways to solve H δ = -g, and the choice among them.

A small Hessian is built and factorised. For a large one, conjugate gradients need only
products H v, helped by a preconditioner. Which one repays its cost depends on the
data, so we rent before we buy: a better or fresher one is built once the products have
cost as much as it would. An early stop ends the last solve once the gap is in reach.
"""

import numpy as np

from mlclf.arrays import Floats, LinearMap
from mlclf.linear.fast import preconditioners
from mlclf.linear.fast.costs import MOST_PRODUCTS, costs_in_products
from mlclf.linear.objective import Hessian, Point
from mlclf.numerics.solving import conjugate_gradients

DIAGONAL, BLOCKS, EXACT = range(3)
BUILDERS = preconditioners.diagonal, preconditioners.class_blocks, Hessian.inverse
USUAL_PRODUCTS = 8  # in one solve of an easy problem
USUAL_SOLVES = 8  # in one fit
REFINED, MOST_REFINEMENTS = 1e-6, 10  # a direct solve's residual, near rounding
LEAST_SINGLE_J = 1e-9  # below it, float32 would underflow
REACH = 10  # times the gap that a solve should leave: within it, look for an early stop
MARGIN = 0.7  # of the allowed gap, at which to stop early


class Directions:
    """Finds one direction after another, and remembers what they have cost."""

    def __init__(self, start: Point) -> None:
        self.costs = costs_in_products(start)
        self.direct = self.costs[EXACT] <= USUAL_PRODUCTS
        self.level = BLOCKS if self.costs[BLOCKS] <= USUAL_PRODUCTS else DIAGONAL
        self.inverse: LinearMap | None = None
        self.dtype: type = np.float32
        self.used = self.used_since_build = self.used_last = 0  # products
        ridge = start.problem.penalty.ridge
        self.gap_per_square = 0.5 / np.where(ridge > 0, ridge, np.inf)

    def solve(
        self, H: Hessian, rhs: Floats, accuracy: float, allowed: float, precise: bool
    ) -> tuple[Floats, float]:
        """Solve H δ = rhs to a relative residual of `accuracy`, or the gap `allowed`.

        Return δ, and the gap that the residual will leave: it is the next gradient.
        """
        if self.direct:  # near rounding, even an exact inverse leaves a residual
            limits = REFINED, MOST_REFINEMENTS
            return conjugate_gradients(H.product(), H.inverse(), rhs, *limits)[0], 0.0

        dtype = np.float64 if precise or H.point.J < LEAST_SINGLE_J else np.float32
        inverse = self._preconditioner(H, dtype)
        upgrade = min(self.costs[min(self.level + 1, EXACT) :])
        limit = 1 + int(min(max(upgrade, 2 * USUAL_PRODUCTS), MOST_PRODUCTS))
        in_reach = allowed < self._gap(rhs) < REACH * allowed / accuracy**2

        def enough(delta: Floats, residual: Floats) -> bool:
            return in_reach and self._gap(residual) < MARGIN * allowed

        delta, residual, self.used_last = conjugate_gradients(
            H.product(dtype), inverse, rhs.astype(dtype), accuracy, limit, enough
        )
        self.used += self.used_last
        self.used_since_build += self.used_last
        # In precise steps the residual may be all rounding, which the proof discounts.
        leftover = 0.0 if precise else self._gap(residual)
        return H.point.loss.unshifted(delta.astype(np.float64, copy=False)), leftover

    def _gap(self, g: Floats) -> float:
        return float(np.einsum("km,km->m", g, g) @ self.gap_per_square)

    def _preconditioner(self, H: Hessian, dtype: type) -> LinearMap:
        # The whole Hessian soon goes stale, so a single solve must nearly repay it.
        paid = {BLOCKS: self.used, EXACT: max(self.used_last, self.used / USUAL_SOLVES)}
        level = max([self.level, *(k for k in paid if paid[k] >= self.costs[k])])
        if (
            self.inverse is None
            or (level, dtype) != (self.level, self.dtype)
            or self.used_since_build >= self.costs[level]
        ):
            self.level, self.dtype, self.used_since_build = level, dtype, 0
            self.inverse = None  # frees the old one before the new one is built
            self.inverse = BUILDERS[level](H, dtype)
        return self.inverse

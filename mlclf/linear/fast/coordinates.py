"""The Hessian of a working set, as coordinate descent and a linear solve need it.

For few weights it is a matrix, so that a sweep never touches the data. For many it
stays in the form Mᵀ diag(c) M, and a weight costs only its own column's non-zeros.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers
from mlclf.linear.fast import costs
from mlclf.linear.objective import Point
from mlclf.numerics.columns import row_parts
from mlclf.numerics.compiler import compiled
from mlclf.numerics.gram import FAIRLY_FULL, weighted_gram
from mlclf.numerics.solving import FLOOR, cholesky, cholesky_solve, conjugate_gradients

MOST_IN_MATRIX = 1500  # weights, with every class's for each column
MATRIX_GAIN = 300  # multiplications in BLAS that cost what a sparse entry does
LIGHT = 0.25  # the cost of calling a product here, beside one with all the weights
MATRIX_SWEEPS, COLUMN_SWEEPS = 30, 6  # before a linear solve is the better buy
MOST_PRODUCTS = 100  # in such a solve
BETWEEN_CHECKS = 8  # products
JITTER = 1e7  # roundings: copies of a column leave H singular
CONVEX = 1e-13  # added to the diagonal, in proportion: rounding must not bend H down
UNDER = 0.5  # of the slack, that a solve aims for


@dataclass
class Factor:
    """A Cholesky factor for some weights. It preconditions the next steps as well."""

    weights: Integers = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    U: Any = None
    used: int = 0  # products since it was built: we rent before we buy another


def quadratic_for(
    point: Point, ks: Integers, ms: Integers, ridge: Floats, factor: Factor
) -> "Quadratic":
    """The loss's Hessian for the weights ``W1[ks, ms]``, plus `ridge`."""
    X1, (rows, width) = point.problem.data.X1, point.W1.shape
    columns, place = np.unique(ms, return_inverse=True) if rows > 1 else (ms, None)
    part, side = X1 if len(columns) == width else X1[:, columns], rows * len(columns)
    repaid = X1.shape[0] * side**2 <= MATRIX_GAIN * rows * part.size
    if side <= MOST_IN_MATRIX and (repaid or not sparse.issparse(X1)):
        H = point.loss.hessian(part, np.arange(rows))
        if place is not None:
            chosen = ks * len(columns) + place
            H = H[chosen][:, chosen]
        return AsMatrix(H, ridge + FLOOR)
    part = sparse.csc_array(part) if place is None else sparse.csc_array(part)[:, place]
    M, c = point.loss.hessian_factors(part, ks)
    return AsColumns(M, c, ridge + FLOOR, ks * width + ms, factor)


class AsMatrix:
    """H itself."""

    def __init__(self, H: Floats, ridge: Floats) -> None:
        self.H = np.ascontiguousarray(H)
        self.H.flat[:: len(H) + 1] += ridge + CONVEX * H.diagonal()
        self.diagonal, self.times = self.H.diagonal(), self.H.__matmul__

    def sweep(self, w: Floats, l1: Floats, slack: Floats, d: Floats, r: Floats) -> None:
        """Coordinate descent on d, which keeps r up to date."""
        _sweep_matrix(self.H, w, l1, slack, d, r, MATRIX_SWEEPS)

    def solve(self, free: np.ndarray, rhs: Floats, slack: Floats, x: Floats) -> Floats:
        """Solve H v = rhs for the `free` weights, with the others at zero."""
        v = np.zeros_like(rhs)
        if free.any():
            v[free] = cholesky_solve(cholesky(self.H[free][:, free]), rhs[free])
        return v


class AsColumns:
    """H = Mᵀ diag(c) M + diag(ridge), for the `weights` at those places in W1."""

    def __init__(
        self, M: Any, c: Floats, ridge: Floats, weights: Integers, factor: Factor
    ) -> None:
        self.M, self.M_T, self.c = M, M.T, c
        self.weights, self.factor = weights, factor
        squares = sparse.csr_array((M.data**2, M.indices, M.indptr), self.M_T.shape)
        self.ridge = ridge + CONVEX * (squares @ np.abs(c))
        self.diagonal = squares @ c + self.ridge

    def times(self, v: Floats) -> Floats:
        return self.M_T @ (self.c * (self.M @ v)) + self.ridge * v

    def sweep(self, w: Floats, l1: Floats, slack: Floats, d: Floats, r: Floats) -> None:
        H, before = (*row_parts(self.M_T), self.c, self.ridge, self.diagonal), d.copy()
        moved = _sweep_columns(H, w, l1, slack, d, r, COLUMN_SWEEPS)
        r += self.M_T @ moved + self.ridge * (d - before)

    def solve(self, free: np.ndarray, rhs: Floats, slack: Floats, x: Floats) -> Floats:
        """The same, but it stops if some weight x + v has passed through zero."""
        inverse, aim, steps = free / self.diagonal, UNDER * slack, count(1)
        factor, price = self.factor, self._price(int(np.count_nonzero(free)))
        if factor.used >= price:
            factor.weights, factor.used = self.weights[free], 0
            factor.U = cholesky(self._matrix(np.flatnonzero(free)), roundings=JITTER)
        _, here, there = np.intersect1d(self.weights, factor.weights, True, True)

        def precondition(r: Floats) -> Floats:
            v, known = r * inverse, np.zeros(len(factor.weights))
            if len(here):
                known[there] = r[here]
                v[here] = cholesky_solve(factor.U, known)[there]
            return v * free

        def enough(v: Floats, residual: Floats) -> bool:
            if next(steps) % BETWEEN_CHECKS:
                return False
            return bool((np.abs(residual) <= aim).all() or (x * (x + v)).min() < 0)

        limit = int(min(MOST_PRODUCTS, price)) + 1
        v, _, used = conjugate_gradients(
            lambda v: free * self.times(v), precondition, rhs, 0.0, limit, enough
        )
        factor.used += used * (used > BETWEEN_CHECKS)  # no factor would shorten those
        return v

    def _matrix(self, free: Integers) -> Floats:
        part, c = self.M[:, free], self.c
        if c.min() >= 0:
            H = weighted_gram(part, c)
        else:
            H = (part.T @ (part * c[:, None])).toarray()
        H.flat[:: len(H) + 1] = self.diagonal[free]
        return H

    def _price(self, side: int) -> float:
        """What a Cholesky factor for so many weights costs, in products."""
        M, (call, read, multiply) = self.M, costs.SPARSE_PRODUCT
        if side > costs.MOST_EXACT:
            return np.inf
        if M.size > FAIRLY_FULL * np.prod(M.shape) and self.c.min() >= 0:
            gram = costs.DENSE_PAIR * M.shape[0] * side**2 / 2
        else:
            gram = costs.SPARSE_PAIR * self.pairs * (side / M.shape[1]) ** 2
        product = call * LIGHT + M.size * (read + multiply)
        return float(costs.SPARSE_GRAM + gram + costs.factorising(side)) / product

    @cached_property
    def pairs(self) -> float:
        return float((np.bincount(self.M.indices) ** 2).sum()) / 2


Quadratic = AsMatrix | AsColumns


@compiled()
def _best(w: float, d: float, r: float, h: float, l1: float) -> float:
    """Soft thresholding: the best d for one weight, where the curvature is h."""
    pull = h * (w + d) - r
    return -w if abs(pull) <= l1 else d - (r + (l1 if pull > 0 else -l1)) / h


@compiled(fastmath={"contract"})
def _sweep_matrix(
    H: Floats, w: Floats, l1: Floats, slack: Floats, d: Floats, r: Floats, sweeps: int
) -> None:
    for _ in range(sweeps):
        settled = True
        for j in range(len(w)):
            new = _best(w[j], d[j], r[j], H[j, j], l1[j])
            move, d[j] = new - d[j], new
            if move != 0:
                settled &= abs(move) * H[j, j] <= UNDER * slack[j]
                for m in range(len(w)):
                    r[m] += move * H[j, m]
        if settled:
            return


@compiled(fastmath={"reassoc", "contract"})
def _sweep_columns(
    H: Any, w: Floats, l1: Floats, slack: Floats, d: Floats, r: Floats, sweeps: int
) -> Floats:
    """r stays the slope at the first d. Returns diag(c) M times the change in d."""
    starts, rows, values, c, ridge, diagonal = H
    moved, before = np.zeros(len(c)), d.copy()
    for _ in range(sweeps):
        settled = True
        for j in range(len(w)):
            slope = 0.0
            for entry in range(starts[j], starts[j + 1]):
                slope += values[entry] * moved[rows[entry]]
            slope += r[j] + ridge[j] * (d[j] - before[j])
            new = _best(w[j], d[j], slope, diagonal[j], l1[j])
            move, d[j] = new - d[j], new
            if move != 0:
                settled &= abs(move) * diagonal[j] <= UNDER * slack[j]
                for entry in range(starts[j], starts[j + 1]):
                    moved[rows[entry]] += move * values[entry] * c[rows[entry]]
        if settled:
            break
    return moved

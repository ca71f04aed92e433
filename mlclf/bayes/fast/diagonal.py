"""Σ_m (x_m - μ_km)² / σ_km², for each row and class.

No table of differences: compiled loops add up the squares as they go. A sparse row
starts from the sum for a row of zeros, and corrects it at each non-zero.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers
from mlclf.numerics.blocks import TASK, stack_blocks
from mlclf.numerics.compiler import compiled

FAR = 100  # standard deviations between a mean and 0, beyond which corrections cancel


class DiagonalDistances:
    """Class k has ``mu[k]`` and ``sigma[k]``. A feature with σ = 0 is left out."""

    def __init__(self, mu: Floats, sigma: Floats) -> None:
        self.mu, self.scale = mu, (sigma > 0) / np.where(sigma > 0, sigma, 1.0)

    def squared(self, X: Any) -> Floats:
        """Return the sums, of shape (n, K)."""
        if sparse.issparse(X):
            return _sparse_squares(X.data, X.indices, X.indptr, *self._near_and_far)

        def measure(rows: slice) -> Floats:
            block = np.require(X[rows], requirements=["C", "W"])
            return _dense_squares(block, self.mu, self.scale)

        return stack_blocks(len(self.mu), measure, (len(X), self.mu.size), TASK // 2)

    @cached_property
    def _near_and_far(self) -> tuple[tuple[Floats, ...], tuple[Any, ...]]:
        """The terms to correct, and those to sum in full because 0 is `FAR` away.

        The latter are few: such a column is non-zero in nearly all of the class.
        """
        centre = self.mu * self.scale
        far = np.abs(centre) > FAR
        k, m = far.nonzero()
        centre[far] = 0.0
        scale = np.where(far, 0.0, self.scale)
        near = centre.T.copy(), scale.T.copy(), np.einsum("km,km->k", centre, centre)
        return near, (k.copy(), m.copy(), self.mu[far], self.scale[far])


@compiled(fastmath={"reassoc", "contract"})
def _dense_squares(X: Floats, mu: Floats, scale: Floats) -> Floats:
    squares = np.empty((len(X), len(mu)))
    for i in range(len(X)):
        for k in range(len(mu)):
            total = 0.0
            for m in range(X.shape[1]):
                total += _square(X[i, m], mu[k, m], scale[k, m])
            squares[i, k] = total
    return squares


@compiled(fastmath=False)
def _square(x: float, mu: float, scale: float) -> float:
    """Compiled apart, so that only the sum above may be reordered."""
    u = (x - mu) * scale
    return u * u


@compiled()
def _sparse_squares(
    values: Floats, columns: Integers, first: Integers, near: Any, far: Any
) -> Floats:
    centre, scale, at_zero = near
    far_k, far_m, far_mu, far_scale = far
    x, squares = np.zeros(len(centre)), np.empty((len(first) - 1, len(at_zero)))
    for i in range(len(squares)):
        total = squares[i]
        for k in range(len(total)):
            total[k] = at_zero[k]
        for entry in range(first[i], first[i + 1]):
            m = columns[entry]
            x[m] = values[entry]
            for k in range(len(total)):
                u = values[entry] * scale[m, k]
                total[k] += u * (u - 2 * centre[m, k])
        for j in range(len(far_k)):
            total[far_k[j]] += _square(x[far_m[j]], far_mu[j], far_scale[j])
        for entry in range(first[i], first[i + 1]):
            x[columns[entry]] = 0.0
    return squares

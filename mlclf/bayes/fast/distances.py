"""Squared Mahalanobis distances from each row to each class's mean.

Few features: a compiled loop whitens and squares a block of rows while it is in the
cache, and skips the zeros of the triangular matrix.
"""

from itertools import repeat
from operator import call
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Matrix
from mlclf.bayes.covariance import Whitening
from mlclf.numerics.blocks import TASK, stack_blocks
from mlclf.numerics.compiler import compiled

FEW_FEATURES = 64  # up to here BLAS spends longer moving numbers than multiplying them
BLOCK, FEWEST_ROWS = 2**15, 512  # the entries and rows that BLAS whitens at once
ROWS = 128  # in a block of the compiled loop, which then stays in the nearest cache


class Distances:
    """Class k has the mean ``mu[k]``, and the covariance of ``whitenings[k]``."""

    def __init__(self, mu: Floats, whitenings: list[Whitening]) -> None:
        K, d = mu.shape
        self.mu, self.whitenings = np.ascontiguousarray(mu), whitenings
        self.padded = None
        if d <= FEW_FEATURES:
            size = d + -d % 4
            self.padded = np.zeros((K, size, size))
            self.padded[:, :d, :d] = [whiten.matrix for whiten in whitenings]

    def squared(self, X: Matrix) -> Floats:
        """Return the squared length of each whitened ``x - mu[k]``: shape (n, K)."""
        (n, _), K = X.shape, len(self.mu)
        looped = self.padded is not None and not sparse.issparse(X)

        def measure(rows: slice) -> Floats:
            if looped:
                block = np.require(X[rows], requirements=["C", "W"])
                return _few_features(block, self.mu, self.padded)
            white = map(call, self.whitenings, repeat(X[rows]), self.mu)
            return np.column_stack([np.einsum("im,im->i", U, U) for U in white])

        # Whitened rows are dense, so they are made a few at a time.
        entries = TASK // 2 if looped else K * BLOCK
        return stack_blocks(K, measure, (n, self.mu.size), entries, FEWEST_ROWS)


@compiled(fastmath={"contract"})
def _few_features(X: Floats, mu: Floats, A: Any) -> Floats:
    """Add up the squares of ``A[k] @ (x - mu[k])``, where A[k] is lower triangular.

    A block of X is transposed, so that the inner loops run along many rows at once.
    They take two rows and four columns of A[k] at a time; it is padded with zeros.
    """
    (n, d), squares = X.shape, np.empty((len(X), len(mu)))
    block, U = np.zeros((d, ROWS)), np.zeros((A.shape[1], ROWS))
    even, odd, total = np.zeros(ROWS), np.zeros(ROWS), np.zeros(ROWS)
    for start in range(0, n, ROWS):
        size = min(ROWS, n - start)
        for i in range(size):
            for m in range(d):
                block[m, i] = X[start + i, m]
        for k in range(len(mu)):
            for m in range(d):
                for i in range(size):
                    U[m, i] = block[m, i] - mu[k, m]
            for j in range(0, d, 2):
                for m in range(0, j + 1, 4):
                    a0, a1 = A[k, j, m], A[k, j, m + 1]
                    a2, a3 = A[k, j, m + 2], A[k, j, m + 3]
                    b0, b1 = A[k, j + 1, m], A[k, j + 1, m + 1]
                    b2, b3 = A[k, j + 1, m + 2], A[k, j + 1, m + 3]
                    for i in range(size):
                        u0, u1, u2, u3 = U[m, i], U[m + 1, i], U[m + 2, i], U[m + 3, i]
                        even[i] = even[i] + a0 * u0 + a1 * u1 + a2 * u2 + a3 * u3
                        odd[i] = odd[i] + b0 * u0 + b1 * u1 + b2 * u2 + b3 * u3
                for i in range(size):
                    total[i] += even[i] * even[i] + odd[i] * odd[i]
                    even[i] = odd[i] = 0.0
            for i in range(size):
                squares[start + i, k], total[i] = total[i], 0.0
    return squares

"""The two sums of the counting models: down the rows to fit, along a row to predict.

Both are thin matrix products, so reading X from memory is most of the work.

- One reading: a dense X goes by in blocks that fit the processor's cache, and each
  block is checked, converted and multiplied while it is there.
- No indicator matrix: a compiled loop adds each sparse row straight into its class.
- Sums in registers: another scores sparse rows, but only if something else has already
  loaded Numba, so that a saved model starts at once.
"""

import sys
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers
from mlclf.numerics.blocks import TASK, stack_blocks, sum_blocks
from mlclf.numerics.columns import row_parts
from mlclf.numerics.compiler import compiled

# Turns some entries of X into the numbers to be summed, or raises an error.
Reader: TypeAlias = Callable[[Any], Any]

BLOCK = 2**17  # entries of X in a block
MANY_CLASSES = 32  # above which one-hot rows are kept sparse
FEW_CLASSES = 8  # their weights for one feature fill a line of the cache
FEW_ENTRIES = 2**12  # below which SciPy's product is as quick


def is_present(values: Any) -> Any:
    """Read each entry as 1 if it is positive, and 0 if not."""
    return values > 0


def class_totals(y: Integers, s: Floats, K: int) -> Floats:
    """Return the total weight of each class, added up in the order of the rows."""
    return np.bincount(y, weights=s, minlength=K).astype(np.float64, copy=False)


class Reading(NamedTuple):
    """The table ``read(X)``, never made whole. A sparse X's zeros are not read."""

    X: Any
    read: Reader = lambda values: values

    def class_sums(self, y: Integers, s: Floats, K: int) -> Floats:
        """N of shape (K, d), where N[k] sums s[i] times row i, over class k."""
        X, read = self
        if sparse.issparse(X):
            N, (first, columns, values) = np.zeros((K, X.shape[1])), row_parts(X)
            _add_rows(read(values) if X.size else values, columns, first, y, s, N)
            return N

        def add_up(rows: slice) -> Floats:
            return _one_hot(y[rows], s[rows], K).T @ self._rows(rows)

        with np.errstate(over="ignore"):  # `smooth` refuses infinite counts
            return sum_blocks(add_up, X.shape, BLOCK, 32 + K)

    def __matmul__(self, W: Any) -> Floats:
        X, read = self
        if not isinstance(W, np.ndarray):
            return NotImplemented
        if isinstance(X, np.ndarray):
            return stack_blocks(W.shape[1], lambda i: self._rows(i) @ W, X.shape, BLOCK)
        X = copy(X)  # with the same arrays
        X.data = read(X.data) if X.size else X.data
        if "numba" not in sys.modules or X.size < FEW_ENTRIES:
            return X @ W
        (first, columns, values), n, K = row_parts(X), X.shape[0], W.shape[1]

        def multiply(rows: slice) -> Floats:
            return _multiply_rows(values, columns, first[rows.start : rows.stop + 1], W)

        # A non-zero costs a look-up for each class.
        return stack_blocks(K, multiply, (n, 2 * X.size * K // n), TASK // 2)

    def _rows(self, rows: slice) -> Floats:
        return np.asarray(self.read(self.X[rows]), dtype=np.float64)


def _one_hot(y: Integers, s: Floats, K: int) -> Any:
    """Each row's weight, in the column of its class."""
    if K > MANY_CLASSES:
        return sparse.csr_array((s, y, np.arange(len(y) + 1)), shape=(len(y), K))
    Y = np.zeros((len(y), K))
    Y[np.arange(len(y)), y] = s
    return Y


@compiled()
def _add_rows(
    values: Any, columns: Integers, first: Integers, y: Integers, s: Floats, N: Floats
) -> None:
    for i in range(len(y)):
        N_k, s_i = N[y[i]], s[i]
        for entry in range(first[i], first[i + 1]):
            N_k[columns[entry]] += s_i * values[entry]


@compiled()
def _multiply_rows(values: Any, columns: Any, first: Any, W: Floats) -> Floats:
    """Take a few classes in pairs, with their sums in registers; many, all at once."""
    K = W.shape[1]
    Z = np.zeros((len(first) - 1, K))
    for i in range(len(Z)):
        if K > FEW_CLASSES:
            for entry in range(first[i], first[i + 1]):
                x, m = values[entry], columns[entry]
                for k in range(K):
                    Z[i, k] += x * W[m, k]
            continue
        for k in range(0, K, 2):
            c = min(k + 1, K - 1)
            z_k = z_c = 0.0
            for entry in range(first[i], first[i + 1]):
                x, m = values[entry], columns[entry]
                z_k += x * W[m, k]
                z_c += x * W[m, c]
            Z[i, k], Z[i, c] = z_k, z_c
    return Z

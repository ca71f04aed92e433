"""Weighted sums of the examples' outer products: Hessians and covariances.

They are summed some rows at a time, so that no temporary array is as large as X.
"""

from functools import reduce
from operator import iadd
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Matrix
from mlclf.numerics.blocks import row_blocks

CHUNK = 2**15  # numbers in a temporary array that should stay in the cache
SPARSE_CHUNK = 2**19  # more, since SciPy is slow to slice
FEWEST_ROWS = 512  # in a piece, or adding up the pieces would outlast making them
FAIRLY_FULL = 0.05  # the share of non-zeros above which a dense XᵀX is the quicker


def weighted_gram(X: Matrix, c: Floats) -> Floats:
    """Σ cᵢ xᵢxᵢᵀ as a dense matrix, for weights c that are not negative."""
    return kronecker_gram(X, np.sqrt(c)[None, :])


def kronecker_gram(X: Any, A: Floats) -> Floats:
    """The dense matrix whose block (k, c) is Σ A[k, i] A[c, i] xᵢxᵢᵀ."""
    (n, width), entries, fill = X.shape, CHUNK, False
    if isinstance(X, sparse.sparray):
        X, entries, fill = X.tocsr(), SPARSE_CHUNK, X.size > FAIRLY_FULL * n * width
        width = width if fill else X.size // n + 1
    elif n <= FEWEST_ROWS:
        return _gram(_row_products(A, X))
    blocks = row_blocks((n, len(A) * width), entries, FEWEST_ROWS)
    parts = (X[rows].toarray() if fill else X[rows] for rows in blocks)
    products = map(_row_products, (A[:, rows] for rows in blocks), parts)
    return reduce(iadd, map(_gram, products))


def _gram(V: Any) -> Floats:
    return (V.T @ V).toarray() if isinstance(V, sparse.sparray) else V.T @ V


def _row_products(A: Floats, X: Matrix) -> Matrix:
    """The matrix whose row i is the Kronecker product of A[:, i] and X[i]."""
    if isinstance(X, sparse.sparray):
        X, (n, width), K = X.tocsr(), X.shape, len(A)
        values = np.repeat(A.T, np.diff(X.indptr), axis=0) * X.data[:, None]
        columns = X.indices[:, None] + width * np.arange(K)
        parts = values.ravel(), columns.ravel(), K * X.indptr.astype(np.intp)
        return sparse.csr_array(parts, shape=(n, K * width))
    if len(A) == 1:
        return X * A.T
    return (A[:, None, :] * X.T).reshape(-1, X.shape[0]).T

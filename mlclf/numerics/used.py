"""Only the columns that occur: a hashed table has a million, nearly all of them empty.

`used` lists those that are kept, in order, or is None if all are. One more column may
stand in for all the others.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers, Matrix


def used_columns(X: Any) -> Integers | None:
    """The columns with entries, if X is sparse and has more columns than entries."""
    wide = sparse.issparse(X) and X.shape[1] > X.nnz
    return np.unique(X.indices) if wide else None


def places(columns: Integers, used: Integers) -> Integers:
    """The position of each column among the `used`; ``len(used)`` if it is absent."""
    found = used.searchsorted(columns)
    return np.where(np.append(used, -1)[found] == columns, found, len(used))


def take_columns(X: Any, used: Integers | None) -> Any:
    """``X[:, used]``, at a cost that ignores how many columns a sparse X has."""
    if used is None or len(used) == X.shape[-1]:
        return X
    if isinstance(X, np.ndarray):
        return X.take(used, axis=-1)
    if X.shape[1] <= X.nnz:
        return X[:, used]
    columns = places(X.indices, used).astype(X.indices.dtype)
    kept = np.flatnonzero(columns < len(used))
    starts = kept.searchsorted(X.indptr).astype(X.indptr.dtype)
    return sparse.csr_array(
        (X.data[kept], columns[kept], starts), (X.shape[0], len(used))
    )


def without_empty_columns(X: sparse.csr_array) -> tuple[sparse.csr_array, Integers]:
    """The columns of X that store an entry, and their positions."""
    used = used_columns(X)
    used = np.flatnonzero(np.bincount(X.indices)) if used is None else used
    return take_columns(X, used), used


def with_stand_in(X: Any, used: Integers | None) -> Any:
    """X with its other entries moved to the stand-in, where a row may have many."""
    if used is None:
        return X
    X = sparse.csr_array(X)
    parts = X.data, places(X.indices, used).astype(X.indices.dtype), X.indptr
    return sparse.csr_array(parts, shape=(X.shape[0], len(used) + 1))


def narrowed(X: Matrix, used: Integers | None) -> Matrix:
    """X with the length of its other entries in the stand-in.

    That keeps its dot products with, and distances from, rows that use no others.
    """
    if used is None:
        return X
    X = sparse.csr_array(X)
    squares = np.where(places(X.indices, used) < len(used), 0.0, X.data) ** 2
    rest = np.sqrt(np.bincount(X.tocoo().row, squares, minlength=X.shape[0]))
    return sparse.hstack(
        [take_columns(X, used), sparse.csr_array(rest[:, None])], "csr"
    )


def widened(W: Any, used: Integers | None, d: int) -> Any:
    """The columns of W, dense or sparse, back among zeros for the rest of the d."""
    if used is None or len(used) == d:
        return W
    if sparse.issparse(W):
        return sparse.csr_array((W.data, used[W.indices], W.indptr), (W.shape[0], d))
    wide: Floats = np.zeros((len(W), d), order="F")  # as a sparse product reads them
    wide[:, used] = W
    return wide


def spread(A: Floats, used: Integers | None, d: int, to: Integers | None = None) -> Any:
    """From the `used` and their stand-in to all d columns, or to others and theirs."""
    if used is None:
        return A
    return A[..., places(np.arange(d) if to is None else np.append(to, d), used)]

"""Checks on a bare table, which need neither an estimator nor scikit-learn."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Matrix, unmasked


def as_table(X: Any, name: str = "X") -> Matrix:
    """X as a finite float64 array, or CSR array, with one example in each row."""
    if sparse.issparse(X):
        X = check_sparse(X)
        X = sparse.csr_array((unmasked(name, X.data), X.indices, X.indptr), X.shape)
    else:
        X = unmasked(name, X)
    if X.ndim != 2:
        raise ValueError(
            f"{name} must be a table with a row for each example, but its shape is "
            f"{X.shape}."
        )
    check_finite(X, name)
    return X


def check_finite(
    X: Any, name: str, column: Callable[[int], str] = "column {}".format
) -> None:
    """Raise a ValueError that locates the first NaN or infinity in X, if it has one."""
    values = X.data if sparse.issparse(X) else X
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(values.sum()) or np.isfinite(values).all():
            return
    first = np.flatnonzero(~np.isfinite(values))[0]
    if sparse.issparse(X):
        i, m = np.searchsorted(X.indptr, first, side="right") - 1, X.indices[first]
    else:
        i, m = divmod(first, X.shape[1])
    where = f"row {i}, {column(m)}"
    if np.isnan(X[i, m]):
        raise ValueError(
            f"{name} has a missing value (NaN) in {where}. Drop such rows, or fill "
            "them in with sklearn.impute.SimpleImputer."
        )
    raise ValueError(f"{name} has an infinite value (inf) in {where}.")


def check_sparse(X: Any) -> sparse.csr_array:
    """Return X as a sound CSR array with no repeated entries. It may share memory."""
    if X.ndim != 2:
        raise ValueError(f"X must be a 2D table, but its shape is {X.shape}.")
    _require_sound(X)
    if X.format != "csr":
        X = X.tocsr()
        _require_sound(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    if not isinstance(X, sparse.csr_array):
        X = sparse.csr_array(X)
        X.has_canonical_format = True  # or SciPy would read it all again to see
    return X


def _require_sound(X: Any) -> None:
    """SciPy trusts a sparse table's indices, and so do our loops."""
    sound = True
    if X.format in ("csr", "csc", "bsr"):
        height, width = X.blocksize if X.format == "bsr" else (1, 1)
        shape = X.shape[0] // height, X.shape[1] // width
        lines, length = shape[::-1] if X.format == "csc" else shape
        starts = X.indptr
        sound = (
            len(starts) == lines + 1
            and starts[0] == 0
            and starts[-1] <= len(X.indices) == len(X.data)
            and (starts[1:] >= starts[:-1]).all()
            and _all_below(X.indices, length)
        )
    elif X.format == "coo":
        sound = len(X.row) == len(X.col) == len(X.data)
        sound = sound and all(map(_all_below, X.coords, X.shape))
    elif X.format == "lil":
        lengths = list(map(len, X.rows))
        sound = len(lengths) == X.shape[0] and lengths == list(map(len, X.data))
    elif X.format == "dia":
        sound = len(X.offsets) == len(X.data)
    if not sound:
        raise ValueError(
            f"X is a malformed sparse array: an index lies outside its shape {X.shape},"
            " or its parts do not match. Indices count from 0; build it again."
        )


def _all_below(indices: Any, limit: int) -> bool:
    # Read without its sign a negative index is huge, so one pass checks both ends.
    unsigned = np.asarray(indices).view(f"u{indices.itemsize}")
    return len(indices) == 0 or int(unsigned.max()) < limit

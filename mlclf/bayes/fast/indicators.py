"""A table of categories as a 0/1 matrix, with a column for each feature and value.

Counting and scoring are then the two sums of the other counting models. Numbering by
subtraction spares a table of small whole numbers a look-up of each entry in a dict.
"""

import math
from collections import defaultdict
from itertools import count
from numbers import Complex, Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from mlclf.arrays import Integers
from mlclf.bayes.categories import ROUNDED, Category
from mlclf.bayes.fast.sums import Reading
from mlclf.checks.features import (
    check_shape,
    has_mask,
    require_finite,
    sparse_if_stored_so,
)
from mlclf.checks.names import check_frame, check_names, feature_name
from mlclf.checks.tables import check_sparse

LARGEST_CODE = 2**30  # so that sums of two fit in 32 bits


class Indicators(NamedTuple):
    """Row i has ``categories[j]`` for each j in ``codes[first[i] : first[i + 1]]``."""

    codes: Integers
    first: Integers
    categories: list[Category]  # some may be in no row
    skips_zeros: bool  # if so, a feature that a row does not indicate has the value 0

    @property
    def shape(self) -> tuple[int, int]:
        """That of the matrix."""
        return len(self.first) - 1, len(self.categories)

    def matrix(self) -> Reading:
        """A 1 for each row and category that it has."""
        codes, first = self.codes, self.first
        if len(codes) < 2**31:  # or SciPy would widen the codes to match
            first = first.astype(codes.dtype)
        return Reading(
            sparse.csr_array((np.ones(len(codes)), codes, first), self.shape)
        )


def indicate(estimator: BaseEstimator, X: Any, *, reset: bool) -> Indicators:
    """Check a table of any kind of values, and find the categories of each row."""
    check_names(estimator, X, reset=reset)
    X = sparse_if_stored_so(X)
    table = check_sparse(X) if sparse.issparse(X) else _as_array(X)
    if table.dtype.kind == "f":
        named = reset or table.shape[1] == estimator.n_features_in_
        require_finite(estimator if named else None, table)
    check_shape(estimator, table.shape, reset=reset)
    if sparse.issparse(table):
        return _from_sparse(table)
    codes, categories = _by_subtraction(table) or _by_look_up(estimator, table)
    first = np.arange(0, codes.size + 1, codes.shape[1])
    return Indicators(codes.ravel(), first, categories, False)


def _as_array(X: Any) -> Any:
    """X as a 2-D array in which no value has changed: 1 must not turn into "1"."""
    if check_frame(X) and len(X.columns):
        table = np.asarray(X) if len(set(X.dtypes)) == 1 else None
        if table is None or table.dtype.kind not in "fiub":
            table = np.empty(X.shape, dtype=object, order="F")
            for m in range(X.shape[1]):
                column = getattr(X, "iloc", X)[:, m]
                array = np.asarray(column)
                values = list(array) if array.dtype in ROUNDED else column.to_list()
                table[:, m] = np.fromiter(values, dtype=object)
    elif has_mask(X) and np.ma.is_masked(X := np.ma.array(X)):
        table = np.where(X.mask, np.array(None), X.data)
    else:
        table = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)

    if table.ndim != 2:
        raise ValueError(
            f"X must be a table of rows of equal length, but it has shape {table.shape}"
            ". Reshape your data: [row] is one row, and [[a], [b]] is one feature."
        )
    return table


def _scalars(values: Any) -> list[Any]:
    """Python's own values, except where the type tells how a number was rounded."""
    if values.dtype in ("datetime64[ns]", "timedelta64[ns]"):  # would become integers
        coarse = values.astype(f"{values.dtype.kind}8[us]")
        values = coarse if np.array_equal(coarse, values) else values
    return list(values) if values.dtype in ROUNDED else values.tolist()


def _by_subtraction(table: Any) -> tuple[Integers, list[Category]] | None:
    """Number whole values in a narrow range by their distance from the lowest."""
    if table.dtype.kind not in "fiub":
        return None
    low, high = table.min(axis=0), table.max(axis=0)
    if float(low.min()) < -LARGEST_CODE or float(high.max()) >= LARGEST_CODE:
        return None
    low = low.astype(np.int32)
    sizes = high.astype(np.int32) - low.astype(np.int64) + 1
    if sizes.sum() > min(table.size, LARGEST_CODE):
        return None
    codes = table.astype(np.int32, order="C")
    if table.dtype.kind == "f" and not np.array_equal(codes, table):
        return None

    offsets = sizes.cumsum() - sizes - low
    codes += offsets.astype(np.int32)
    features = np.repeat(np.arange(len(sizes)), sizes)
    values = (np.arange(len(features)) - offsets[features]).astype(table.dtype)
    return codes, list(zip(features.tolist(), _scalars(values), strict=True))


def _by_look_up(
    estimator: BaseEstimator, table: Any
) -> tuple[Integers, list[Category]]:
    """Number each feature's values in order of arrival."""
    codes = np.empty(table.shape, dtype=np.int64)
    categories: list[Category] = []
    for m, column in enumerate(table.T):
        values = _scalars(column)
        number: dict[Any, int] = defaultdict(count(len(categories)).__next__)
        try:
            codes[:, m] = np.fromiter(map(number.__getitem__, values), np.int64)
        except TypeError as error:
            raise TypeError(
                "Each entry of the X argument must be a string, a number or the like, "
                f"but {feature_name(estimator, m)} has an {error}."
            ) from None
        for value, code in number.items():
            if type(value) not in (str, int) and (fault := _fault(value)):
                i = np.flatnonzero(codes[:, m] == code)[0]
                where = f"row {i}, {feature_name(estimator, m)}"
                raise ValueError(fault.format(where))
            categories.append((m, value))
    return codes, categories


def _fault(value: Any) -> str | None:
    """Why `value` cannot be a category, with a gap for its place in the table."""
    same = value == value  # False for NaN and NaT, and neither for pandas's NA
    if value is None or not (same is True or same is np.True_):
        return (
            "X has a missing value (NaN or None) in {}. Drop such rows, or fill them "
            "in with a category of their own, such as 'unknown'."
        )
    if isinstance(value, Real):
        infinite = abs(value) == math.inf
        return "X has an infinite value (inf) in {}." if infinite else None
    return "Complex data not supported, in {}." if isinstance(value, Complex) else None


def _from_sparse(X: sparse.csr_array) -> Indicators:
    if X.dtype.kind == "c":
        raise ValueError("Complex data not supported.")
    stored = np.flatnonzero(X.data)
    values, value = np.unique(X.data[stored], return_inverse=True)
    pairs = X.indices[stored].astype(np.int64) * len(values) + value
    pairs, codes = np.unique(pairs, return_inverse=True)
    features, value = np.divmod(pairs, max(len(values), 1))
    categories = list(zip(features.tolist(), _scalars(values[value]), strict=True))
    # One category in no row keeps the matrix from having no columns.
    categories.append((0, 0))
    first = np.searchsorted(stored, X.indptr)
    return Indicators(codes, first, categories, True)

"""The two products with the data, ``W1 @ X1.T`` and ``R @ X1``: most of a fit's time.

Single precision: a Hessian product in float32 has half the memory to read. That can
only make a direction worse, never the answer, since g, J and the gap are all float64.

A spare row: BLAS takes rows of weights four at a time, and three take it longer.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from mlclf.arrays import Floats, LinearMap, Matrix

FEWEST_PADDED = 2**15  # entries of X1, for a spare row to repay the copying
LEAST_SINGLE = 1e-22  # keeps products clear of float32's slow subnormal range


class Products:
    """X1, dense or CSC, in the forms that are quickest for so many rows of weights."""

    def __init__(self, X1: Matrix, rows: int) -> None:
        self.X1, self.rows, self.is_sparse = X1, rows, isinstance(X1, sparse.sparray)
        self.double = _multiplier(X1, rows)

    @cached_property
    def single_X1(self) -> Matrix:
        return self._with_values(lambda x: x.astype(np.float32))

    @cached_property
    def single(self) -> Any:
        return _multiplier(self.single_X1, self.rows)

    def as_type(self, dtype: DTypeLike) -> Any:
        """`double` or `single`."""
        return self.double if dtype == np.float64 else self.single

    def squares(self, dtype: DTypeLike) -> Matrix:
        """X1 with each entry squared."""
        return self._with_values(lambda x: np.square(x, dtype=dtype))

    def zeros(self) -> Floats:
        """Weights of zero, laid out in memory as the products give and take them."""
        shape = self.rows, self.X1.shape[1]
        return np.zeros(shape, order="F" if self.is_sparse else "C")

    def _with_values(self, change: LinearMap) -> Matrix:
        X1 = self.X1
        if isinstance(X1, sparse.sparray):  # the result shares X1's indices
            return sparse.csc_array((change(X1.data), X1.indices, X1.indptr), X1.shape)
        return change(X1)


class _OnTheRight:
    """Makes ``V @ self`` the product ``V @ A.T``, found the quickest way."""

    __array_ufunc__ = None
    T: "_OnTheRight"

    def __init__(self, A: Any, order: Any) -> None:
        self.A, self.order = A, order

    def __rmatmul__(self, V: Floats) -> Floats:
        if isinstance(self.A, np.ndarray):
            return (np.concatenate([V, V[:1]]) @ self.A.T)[:-1]
        if len(V) == 1:  # SciPy is quickest with a plain vector
            return (self.A @ V[0])[None]
        return np.asarray((self.A @ V.T).T, order=self.order)


def _multiplier(X1: Matrix, rows: int) -> Any:
    if isinstance(X1, np.ndarray) and (rows % 4 < 3 or X1.size < FEWEST_PADDED):
        return X1
    multiplier = _OnTheRight(X1.T, "K")
    multiplier.T = _OnTheRight(X1, "C")
    return multiplier


def with_ones(X: Matrix) -> Matrix:
    """X with a constant 1 appended as its last feature."""
    n = X.shape[0]
    if not isinstance(X, sparse.sparray):
        return np.hstack([X, np.ones((n, 1))])
    rows = np.arange(n, dtype=X.indices.dtype)
    ones = sparse.csc_array((np.ones(n), rows, np.array([0, n], rows.dtype)), (n, 1))
    return sparse.hstack([X.tocsc(), ones], format="csc")


def cast(positive: Floats, dtype: DTypeLike) -> Floats:
    """Positive numbers as `dtype`."""
    if dtype == np.float64:
        return positive
    single = positive.astype(dtype)
    return np.maximum(single, LEAST_SINGLE, out=single)

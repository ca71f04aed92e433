"""Names for the kinds of array that the package passes around, and their limits."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EPS = float(np.finfo(np.float64).eps)
NOT_ZERO = 1e-100  # stands in for a divisor that is 0

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Labels: TypeAlias = NDArray[Any]
Matrix: TypeAlias = "Floats | csr_array"
LinearMap: TypeAlias = Callable[[Floats], Floats]


def inner(A: Floats, B: Floats) -> float:
    """The sum of the products of corresponding entries, with no copy of either."""
    if A.flags.f_contiguous:
        A, B = A.T, B.T
    return float(np.vdot(A, B))


def unmasked(name: str, values: Any, dtype: Any = np.float64) -> NDArray[Any]:
    """``np.asarray``, but refusing masked entries, and what is not a real number."""
    for i, part in enumerate(values if isinstance(values, list | tuple) else [values]):
        if isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part):
            row = np.atleast_1d(part.mask).nonzero()[0][0] if part is values else i
            raise ValueError(
                f"{name} has a missing (masked) value in row {row}. Drop such rows."
            )
    if dtype is not np.float64:
        return np.asarray(values, dtype)
    try:
        if (values := np.asarray(values)).dtype.kind == "c":
            raise TypeError("it is complex")
        return values.astype(dtype, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers only ({error}).") from None

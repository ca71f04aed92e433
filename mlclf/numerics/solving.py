"""Solving with a symmetric matrix: by its Cholesky factor, or by products with it.

SciPy's linear algebra is slow to import, so it waits until a system needs solving.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from mlclf.arrays import Floats, LinearMap, inner

FLOOR = 1e-280  # stands in for a curvature that has underflowed
GROWTH = 100  # of the jitter, after each failure
LARGEST_JITTER = 1e3  # by now, little but the diagonal is left


@cache
def _routines(dtype: np.dtype) -> tuple[Any, Any, float]:
    """In that precision: the factorisation, the triangular solve, and the rounding."""
    from scipy.linalg import get_blas_funcs, get_lapack_funcs

    eps = float(np.finfo(dtype).eps)
    return get_lapack_funcs("potrf", (), dtype), get_blas_funcs("trsv", (), dtype), eps


def cholesky(H: Floats, floor: float = 0.0, roundings: float = 32) -> Floats:
    """The upper factor U of H = UᵀU, in H's precision. H is left as it was.

    The diagonal gains `floor`, and then a jitter of so many `roundings`, which grows
    until H has a factor. Being relative, it mends collinear columns in any units.
    """
    factorise, _, eps = _routines(H.dtype)
    diagonal, jitter = np.abs(H.diagonal()) + floor, roundings * eps
    while jitter < LARGEST_JITTER:
        raised = H.copy()
        raised.ravel()[:: len(H) + 1] = diagonal * (1 + jitter)
        U, failed = factorise(raised.T, overwrite_a=True)
        if not failed:
            return U
        jitter = max(GROWTH * jitter, 8 * eps)
    return np.diag(np.sqrt(diagonal))


def cholesky_solve(U: Floats, g: Floats) -> Floats:
    """Solve UᵀU x = g for the vector x."""
    _, triangular, _ = _routines(U.dtype)
    return triangular(U, triangular(U, g, trans=1))


def conjugate_gradients(
    product: LinearMap,
    solve: LinearMap,
    target: Floats,
    accuracy: float,
    limit: int,
    enough: Callable[[Floats, Floats], bool] = lambda delta, residual: False,
) -> tuple[Floats, Floats, int]:
    """Solve ``product(delta) = target``; return delta, the residual and products used.

    `solve` is an approximate inverse of `product`. The loop stops at the relative
    `accuracy`, at a residual that is small `enough`, or at the `limit`. Wherever it
    stops, delta leads downhill.
    """
    delta, residual = np.zeros_like(target), target.copy(order="K")
    v = solve(residual)
    size = first_size = inner(residual, v)
    for t in range(limit):
        Hv = product(v)
        curvature = inner(v, Hv)
        if not 0 < curvature < np.inf:
            return (delta if t else v), residual, t + 1
        delta += (size / curvature) * v
        Hv *= size / curvature
        residual -= Hv
        step = solve(residual)
        size, previous = inner(residual, step), size
        if size <= accuracy**2 * first_size or enough(delta, residual):
            return delta, residual, t + 1
        v *= size / previous
        v += step
    return delta, residual, limit

"""Functional and geometric margins (``book/maximum-margin.ipynb``)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlclf.arrays import Floats, unmasked
from mlclf.checks.tables import as_table


def as_signs(y: ArrayLike, n: int) -> Floats:
    """Return y as a vector of n labels, each of them -1.0 or +1.0."""
    y = unmasked("y", y, None)
    if y.shape != (n,):
        raise ValueError(f"There are {n} examples, but y has shape {y.shape}.")
    if y.dtype.kind not in "iuf" or (np.abs(y) != 1).any():
        raise ValueError(
            "y must hold only -1 and +1 here. Convert labels with "
            "np.where(y == positive_class, 1, -1)."
        )
    return y.astype(np.float64)


def functional_margins(w: ArrayLike, b: ArrayLike, X: Any, y: ArrayLike) -> Floats:
    """Return ``y * (X @ w + b)``: positive where an example is classified rightly.

    The labels y are -1 and +1. A fitted ``coef_`` and ``intercept_`` serve as w and b.

    Examples
    --------
    >>> from mlclf import functional_margins
    >>> functional_margins([3, 4], -5, [[0, 0], [3, 4]], [-1, 1])
    array([ 5., 20.])
    """
    w, X = unmasked("w", w).ravel(), as_table(X)
    if len(w) != X.shape[1]:
        raise ValueError(f"X has {X.shape[1]} features but w has {len(w)} weights.")
    return as_signs(y, X.shape[0]) * (X @ w + unmasked("b", b).item())


def geometric_margins(w: ArrayLike, b: ArrayLike, X: Any, y: ArrayLike) -> Floats:
    """Return each example's distance from the hyperplane, negative on the wrong side.

    These are the functional margins over the length of w, so rescaling w and b
    together leaves them as they are.

    Examples
    --------
    >>> from mlclf import geometric_margins
    >>> geometric_margins([3, 4], -5, [[0, 0], [3, 4]], [-1, 1])
    array([1., 4.])
    """
    length = np.linalg.norm(np.ravel(w))
    if length == 0:
        raise ValueError("w is zero, so there is no hyperplane to measure from.")
    return functional_margins(w, b, X, y) / length

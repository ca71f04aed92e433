"""The tagged argmax: it has no branch, so the processor takes many numbers at once."""

from typing import Any

import numpy as np

from mlclf.numerics.compiler import compiled

POSITION = 2**10 - 1  # the bits that hold a position
LEAST = -(2**63)


@compiled()
def tagged(value: float, t: int) -> Any:
    """An integer that sorts as `value` does, with the position t in its last bits."""
    bits = np.float64(value).view(np.int64)
    bits ^= (bits >> 63) & ~LEAST  # negative floats run backwards as integers
    return bits & ~POSITION | t


@compiled(inline="always")
def argmax_of(tag: int) -> int:
    """The t of the value that gave this tag: of the largest, for the largest tag."""
    return tag & POSITION

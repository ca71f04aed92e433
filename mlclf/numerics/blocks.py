"""Working through a table in blocks of rows, which stay in the processor's cache."""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import pairwise
from operator import iadd
from typing import Any

import numpy as np

from mlclf.arrays import Floats
from mlclf.numerics.threads import map_on_threads, own_threads

TASK = 2**21  # entries of a table that are worth a thread
MOST_TASKS = 16
TINY = 2**12  # entries, for which BLAS would start no threads


def row_blocks(shape: tuple[int, ...], entries: int, fewest: int = 32) -> list[slice]:
    """Cut a matrix into blocks of about so many entries, or of `fewest` rows."""
    n, d = shape
    step = max(fewest, entries // max(d, 1))
    return [slice(start, start + step) for start in range(0, n, step)]


def in_blocks(
    combine: Callable[[Iterable[Any]], Any],
    work: Callable[[slice], Any],
    shape: tuple[int, ...],
    entries: int,
    fewest: int = 32,
) -> Any:
    """`combine` the `work` on blocks like `row_blocks`. Threads take runs of them.

    The runs depend on the shape alone, so the cores do not change how a sum rounds.
    """
    n, d = shape
    if n * d <= min(entries, TINY) or n == 1:
        return work(slice(0, n))
    most = max(min(n * d // TASK, n // fewest, MOST_TASKS), 1)
    count = 2 ** (most.bit_length() - 1)  # so that the cores get equal shares
    step = max(fewest, entries // d)

    def run(j: int) -> Any:
        first, last = n * j // count, n * (j + 1) // count
        cuts = pairwise([*range(first, last, step), last])
        return combine(work(slice(*cut)) for cut in cuts)

    with own_threads():
        return combine(map_on_threads(run, range(count))) if count > 1 else run(0)


sum_blocks = partial(in_blocks, partial(reduce, iadd))


def stack_blocks(
    width: int, work: Callable[[slice], Floats], shape: tuple[int, ...], *sizes: int
) -> Floats:
    """`in_blocks`, for work that gives so many numbers for each row of its block."""
    stack = np.empty((shape[0], width))
    in_blocks(list, lambda rows: np.copyto(stack[rows], work(rows)), shape, *sizes)
    return stack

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
    """``combine(map(work, row_blocks(...)))``, with runs of blocks shared by threads.

    The runs depend on the shape alone, so the cores do not change how a sum rounds.
    """
    n, d = shape
    if n * d <= min(entries, TINY) or n == 1:
        return work(slice(0, n))
    blocks = row_blocks(shape, entries, fewest)
    most = min(n * d // TASK, len(blocks), MOST_TASKS)
    with own_threads():
        if most < 2:
            return combine(map(work, blocks))
        count = 2 ** (most.bit_length() - 1)  # so that the cores get equal shares
        cuts = pairwise(len(blocks) * j // count for j in range(count + 1))
        runs = [map(work, blocks[start:end]) for start, end in cuts]
        return combine(map_on_threads(combine, runs))


sum_blocks = partial(in_blocks, partial(reduce, iadd))


def stack_blocks(
    width: int, work: Callable[[slice], Floats], shape: tuple[int, ...], *sizes: int
) -> Floats:
    """`in_blocks`, for work that gives so many numbers for each row of its block."""
    stack = np.empty((shape[0], width))
    in_blocks(list, lambda rows: np.copyto(stack[rows], work(rows)), shape, *sizes)
    return stack

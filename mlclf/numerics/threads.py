"""Independent pieces of work, spread over the cores that BLAS would have used."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from itertools import repeat
from threading import Lock, local
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = Lock()  # held by the one caller whose threads have the cores
_thread = local()  # that caller has the `counts` of BLAS; each worker, a `caller`


class Caller:
    """Whoever waits for work on other threads, until its ``with`` block ends.

    It holds no lock, so joblib can also send it to another process.
    """

    gone = False

    def __enter__(self) -> "Caller":
        return self

    def __exit__(self, *error: object) -> None:
        self.gone = True

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Do the work, which `check_interrupt` ends if this caller has gone."""
        earlier, _thread.caller = getattr(_thread, "caller", None), self
        try:
            return work(*arguments)
        finally:
            _thread.caller = earlier


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _limit_blas(counts: Iterable[int] = repeat(1)) -> None:
    for library, count in zip(_blas().lib_controllers, counts, strict=False):
        library.set_num_threads(count)


@contextmanager
def own_threads(worthwhile: bool = True) -> Iterator[None]:
    """Hold BLAS to one thread, and give `map_on_threads` as many as it had.

    The solvers make thousands of small products. BLAS's threads wait for one another in
    each, which on a busy machine takes many times longer than the arithmetic.
    """
    if not (worthwhile and _cores.acquire(blocking=False)):
        yield
        return
    counts = []
    try:
        _thread.counts = counts = [blas.num_threads for blas in _blas().lib_controllers]
        _limit_blas()
        yield
    finally:
        try:
            _limit_blas(counts)
        except KeyboardInterrupt:  # it must not leave BLAS on one thread for good
            _limit_blas(counts)
            raise
        finally:
            _thread.counts = [1]
            _cores.release()


def _spare_cores() -> int:
    """As many as BLAS had, if it is this thread that holds it."""
    if counts := getattr(_thread, "counts", [1]):
        return min(counts)
    # threadpoolctl cannot see Apple's Accelerate, whose limit is in this variable.
    from joblib import cpu_count

    limit = os.environ.get("VECLIB_MAXIMUM_THREADS", "")
    return (int(limit) if limit.isdecimal() else 0) or cpu_count()


def map_on_threads(
    work: Callable[[Item], Result], items: Sequence[Item], worthwhile: bool = True
) -> list[Result]:
    """Return ``[work(item) for item in items]``, on threads if that is `worthwhile`."""
    if not (worthwhile and len(items) > 1):
        return list(map(work, items))
    with own_threads():
        if (count := _spare_cores()) == 1:
            return list(map(work, items))
        context = copy_context()  # it holds NumPy's error state, which a thread lacks
        # Some builds of BLAS keep a limit for each thread.
        with ThreadPoolExecutor(count, initializer=_limit_blas) as pool, Caller() as me:
            return list(pool.map(lambda i: context.copy().run(me.run, work, i), items))


def check_interrupt() -> None:
    """End a worker whose caller was interrupted: Ctrl-C reaches only the caller."""
    caller = getattr(_thread, "caller", None)
    if caller is not None and caller.gone:
        raise KeyboardInterrupt

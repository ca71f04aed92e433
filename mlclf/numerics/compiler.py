"""The one way to compile a loop. Numba is imported only when one is first called."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

can_cache = True  # until the disk refuses


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Decorate a function as ``numba.njit(cache=True, nogil=True, **options)`` would.

    Such functions may call one another. A cache that cannot be used is done without.
    """

    def decorate(function: Any) -> Any:
        built: dict[bool, Any] = {}

        def build(cache: bool) -> Any:
            from numba import njit

            names = dict(function.__globals__)
            for name in function.__code__.co_names:  # it must see Numba's own functions
                if hasattr(names.get(name), "build_with_numba"):
                    names[name] = names[name].build_with_numba(cache)
            bound = FunctionType(function.__code__, names)
            return built.setdefault(
                cache, njit(cache=cache, nogil=True, **options)(bound)
            )

        @wraps(function)
        def call(*arguments: Any) -> Any:
            global can_cache
            try:
                return (built.get(can_cache) or build(can_cache))(*arguments)
            except (OSError, RuntimeError):  # a full disk, or no folder to write to
                can_cache = False  # the loop itself has not begun
                return build(False)(*arguments)

        vars(call)["build_with_numba"] = build
        return call

    return decorate

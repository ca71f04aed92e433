"""Memory as counted work: it is the same on every run."""

import tracemalloc


def peak(work):
    """The most bytes that NumPy, SciPy and Numba hold at once for some work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

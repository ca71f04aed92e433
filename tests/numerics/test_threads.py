"""Work spread over threads, and BLAS left as it was found."""

from itertools import count
from threading import Barrier, Event, get_ident

import joblib
import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_info, threadpool_limits

from mlclf import SVM, LogisticRegression, OneVsRest, Perceptron
from mlclf.numerics import threads
from mlclf.numerics.threads import map_on_threads, own_threads


def blas_threads():
    return [
        lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"
    ]


@pytest.mark.parametrize("limit", [1, 2])
def test_nested_maps_keep_their_order(limit):
    def row(i):
        return map_on_threads(lambda j: (i, j), range(3), True)

    with threadpool_limits(limit), own_threads():
        rows = map_on_threads(row, range(5), True)
    assert rows == [[(i, j) for j in range(3)] for i in range(5)]


def test_threads_share_the_callers_error_state():
    with threadpool_limits(2), np.errstate(over="ignore"):
        assert map_on_threads(np.exp, [0.0, 1e4], True) == [1, np.inf]


def test_an_error_reaches_the_caller_and_blas_gets_its_threads_back():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(ZeroDivisionError):
            map_on_threads(lambda i: 1 / i, range(4), True)
        assert blas_threads() == before
        assert map_on_threads(abs, [-1, -2], True) == [1, 2]


@pytest.mark.parametrize("moment", [1, 2], ids=["taking", "giving back"])
def test_an_interrupt_in_passing_the_threads_loses_none(moment, monkeypatch):
    real, calls = threads._limit_blas, count(1)

    def limit(*counts):
        if next(calls) == moment:
            raise KeyboardInterrupt
        real(*counts)

    monkeypatch.setattr(threads, "_limit_blas", limit)
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(KeyboardInterrupt), own_threads():
            pass
        assert blas_threads() == before
        assert not threads._cores.locked()


@pytest.mark.parametrize("model", [LogisticRegression, Perceptron, SVM])
def test_an_interrupt_ends_the_other_jobs_of_a_reduction(model):
    both_begun, caller_gone, ended = Barrier(2), Event(), Event()
    stopped = []

    class Interrupted(model):
        def fit(self, X, y):
            if y[-1] == 1:
                return self
            both_begun.wait(60)
            if y[0] == 1:
                raise KeyboardInterrupt
            caller_gone.wait(60)
            try:
                return super().fit(X, y)
            except KeyboardInterrupt:
                stopped.append(True)
                raise
            finally:
                ended.set()

    with pytest.raises(KeyboardInterrupt):
        OneVsRest(Interrupted(), n_jobs=2).fit(np.eye(3), [0, 1, 2])
    caller_gone.set()
    assert ended.wait(60)
    assert stopped


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky"])
def test_a_finished_reduction_interrupts_no_later_fit(backend):
    X, y = np.eye(3), [0, 1, 2]
    with joblib.parallel_config(backend=backend):
        for _ in range(2):
            assert OneVsRest(Perceptron(), n_jobs=2).fit(X, y).score(X, y) == 1
    assert Perceptron().fit(X, y).converged_


def test_the_cores_are_used_where_blas_cannot_be_seen(monkeypatch):
    unseen = ThreadpoolController().select(user_api="none")  # as on Apple silicon
    monkeypatch.setattr(threads, "_blas", lambda: unseen)
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    assert sorted(map_on_threads(Barrier(3).wait, [60] * 3, True)) == [0, 1, 2]
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "1")
    assert map_on_threads(lambda _: get_ident(), range(3), True) == [get_ident()] * 3

"""Each speed trick saves the work that it is there to save. Nothing here is timed."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlclf import SVM, BagOfWords, datasets
from mlclf.svm import newton, pairs, proof, smo
from mlclf.svm.fast import (
    cache,
    gram,
    linear_systems,
    small_pairs,
    sweeps,
    working_sets,
)
from mlclf.svm.fast.argmax import POSITION, tagged
from mlclf.svm.kernels import RBF, Precomputed
from tests.memory import peak
from tests.svm.reference import blobs, table

pytestmark = pytest.mark.large


@pytest.fixture
def work(monkeypatch):
    counts = Counter()

    def count(module, name, key, amount=lambda result: 1):
        function = getattr(module, name)

        def counted(*arguments, **named):
            result = function(*arguments, **named)
            counts[key] += amount(result)
            return result

        monkeypatch.setattr(module, name, counted)

    count(gram, "product", "kernel values", np.size)
    count(smo, "take_steps", "steps", int)
    count(small_pairs, "take_steps", "steps", int)
    count(working_sets, "working_set", "sets")
    count(sweeps, "_sweeps", "visits", lambda result: result[1])
    count(newton, "newton_step", "newton")
    count(pairs, "solve_dual", "general fits")
    count(proof, "_prove_widely", "wide proofs")
    for name in ("features", "examples", "iteration"):
        count(linear_systems, f"step_by_{name}", name)
    return counts


def sentences(step):
    data = datasets.load_film_sentences()
    return BagOfWords().fit_transform(data.texts[::step]), data.y[::step]


def test_working_sets_make_few_rows_and_the_cache_makes_each_once(work):
    model = SVM(10, "rbf").fit(*blobs(3000, 6, apart=2))
    assert work["kernel values"] < 1.6 * 3000 * len(model.support_) < 3000**2 / 3
    assert work["sets"] < 40
    assert work["steps"] < 22 * len(model.support_)
    assert work["newton"] == work["wide proofs"] == 0


def test_cached_rows_are_summed_where_they_lie(work):
    rows, a = cache.RowCache.of(blobs(1000, 3)[0], RBF(0.2), 10**6), np.ones(1000)
    fresh = rows.scores(a)
    assert_allclose(rows.scores(a), fresh)
    assert work["kernel values"] == 1000**2
    assert peak(lambda: rows.scores(a)) < 8 * 1000**2 / 20


def test_shrinking_spares_a_cache_that_is_too_small(work, monkeypatch):
    model, data = SVM(100, "rbf", cache_size=4), blobs(4000, 6, apart=1.5)
    model.fit(*data)
    shrunk = work.pop("kernel values")
    monkeypatch.setattr(working_sets, "CACHES_TO_SHRINK", np.inf)
    model.fit(*data)
    assert shrunk < 0.7 * work["kernel values"]


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_small_pairs_share_their_kernel_values(work, kernel):
    X, y = blobs(1200, 20)[0], np.arange(1200) % 20
    SVM(kernel=kernel).fit(X + 4 * np.eye(20)[y], y)
    assert work["kernel values"] == 1200 * (1200 + 60) // 2
    assert work["general fits"] == 0


@pytest.mark.parametrize("n", [300, 1500])
def test_a_warm_start_along_C_on_a_given_matrix(work, n):
    X, y = blobs(n, 4)[0], np.arange(n) % 3
    X += 2 * np.eye(4)[y]
    G, kernel = RBF(0.2).values(X, X), Precomputed(known_valid=True)
    start = pairs.solve_pairs(G, y, np.full(n, 10.0), kernel).dual_coef
    work.clear()
    cold = pairs.solve_pairs(G, y, np.full(n, 10.2), kernel)
    from_zero = work.pop("steps")
    warm = pairs.solve_pairs(G, y, np.full(n, 10.2), kernel, 1.02 * start)
    assert work["steps"] < 0.7 * from_zero
    assert work["kernel values"] == 0
    assert warm.gap <= 1e-4
    assert_allclose(warm.intercept, cold.intercept, atol=5e-3)


def test_sweeps_shrink_and_gather_momentum(work):
    X, y = sentences(2)
    SVM(fit_intercept=False).fit(X, y)
    assert work["visits"] < 105 * len(y)  # 118 with no shrinking, 139 with no momentum
    assert work["newton"] == 0


def test_sweeps_do_not_feel_what_all_rows_share(work):
    X, y = blobs(600, 900)
    SVM(0.01).fit(sparse.csr_array(np.maximum(X + 1, 0)), y)
    assert work["visits"] < 60 * len(y)  # 182 with no centring
    assert work["newton"] == 0


@pytest.mark.parametrize("rows", [200, 569])
def test_cheap_steps_that_crawl_are_soon_left_for_newton_s(work, rows):
    SVM(100).fit(*table("breast_cancer", rows))
    assert work["steps"] + work["visits"] < 150 * rows
    assert 0 < work["newton"] == work["features"] < 80


def test_a_newton_system_is_solved_in_its_smaller_form(work):
    X, y = blobs(60, 500)
    SVM(tol=1e-13).fit(X * np.geomspace(1, 1e3, 500), y)
    SVM(np.inf).fit(np.cumsum(np.cumsum(X, axis=1), axis=1), y)
    assert work["examples"] > work["features"] + work["iteration"] == 0


def test_a_large_sparse_one_needs_no_matrix(work):
    X, y = sentences(3)
    SVM().fit(sparse.hstack([X, 100 * blobs(len(y), 1)[0]]), y)
    assert work["examples"] + work["features"] < work["iteration"] / 4 < 20


def test_tags_sort_as_their_values_do():
    values = [-np.inf, -3.5, -1e-300, 0.0, 1e-300, 2.0, 2.000001, np.inf]
    tags = [tagged(value, POSITION - t) for t, value in enumerate(values)]
    assert tags == sorted(tags)
    assert [POSITION - (tag & POSITION) for tag in tags] == list(range(len(values)))

"""Each trick does less work than the plain way, and gives the same answer."""

from contextlib import nullcontext
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import mlclf
from mlclf.bayes import categorical, covariance, discriminant, generative
from mlclf.bayes.fast import diagonal, distances, indicators, moments, sums
from tests.memory import peak

rng = np.random.default_rng(0)
y = np.arange(60) % 3
PUBLISHED = [
    "coef_",
    "intercept_",
    "feature_log_prob_",
    "means_",
    "var_",
    "covariance_",
]


@pytest.fixture
def spy(monkeypatch):
    def watch(module, name):
        monkeypatch.setattr(module, name, Mock(wraps=getattr(module, name)))
        return getattr(module, name)

    return watch


@pytest.mark.parametrize("K", [3, sums.MANY_CLASSES + 1])
def test_a_dense_table_is_read_once_in_blocks(K):
    X, labels, sizes = rng.random((3000, 100)), np.arange(3000) % K, []

    def read(block):
        sizes.append(block.size)
        return block

    N = sums.Reading(X, read).class_sums(labels, np.ones(3000), K)
    assert_allclose(N, np.eye(K)[labels].T @ X)
    assert_allclose(sums.Reading(X, read) @ N.T, X @ N.T)
    assert sum(sizes) == 2 * X.size
    assert sums.BLOCK / 2 < max(sizes) <= sums.BLOCK


def test_only_many_sparse_entries_go_to_the_compiled_loop(spy):
    X = sparse.csr_array(np.ones((60, 70)))
    model, loop = mlclf.MultinomialNB().fit(X, y), spy(sums, "_multiply_rows")
    model.predict(X[:1])
    assert loop.call_count == 0
    model.predict(X)
    assert loop.call_count == 1


@pytest.mark.parametrize("value", [0.0, -0.0, 5e-324, 1e308, -1e-9, np.inf, np.nan])
def test_counts_are_finite_and_not_negative(value):
    refused = pytest.raises(ValueError, match="row 0, column 1")
    with nullcontext() if 0 <= value < np.inf else refused:
        mlclf.MultinomialNB().fit([[1.0, value], [1, 0]], [0, 1])


def test_small_whole_numbers_need_no_look_up(spy):
    look_up, X = spy(indicators, "_by_look_up"), rng.integers(-3, 3, (60, 2))
    mlclf.CategoricalNB().fit(X, y).predict(X * 1.0)
    assert look_up.call_count == 0
    mlclf.CategoricalNB().fit(X * 1000, y)
    assert look_up.call_count == 1


def test_moments_take_one_call_for_all_classes_unless_threads_repay_a_join(
    spy, monkeypatch
):
    monkeypatch.setattr(moments, "TASK", 1)
    loop = spy(moments, "_dense_moments")
    for n, calls in (60, 1), (2 * 3 * moments.ROWS_A_CLASS, 2):
        loop.reset_mock()
        moments.class_moments(rng.random((n, 1)), np.arange(n) % 3, np.ones(n), 3)
        assert loop.call_count == calls


@pytest.mark.large
def test_gaussian_sums_copy_neither_a_class_nor_the_differences():
    X, labels = rng.normal(size=(3000, 100)), np.arange(3000) % 2
    model = mlclf.GaussianNB().fit(X, labels)
    model.predict(X)  # compile outside the measurement
    assert peak(lambda: model.fit(X, labels)) < X.nbytes / 4
    assert peak(lambda: model.predict(X)) < X.nbytes / 4


@pytest.mark.large
def test_sparse_counts_need_no_matrix_of_the_classes():
    X, labels = sparse.csr_array(np.ones((5000, 2))), np.arange(5000) % 200
    model = mlclf.MultinomialNB().fit(X, labels)
    assert peak(lambda: model.fit(X, labels)) < 8 * 5000 * 200 / 10


@pytest.mark.large
@pytest.mark.parametrize(
    "name", ["GaussianNB", "MultinomialNB", "QuadraticDiscriminant"]
)
def test_blocks_hold_no_second_table_of_rows_by_classes(name):
    X, labels = rng.random((100_000, 16)), np.arange(100_000) % 30
    model, table = getattr(mlclf, name)().fit(X, labels), 8 * 100_000 * 30
    model.predict(X[:1000])
    assert peak(lambda: model.fit(X, labels)) < 0.6 * table
    assert peak(lambda: model.predict_joint_log_proba(X)) < 1.5 * table


def test_a_few_categories_are_summed_with_no_matrix(spy):
    X = rng.integers(0, 3, (3000, 2))
    model, forms = mlclf.CategoricalNB().fit(X[:60], y), spy(categorical, "LinearForm")
    alone = model.predict_proba(X[:1])
    assert forms.call_count == 0
    assert_allclose(model.predict_proba(X)[:1], alone)
    assert forms.call_count == 1


def test_a_sparse_row_sums_only_the_far_means_in_full():
    mu, sigma = np.array([[0.5, 99, 101, -1e6]]), np.ones((1, 4))
    _, (_, far_columns, *_) = diagonal.DiagonalDistances(mu, sigma)._near_and_far
    assert far_columns.tolist() == [2, 3]


@pytest.mark.parametrize(("d", "calls"), [(3, 1), (distances.FEW_FEATURES + 1, 0)])
def test_few_features_are_whitened_by_the_loop(spy, d, calls):
    X, loop = rng.normal(size=(60, d)), spy(distances, "_few_features")
    mlclf.QuadraticDiscriminant(0.5).fit(X, y).predict(X[:2])
    assert loop.call_count == calls


def test_panels_skip_most_of_a_triangle_s_zeros(spy):
    d = 4 * covariance.PANEL
    whiten, products = covariance.Whitening(np.eye(d), np.ones(d)), spy(np, "matmul")
    assert_array_equal(whiten(np.ones((1, d)), np.zeros(d)), 1)
    assert sum(call.args[0].size for call in products.call_args_list) == d * d * 10 / 16


def test_a_shared_covariance_needs_no_distances_unless_the_means_are_far_apart(spy):
    X, measured = rng.normal(size=(60, 2)), spy(discriminant, "cdist")
    for gap, calls in (1, 0), (1e6, 1):
        mlclf.LinearDiscriminant().fit(X + gap * y[:, None], y).predict(X)
        assert measured.call_count == calls


@pytest.mark.parametrize(
    "make",
    [
        *(mlclf.MultinomialNB, mlclf.BernoulliNB, mlclf.GaussianNB),
        lambda: mlclf.BernoulliNB(alpha=0),
        lambda: mlclf.LinearDiscriminant(0.5),
        lambda: mlclf.QuadraticDiscriminant(0.5),
    ],
)
@pytest.mark.parametrize("last", [sparse.csr_array, np.asarray])
def test_one_column_stands_in_for_all_the_empty_ones(monkeypatch, make, last):
    X = rng.poisson(0.1, (70, 200)) * (np.arange(200) % 9 == 0)
    X[20:40, 50], X[45, 1], X[65, [3, 4]] = 2, 1, 1  # words that come late, or never
    plain = make().fit(X[:60], y)
    monkeypatch.setattr(generative, "WIDE", 0)
    model = make().fit(sparse.csr_array(X[:60]), y)
    assert_array_equal(model._used, np.flatnonzero(X[:60].any(axis=0)))
    models = [model]
    if hasattr(model, "partial_fit"):
        models.append(stream := make())
        for i, form in (0, sparse.csr_array), (20, sparse.csr_array), (40, last):
            stream.partial_fit(form(X[i : i + 20]), y[i : i + 20])
    for model in models:
        found = model.predict_joint_log_proba(last(X))
        assert_allclose(found, plain.predict_joint_log_proba(X))
        assert_allclose(model.predict_proba(last(X[:60])), plain.predict_proba(X[:60]))
        for name in PUBLISHED:
            if hasattr(plain, name):
                assert_allclose(getattr(model, name), getattr(plain, name), atol=1e-12)

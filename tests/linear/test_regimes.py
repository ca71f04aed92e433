"""Larger problems, which take the solver's other routes, are certified too."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from threadpoolctl import threadpool_limits

from mlclf import LogisticRegression, SoftmaxRegression, datasets
from mlclf.linear.fast import products
from mlclf.numerics.gram import weighted_gram
from tests.linear.reference import assert_certified, blobs, dense, model_for

containers = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])


def words(seed, n, d, K):
    """Counts that follow Zipf's law, in documents of very different lengths."""
    scores, y, rng = blobs(seed, n, d, K, spread=0.3)
    rates = np.exp(scores / 2 + rng.normal(size=(n, 1))) * 3 / np.arange(1, d + 1)
    return sparse.csr_array(rng.poisson(rates).astype(float)), y


@pytest.mark.parametrize("C", [1e-4, 1, 1e6])
def test_raw_word_counts(C):
    reviews = datasets.load_film_reviews()
    X = CountVectorizer(max_features=150).fit_transform(reviews.texts[::16])
    assert_certified(LogisticRegression(C), X, reviews.y[::16])


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("n", "d", "K"), [(150, 300, 2), (1500, 120, 2), (200, 80, 3)])
def test_common_and_rare_words(n, d, K, fit_intercept):
    X, y = words(0, n, d, K)
    assert_certified(model_for(y, 10, fit_intercept=fit_intercept), X, y)


@containers
@pytest.mark.parametrize("tol", [1e-3, 1e-10])
def test_many_classes_of_raw_correlated_features(container, tol):
    digits = datasets.load_digits()
    X, y = container(digits.X[::4, 16:32]), digits.y[::4]
    assert_certified(SoftmaxRegression(tol=tol), X, y)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("K", [2, 3])
def test_far_more_features_than_rows_in_wild_units(K, fit_intercept):
    X, y, rng = blobs(0, 24, 50, K, spread=0.1)
    X *= 10 ** rng.uniform(-3, 3, 50)
    model = model_for(y, 1, fit_intercept=fit_intercept)
    assert_certified(model, X, y)


@containers
@pytest.mark.parametrize("rare", [False, True])
def test_plentiful_rows(container, rare):
    X, y, _ = blobs(0, 10_000, 2, 2)
    if rare:  # the sample that gives a head start misses this class
        y[1] = 2
    assert_certified(model_for(y, 1), container(X), y)


@pytest.mark.parametrize("name", ["reviews", "sentences"])
def test_the_bundled_texts_fit_as_raw_counts(name):
    films = getattr(datasets, f"load_film_{name}")()
    X = CountVectorizer().fit_transform(films.texts)
    model = LogisticRegression().fit(X, films.y)
    assert model.duality_gap_ <= 1e-6

    # Too large for the general solver, so compute the gap from its definition. The
    # dual variables are the probabilities of error, with the two classes' balanced.
    y, w = 2 * (films.y == model.classes_[1]) - 1, model.coef_[0]
    losses = np.logaddexp(0, -y * (X @ w + model.intercept_[0]))
    q = -np.expm1(-losses)
    q[y > 0] *= q[y < 0].sum() / q[y > 0].sum()
    entropy = -(q * np.log(q) + (1 - q) * np.log1p(-q)).sum()
    dual = entropy - ((X.T @ (q * y)) ** 2).sum() / 2
    assert dual <= w @ w / 2 + losses.sum() <= dual * (1 + 1e-4)


@pytest.mark.parametrize("form", [dense, sparse.csc_array])
@pytest.mark.parametrize("rows", [1, 3, 4, 7])
def test_the_quick_products_are_the_plain_ones(rows, form):
    X, _ = words(0, 900, 40, 2)
    beta = np.random.default_rng(0).normal(size=(rows, 40))
    data = products.Products(form(X), rows).double
    assert isinstance(data, np.ndarray) == (form is dense and rows in (1, 4))
    Z = beta @ data.T
    assert_allclose(Z, beta @ dense(X).T, atol=1e-10)
    assert_allclose(Z @ data, Z @ dense(X), atol=1e-8)


@pytest.mark.parametrize(("n", "d", "K"), [(150, 300, 2), (1500, 120, 2), (200, 80, 3)])
def test_a_fit_is_the_same_on_one_thread_or_two(n, d, K):
    X, y = words(0, n, d, K)
    one, two = model_for(y, 10), model_for(y, 10)
    with threadpool_limits(1):
        assert_certified(one, X, y)
    with threadpool_limits(2):
        assert_array_equal(two.fit(X, y).coef_, one.coef_)


@containers
@pytest.mark.parametrize("d", [20, 60])
@pytest.mark.parametrize("density", [0.02, 0.5])
def test_a_hessian_summed_in_pieces(container, density, d):
    rng = np.random.default_rng(0)
    X = container(rng.random((9001, d)) * (rng.random((9001, d)) < density))
    c = rng.random(9001)
    assert_allclose(weighted_gram(X, c), (dense(X).T * c) @ dense(X), atol=1e-10)


@containers
@pytest.mark.parametrize(("n", "d", "K"), [(4000, 300, 2), (12_000, 60, 5)])
def test_memory_is_three_times_the_input_and_a_few_tables_of_scores(n, d, K, container):
    X, y, rng = blobs(0, n, d, K, spread=0.3)
    X = container(X * (rng.random(X.shape) < 0.3))
    tracemalloc.start()
    model_for(y, 1).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * X.size * (12 if sparse.issparse(X) else 8) + 10 * 8 * n * K


@pytest.mark.parametrize("model", [LogisticRegression, SoftmaxRegression])
@pytest.mark.parametrize("weight", [1e6, 1e8, 1e10, 1e12])
def test_two_heavy_rows_do_not_hide_the_rest(model, weight):
    """One row under both labels pins its score to 0, as if it were the origin."""
    y = np.arange(2000) % 2
    X = np.random.default_rng(0).normal(size=(2000, 5)) + np.outer(y, [3, 0, 0, 0, 0])
    pinned = model(fit_intercept=False, tol=1e-10).fit(X - X[0], y)
    s = np.append(np.ones(2000), [weight, weight])
    fit = model().fit(np.vstack([X, X[0], X[0]]), np.append(y, [0, 1]), s)
    assert_allclose(fit.coef_, pinned.coef_, atol=0.01)

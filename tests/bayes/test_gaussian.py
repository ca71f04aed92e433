"""Gaussian naive Bayes, and linear and quadratic discriminants."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special, stats

from mlclf import GaussianNB, LinearDiscriminant, QuadraticDiscriminant
from mlclf.bayes import covariance
from mlclf.bayes.fast import distances, moments
from mlclf.numerics import blocks

DISCRIMINANTS = [LinearDiscriminant, QuadraticDiscriminant]
MODELS = [
    GaussianNB,
    partial(GaussianNB, shared_variance=True),
    *DISCRIMINANTS,
    *(partial(Model, shrinkage=0.3) for Model in DISCRIMINANTS),
]
all_models = pytest.mark.parametrize("Model", MODELS)
discriminants = pytest.mark.parametrize("Model", DISCRIMINANTS)
both_forms = pytest.mark.parametrize("form", [np.array, sparse.csr_array])
few_examples = settings(derandomize=True, deadline=None, max_examples=10)


def sample(seed=0, n=60):
    """Correlated features with many zeros, in eighths so that a shift is exact."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 3
    X = rng.normal(size=(n, 4)) @ (np.eye(4) + 0.3) * (1 + y[:, None] / 2) + y[:, None]
    X[:, :3] *= rng.random((n, 3)) < 0.6
    return np.round(X * 8) / 8, y, rng.uniform(0.2, 3, n)


@all_models
@both_forms
@few_examples
@given(seed=st.integers(0, 10**6))
def test_densities_are_those_of_scipy(Model, form, seed):
    X, y, s = sample(seed)
    model = Model().fit(form(X), y, s)
    prior = np.bincount(y, s) / s.sum()
    mu = [np.average(X[y == k], axis=0, weights=s[y == k]) for k in range(3)]
    Sigma = np.array(
        [np.cov(X[y == k].T, aweights=s[y == k], ddof=0) for k in range(3)]
    )
    pooled = np.tensordot(prior, Sigma, 1)
    if isinstance(model, LinearDiscriminant) or getattr(model, "shared_variance", 0):
        Sigma[:] = pooled
    if isinstance(model, GaussianNB):
        Sigma *= np.eye(4)
        assert_allclose(model.var_, Sigma.diagonal(axis1=1, axis2=2))
    else:
        Sigma += model.shrinkage * (pooled * np.eye(4) - Sigma)
        assert_allclose(np.broadcast_to(model.covariance_, Sigma.shape), Sigma)
    assert_allclose(model.means_, mu, atol=1e-14)

    query = sample(seed + 1)[0]
    densities = map(stats.multivariate_normal, mu, Sigma)
    joint = np.log(prior) + np.transpose([p.logpdf(query) for p in densities])
    assert_allclose(model.predict_joint_log_proba(form(query)), joint)
    assert_allclose(model.predict_proba(form(query)), special.softmax(joint, axis=1))


@all_models
@both_forms
@pytest.mark.parametrize(
    ("shift", "unit", "atol"),
    [
        ([1e9, 0, -1e9, 1e5], 1, 1e-6),
        (0, [1e-9, 1, -1e9, 3], 1e-12),
        (0, [1e-250, 1e250, 1e160, 1e-170], 1e-12),
    ],
)
def test_offsets_and_units_change_nothing(Model, form, shift, unit, atol):
    X, y, s = sample()
    moved = form(X * unit + shift)
    expected = Model().fit(X, y, s).predict_proba(X)
    assert_allclose(Model().fit(moved, y, s).predict_proba(moved), expected, atol=atol)


@all_models
@both_forms
def test_a_constant_feature_says_nothing(Model, form):
    model = Model().fit(form([[7], [7], [7]]), [0, 1, 1])
    assert_allclose(model.predict_proba(form([[7], [0], [1e9]])), [[1 / 3, 2 / 3]] * 3)

    X, y, s = sample()
    model = Model().fit(form(np.insert(X, [0, 2], [0.1, 0], axis=1)), y, s)
    query = form(np.insert(X, [0, 2], [5, -5], axis=1))
    assert_allclose(model.predict_proba(query), Model().fit(X, y, s).predict_proba(X))


@all_models
@both_forms
def test_a_wild_row_of_weight_zero_is_not_there(Model, form):
    X, y, s = sample()
    model = Model().fit(form(np.r_[[[1e300] * 4], X]), np.r_[0, y], np.r_[0, s])
    assert_allclose(model.predict_proba(X), Model().fit(X, y, s).predict_proba(X))


@all_models
@both_forms
def test_a_distant_class_does_not_blur_the_near_ones(Model, form):
    X, y, _ = sample()
    X[y == 2] += 1e4
    model = Model().fit(form(X), y)
    expected = special.softmax(model.predict_joint_log_proba(X), axis=1)
    assert_allclose(model.predict_proba(form(X)), expected, atol=1e-9)


@both_forms
def test_the_variance_floor_is_relative_to_each_feature(form):
    X = np.array([[0, 0], [0, 2e-9], [1e9, 4e-9], [1e9, 8e-9]])
    model = GaussianNB().fit(form(X), [0, 0, 1, 1])
    assert_allclose(model.var_, [[0.25e9, 1e-18], [0.25e9, 4e-18]])
    assert_allclose(
        model.predict_joint_log_proba(form(X)), model.predict_joint_log_proba(X), 1e-13
    )


@all_models
def test_a_row_beyond_float64_is_an_error_and_never_nan(Model):
    X, y, _ = sample()
    model = Model().fit(X * 1e-200, y)
    query = [[1e200, -1e200, 1e200, 0]]
    assert_array_equal(model.predict_joint_log_proba(query), [[-np.inf] * 3])
    with pytest.raises(ValueError, match="row 0 of X impossible"):
        model.predict_proba(query)


@all_models
def test_values_whose_differences_overflow_are_refused(Model):
    with pytest.raises(ValueError, match="column 0 has values too large"):
        Model().fit([[1.7e308], [-1.7e308], [0], [1]], [0, 0, 1, 1])


@pytest.mark.parametrize("K", [2, 3])
def test_linear_discriminant_scores_are_linear(K):
    X, y, _ = sample()
    model = LinearDiscriminant().fit(X + 5, y % K)
    linear = X @ model.coef_.T + model.intercept_
    assert_allclose(linear.squeeze(), model.decision_function(X))
    w = np.linalg.solve(model.covariance_, model.means_[1] - model.means_[0])
    assert_allclose(model.coef_[0] if K == 2 else model.coef_[1] - model.coef_[0], w)


def test_full_shrinkage_is_naive_bayes():
    X, y, _ = sample()
    assert_allclose(
        LinearDiscriminant(shrinkage=1).fit(X, y).predict_proba(X),
        GaussianNB(shared_variance=True).fit(X, y).predict_proba(X),
    )


@discriminants
@both_forms
def test_a_perfect_feature_is_named_and_shrinkage_uses_it(Model, form):
    X = form([[0, 1], [0, 2], [0, 3], [1, 1.5], [1, 2.5], [1, 3.5]])
    y = [0, 0, 0, 1, 1, 1]
    with pytest.raises(ValueError, match=r"singular.*column 0 is constant.*shrinkage"):
        Model().fit(X, y)
    assert_array_equal(Model(shrinkage=0.01).fit(X, y).predict(X), y)


@discriminants
@both_forms
@few_examples
@given(seed=st.integers(0, 10**6), shift=st.sampled_from([0, 1e8]))
def test_the_test_for_singularity_does_not_depend_on_units(Model, form, seed, shift):
    X, y, s = sample(seed)
    rng = np.random.default_rng(seed)
    unit, combination = 10 ** rng.uniform(-12, 12, 5), X @ rng.uniform(0.5, 2, 4)
    exact = (np.c_[X, combination] + shift) * unit
    with pytest.raises(ValueError, match="column 4 is a linear combination"):
        Model().fit(form(exact), y, s)
    near = (np.c_[X, combination + rng.normal(size=60) * 1e-3 + y / 10] + shift) * unit
    assert Model().fit(form(near), y, s).score(near, y) == 1


def test_the_error_names_the_class_and_the_column():
    X, y, _ = sample()
    X[y == 1, 3] = 0.001
    frame = pd.DataFrame(X, columns=["a", "b", "c", "mass"])
    with pytest.raises(ValueError, match="within class 'q', column 'mass' is constant"):
        QuadraticDiscriminant().fit(frame, np.array(list("pqr"))[y])
    with pytest.raises(ValueError, match="within class 1, column 3 is constant"):
        QuadraticDiscriminant().fit(sparse.csr_array(X), y)


@discriminants
@few_examples
@given(seed=st.integers(0, 10**6))
def test_too_few_rows(Model, seed):
    X, y = np.random.default_rng(seed).normal(size=(12, 11)), np.arange(12) % 2
    with pytest.raises(ValueError, match="too few rows"):
        Model().fit(X, y)
    assert np.isfinite(Model(shrinkage=0.1).fit(X, y).predict_log_proba(X)).all()


@discriminants
def test_too_many_features_are_refused(Model):
    with pytest.raises(ValueError, match=r"20,000 features.*GaussianNB"):
        Model().fit(np.arange(4.0)[:, None] * np.ones(20_000), [0, 0, 1, 1])


@pytest.mark.large
@pytest.mark.parametrize("Model", [GaussianNB, *DISCRIMINANTS])
def test_sparse_input_is_not_made_dense(Model):
    n, d = 30_000, 200
    X = sparse.random_array((n, d), density=0.01, format="csr", random_state=0)
    y = np.arange(n) % 2
    expected = Model().fit(X.toarray(), y).predict_proba(X.toarray())
    Model().fit(X, y).predict(X[:1])
    tracemalloc.start()
    P = Model().fit(X, y).predict_proba(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < n * d * 8 / 4
    assert_allclose(P, expected, atol=1e-10)


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(shared_variance="yes"),
        GaussianNB(variance_floor=0),
        LinearDiscriminant(shrinkage="auto"),
        QuadraticDiscriminant(shrinkage=1.5),
    ],
)
def test_bad_parameters(model):
    with pytest.raises(ValueError, match="must be"):
        model.fit(*sample())


@pytest.mark.parametrize("Model", DISCRIMINANTS)
@both_forms
@pytest.mark.parametrize("weighted", [False, True])
def test_threads_and_panels_give_the_plain_densities(
    monkeypatch, Model, form, weighted
):
    monkeypatch.setattr(blocks, "TASK", 500)
    monkeypatch.setattr(covariance, "PANEL", 2)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(9001, 5)) @ rng.normal(size=(5, 5)) + [0, 0, 9, 0.5, 0]
    X *= rng.random(X.shape) < 0.8
    y, s = rng.integers(0, 2, len(X)), 3 + weighted * rng.random(len(X))
    model = Model().fit(form(X), y, s)

    shares = np.bincount(y, s) / s.sum()
    means = [np.average(X[y == k], 0, s[y == k]) for k in (0, 1)]
    Sigma = [np.cov(X[y == k].T, aweights=s[y == k], bias=True) for k in (0, 1)]
    if Model is LinearDiscriminant:
        Sigma = [np.average(Sigma, 0, shares)] * 2
    densities = [
        stats.multivariate_normal(means[k], Sigma[k]).logpdf(X) for k in (0, 1)
    ]
    expected = np.transpose(densities) + np.log(shares)
    assert_allclose(model.predict_joint_log_proba(form(X)), expected, rtol=1e-10)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@both_forms
def test_a_bad_value_is_found_even_in_a_feature_of_weight_zero(form, bad):
    X = np.array([[0, 7], [1, 7], [3, 7], [5, 7.0]])
    model = LinearDiscriminant().fit(X, [0, 0, 1, 1])
    X[2, 1] = bad
    with pytest.raises(ValueError, match="row 2, column 1"):
        model.predict(form(X))


def test_threads_keep_a_constant_exact_when_they_see_different_classes(monkeypatch):
    monkeypatch.setattr(blocks, "TASK", 500)
    monkeypatch.setattr(moments, "TASK", 500)
    y = np.arange(6000) // 2000
    X = np.column_stack([np.full(len(y), 0.1), np.arange(len(y)) + 1e9])
    model = GaussianNB().fit(X, y)
    assert_array_equal(model.means_[:, 0], 0.1)
    assert_allclose(model.var_, [[0, (2000**2 - 1) / 12]] * 3, rtol=1e-9)


@pytest.mark.parametrize("d", [1, 2, 3, 4, 7, 10])
def test_the_loop_for_few_features_equals_the_matrix_products(monkeypatch, d):
    rng = np.random.default_rng(d)
    X, y = rng.normal(size=(150, d)) @ rng.normal(size=(d, d)), np.arange(150) % 3
    looped = QuadraticDiscriminant().fit(X, y).predict_joint_log_proba(X)
    monkeypatch.setattr(distances, "FEW_FEATURES", 0)
    assert_allclose(
        looped, QuadraticDiscriminant().fit(X, y).predict_joint_log_proba(X)
    )

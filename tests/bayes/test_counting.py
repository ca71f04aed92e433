"""The multinomial and Bernoulli models."""

import sys
from fractions import Fraction as F

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special, stats

from mlclf import BagOfWords, BernoulliNB, MultinomialNB
from mlclf.bayes.fast import sums
from mlclf.numerics import blocks

both_models = pytest.mark.parametrize("Model", [MultinomialNB, BernoulliNB])
both_forms = pytest.mark.parametrize("form", [np.array, sparse.csr_array])


@pytest.mark.parametrize(
    ("Model", "china", "other", "decision"),
    [
        (
            MultinomialNB,
            F(3, 4) * F(3, 7) ** 3 * F(1, 14) ** 2,
            F(1, 4) * F(2, 9) ** 5,
            "China",
        ),
        (
            BernoulliNB,
            F(3, 4) * F(4, 5) * F(1, 5) ** 2 * F(3, 5) ** 3,
            F(1, 4) * F(2, 3) ** 6,
            "other",
        ),
    ],
)
def test_manning_raghavan_and_schuetze_13_1_and_13_2(Model, china, other, decision):
    documents = [
        "Chinese Beijing Chinese",
        "Chinese Chinese Shanghai",
        "Chinese Macao",
        "Tokyo Japan Chinese",
    ]
    bag = BagOfWords()
    model = Model().fit(bag.fit_transform(documents), ["China"] * 3 + ["other"])
    query = bag.transform(["Chinese Chinese Chinese Tokyo Japan"])
    joint = np.exp(model.predict_joint_log_proba(query))
    assert_allclose(joint, [[float(china), float(other)]], rtol=1e-14)
    assert model.predict(query) == [decision]


def test_denominators_do_not_depend_on_the_number_of_classes():
    X, y = [[2, 1, 0, 0], [1, 0, 0, 0], [0, 3, 0, 1], [0, 0, 1, 0]], [0, 0, 1, 2]
    theta = np.exp(MultinomialNB(alpha=2).fit(X, y).feature_log_prob_)
    assert_allclose(
        theta * [[12], [12], [9]], [[5, 3, 2, 2], [2, 5, 2, 3], [2, 2, 3, 2]]
    )
    psi = np.exp(BernoulliNB(alpha=2).fit(X, y).feature_log_prob_)
    assert_allclose(psi * [[6], [5], [5]], [[4, 3, 2, 2], [2, 3, 2, 3], [2, 2, 3, 2]])


@both_forms
@settings(derandomize=True, deadline=None, max_examples=30)
@given(seed=st.integers(0, 10**6), alpha=st.sampled_from([0, 0.3, 1]))
def test_joint_probabilities_are_those_of_scipy(form, seed, alpha):
    rng = np.random.default_rng(seed)
    X, query = rng.poisson(0.8, (9, 4)), rng.poisson(0.8, (12, 4))
    X[:, 0] += 1
    y, s = np.arange(9) % 3, rng.uniform(0.1, 3, 9)
    multinomial = MultinomialNB(alpha).fit(form(X), y, s)
    bernoulli = BernoulliNB(alpha).fit(form(X), y, s)
    for k in range(3):
        rows, w = X[y == k], s[y == k]
        log_prior = np.log(w.sum() / s.sum())
        theta = (w @ rows + alpha) / ((w @ rows).sum() + 4 * alpha)
        assert_allclose(
            multinomial.predict_joint_log_proba(form(query))[:, k],
            log_prior + special.xlogy(query, theta).sum(axis=1),
        )
        has, lacks = w @ (rows > 0) + alpha, w @ (rows == 0) + alpha
        assert_allclose(
            bernoulli.predict_joint_log_proba(form(query))[:, k],
            log_prior + stats.bernoulli.logpmf(query > 0, has / (has + lacks)).sum(1),
        )


@both_forms
def test_without_smoothing_zero_log_zero_is_zero(form):
    model = MultinomialNB(alpha=0).fit(form([[2, 0], [1, 1]]), [0, 1])
    assert_allclose(
        model.predict_proba(form([[1, 0], [1, 1]])), [[2 / 3, 1 / 3], [0, 1]]
    )
    model = BernoulliNB(alpha=0).fit(form([[1, 0], [1, 1]]), [0, 1])
    assert_array_equal(model.predict_proba(form([[1, 1], [1, 0]])), [[0, 1], [1, 0]])
    assert_array_equal(model.predict_log_proba(form([[1, 1]])), [[-np.inf, 0]])
    assert_array_equal(model.decision_function(form([[1, 1]])), [np.inf])
    with pytest.raises(AttributeError, match="not finite"):
        _ = model.coef_


@both_models
def test_a_stored_zero_is_absent(Model):
    model = Model(alpha=0).fit([[2, 0], [1, 1]], [0, 1])
    stored = sparse.csr_array(([1.0, 0.0], [0, 1], [0, 2]))
    assert_array_equal(model.predict_proba(stored), model.predict_proba([[1, 0]]))


@both_models
def test_a_row_that_every_class_finds_impossible(Model):
    model = Model(alpha=0).fit([[1, 0], [0, 1]], [0, 1])
    assert_array_equal(model.predict_joint_log_proba([[1, 1]]), [[-np.inf] * 2])
    for method in model.predict, model.predict_proba, model.decision_function:
        with pytest.raises(ValueError, match=r"row 1 of X impossible.*alpha above 0"):
            method([[1, 0], [1, 1]])


@both_models
@pytest.mark.parametrize("K", [2, 3])
def test_scores_are_linear(Model, K):
    X = np.random.default_rng(0).integers(0, 2, (20, 5))
    model = Model().fit(X, np.arange(20) % K)
    linear = X @ model.coef_.T + model.intercept_
    assert_allclose(linear.squeeze(), model.decision_function(X), atol=1e-13)


def test_a_long_document_does_not_underflow():
    model = MultinomialNB().fit([[2, 0], [0, 2]], [0, 1])
    assert_allclose(model.predict_proba([[10**6 + 1, 10**6]]), [[0.75, 0.25]])


def test_bernoulli_takes_only_positive_values_as_present():
    model = BernoulliNB().fit([[-3, 0.01], [7, 0]], [0, 1])
    assert_array_equal(model.feature_count_, [[0, 1], [1, 0]])


@both_models
@both_forms
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.float32])
def test_narrow_types_do_not_overflow(Model, form, dtype):
    X = np.ones((600, 2), dtype=dtype)
    model = Model().fit(form(X), np.arange(600) % 2)
    assert_array_equal(model.feature_count_, np.full((2, 2), 300))


@both_forms
@pytest.mark.parametrize(
    ("value", "message"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "inf")]
)
def test_values_that_are_not_counts_are_located(form, value, message):
    good, y = np.ones((3, 2)), [0, 1, 1]
    bad = good.copy()
    bad[2, 1] = value
    with pytest.raises(ValueError, match=f"{message}.*row 2, column 1"):
        MultinomialNB().fit(form(bad), y)
    with pytest.raises(ValueError, match=f"{message}.*row 2, column 1"):
        MultinomialNB().fit(good, y).predict(form(bad))


def test_blocks_and_threads_give_the_plain_products(monkeypatch):
    monkeypatch.setattr(sums, "BLOCK", 100)
    monkeypatch.setattr(blocks, "TASK", 400)
    rng = np.random.default_rng(0)
    X, y, s = rng.random((1001, 3)), rng.integers(0, 4, 1001), rng.random(1001)
    model = MultinomialNB().fit(X, y, s)
    assert_allclose(model.feature_count_, (np.eye(4)[y].T * s) @ X)
    joint = X @ model.feature_log_prob_.T + model.class_log_prior_
    assert_allclose(model.predict_joint_log_proba(X), joint)
    X[900, 1] = -1
    with pytest.raises(ValueError, match="row 900, column 1"):
        model.predict(X)


@pytest.mark.parametrize("K", [2, 3, sums.FEW_CLASSES, sums.FEW_CLASSES + 1])
def test_sparse_products_for_few_and_many_classes(monkeypatch, K):
    monkeypatch.setattr(blocks, "TASK", 200)
    monkeypatch.setattr(sums, "TASK", 200)
    monkeypatch.setattr(sums, "FEW_ENTRIES", 0)
    monkeypatch.setitem(sys.modules, "numba", numba)
    rng = np.random.default_rng(K)
    X, W = rng.poisson(0.3, (131, 7)), rng.normal(size=(7, K))
    assert_allclose(sums.Reading(sparse.csr_array(X)) @ W, X @ W)

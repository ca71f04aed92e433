"""L1 and elastic-net fits against a general solver, and a penalty of the user's own."""

import pickle
from functools import partial

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from mlclf import (
    LogisticRegression,
    SoftmaxRegression,
    Tuned,
    coefficient_path,
    datasets,
)
from mlclf.linear.fast import coordinates
from mlclf.linear.penalty import ElasticNet, Penalty, Ridge
from tests.linear import test_certificate as awkward
from tests.linear.reference import blobs, dense, model_for, objective
from tests.linear.test_regimes import words

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
containers = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])


def net(r):
    return lambda W: (1 - r) / 2 * cp.sum_squares(W) + r * cp.sum(cp.abs(W))


def excess(model, R, X, y, s=None):
    """How far the model's objective is above that of Clarabel's weights."""
    X, y = dense(X).astype(float), np.unique(y, return_inverse=True)[1]
    s, rows = np.ones(len(y)) if s is None else s, len(model.coef_)
    centre = np.median(X, axis=0) * model.fit_intercept
    unit = np.maximum(np.abs(X - centre).max(axis=0), 0.01)
    V, b = cp.Variable((rows, X.shape[1])), cp.Variable((1, rows))
    W = cp.multiply(V, np.tile(1 / unit, (rows, 1)))
    Z = (X - centre) / unit @ V.T + np.full((len(y), 1), 1.0 * model.fit_intercept) @ b
    Z = cp.hstack([np.zeros((len(y), 1)), Z]) if rows == 1 else Z
    own = cp.sum(cp.multiply(Z, np.eye(y.max() + 1)[y]), axis=1)
    J = R(W) + model.C * s @ (cp.log_sum_exp(Z, axis=1) - own)
    cp.Problem(cp.Minimize(J / (model.C * s.sum()) ** 0.5)).solve(
        "CLARABEL", canon_backend="SCIPY"
    )

    def exact(W, b, X):
        return objective(W, b, X, y, model.C, s) - (W**2).sum() / 2 + R(W).value

    theirs = exact(W.value, b.value[0] * model.fit_intercept, X - centre)
    return exact(model.coef_, model.intercept_, X) / theirs - 1


def assert_certified(model, X, y, s=None):
    model.fit(X, y, s)
    assert model.duality_gap_ <= model.tol
    found = excess(model, net(model.l1_ratio), X, y, s)
    assert -1e-4 < found <= model.duality_gap_ + 1e-11


@pytest.mark.parametrize(("C", "r"), [(0.01, 1), (1, 0.5), (10, 1)])
@pytest.mark.parametrize("table", ["breast_cancer", "penguins", "wine", "sonar"])
def test_raw_real_data(table, C, r):
    data = getattr(datasets, f"load_{table}")()
    X, y = data.X[::2], data.y[::2]
    assert_certified(model_for(y, C, l1_ratio=r), X, y)


@pytest.mark.parametrize(
    ("K", "r", "container"),
    [(2, 1, sparse.csr_array), (3, 1, np.array), (4, 0.3, np.array)],
)
@pytest.mark.parametrize(
    "spoil",
    [
        awkward.huge_offsets,
        awkward.wild_units,
        awkward.repeated_and_constant_columns,
        awkward.a_class_of_one_row,
        awkward.more_features_than_rows,
        awkward.rare_words,
    ],
)
def test_awkward_data(spoil, K, r, container):
    X, y, s = spoil(*blobs(K, 40, 4, K))
    assert_certified(model_for(y, 10, l1_ratio=r), container(X), y, s)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize(("K", "r"), [(2, 1), (3, 1), (3, 0.5)])
def test_text_whose_hessian_is_never_built(K, r, fit_intercept, monkeypatch):
    monkeypatch.setattr(coordinates, "MOST_IN_MATRIX", 0)
    X, y = words(0, 90, 150, K)
    assert_certified(model_for(y, 3, l1_ratio=r, fit_intercept=fit_intercept), X, y)


@containers
def test_a_weight_is_exactly_zero_just_when_its_slope_is_within_the_corner(container):
    X, y, _ = blobs(0, 100, 30, 2, spread=0.3)
    model = LogisticRegression(0.2, l1_ratio=1, tol=1e-10).fit(container(X), y)
    w = model.coef_[0]
    pull = 0.2 * (y - expit(X @ w + model.intercept_)) @ X
    assert_array_equal(w == 0, np.abs(pull) < 1 - 1e-4)
    assert 5 < np.count_nonzero(w) < 25


def test_a_shift_of_all_the_classes_cannot_run_away():
    """The loss ignores it, and at a large C the penalty hardly minds it."""
    for seed in range(12):
        X, y, rng = blobs(seed, 11, 3, 3)
        X = (X + 1000) * 10 ** rng.uniform(-3, 3, 3)
        model = SoftmaxRegression(1e6, l1_ratio=1, fit_intercept=False)
        assert model.fit(X, y).duality_gap_ <= 1e-6


def test_two_classes_share_the_lasso_s_weights_equally():
    X, y, _ = blobs(1, 60, 5, 2, spread=0.5)
    two, one = (
        kind(0.3, l1_ratio=1).fit(X, y)
        for kind in (SoftmaxRegression, LogisticRegression)
    )
    assert_allclose(two.coef_, [[-0.5], [0.5]] * one.coef_, atol=1e-4)


def test_a_fit_cut_short_still_has_a_true_bound():
    X, y, _ = blobs(0, 60, 4, 3, spread=2)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model = SoftmaxRegression(100, l1_ratio=1, max_iter=2).fit(X, y)
    assert 1e-6 < excess(model, net(1), X, y) <= model.duality_gap_ < np.inf


class GroupLasso(Penalty):
    """The length of each column: a feature is dropped by all the classes or by none."""

    def value(self, W):
        return np.linalg.norm(W, axis=0).sum()

    def prox(self, V, eta):
        return V * (1 - eta / np.maximum(np.linalg.norm(V, axis=0), eta))

    def conjugate(self, U):
        return 0.0

    def reach(self, U):
        return 1 / max(1, np.linalg.norm(U, axis=0).max())


Grouped = partial(SoftmaxRegression, penalty=GroupLasso())


def test_a_new_penalty_plays_no_part_in_maximum_likelihood():
    X, y, _ = blobs(0, 80, 2, 3, spread=0.4)
    ours, plain = (kind(np.inf).fit(X, y) for kind in (Grouped, SoftmaxRegression))
    assert_array_equal(ours.coef_, plain.coef_)


@containers
def test_a_new_penalty_is_one_class(container):
    X, y, _ = blobs(0, 80, 8, 3, spread=0.4)
    X = X * np.geomspace(0.05, 20, 8) + 100
    model = Grouped(0.3).fit(container(X), y)
    found = excess(model, lambda W: cp.sum(cp.norm(W, axis=0)), X, y)
    assert -1e-5 < found <= model.duality_gap_ <= 1e-6
    assert set(np.count_nonzero(model.coef_, axis=0)) == {0, 3}


class PositiveRidge(Penalty):
    """Σ c w² / 2, with a factor c for each feature, and no weight below zero."""

    c = np.array([300, 1, 7, 1, 0.1, 30])

    def value(self, W):
        return np.inf if W.min() < 0 else (self.c * W**2).sum() / 2

    def prox(self, V, eta):
        return V.clip(0) / (1 + eta * self.c)

    def conjugate(self, U):
        return (U.clip(0) ** 2 / self.c).sum() / 2


@containers
@pytest.mark.parametrize("seed", range(4))
def test_a_new_penalty_sees_the_features_where_the_user_put_them(seed, container):
    X, y, rng = blobs(seed, 80, 6, 2, spread=0.5)
    X *= rng.random(X.shape) < [0.3, 0, 0.5, 1, 0.7, 0.9]
    X[:, 3] = 5
    model = LogisticRegression(penalty=PositiveRidge(), tol=1e-10).fit(container(X), y)

    def J(w1):
        z = (2 * y - 1) * (X @ w1[:6] + w1[6])
        return PositiveRidge().value(w1[:6]) + np.logaddexp(0, -z).sum()

    bounds = [(0, None)] * 6 + [(None, None)]
    best = minimize(J, np.zeros(7), bounds=bounds, tol=1e-14)
    assert J(np.append(model.coef_, model.intercept_)) <= best.fun * (1 + 1e-10)
    assert_allclose(model.coef_[0], best.x[:6], atol=1e-3)


def test_a_new_penalty_s_path_starts_where_its_weights_leave_zero():
    X, y, _ = blobs(0, 60, 4, 3, spread=0.4)
    moved = coefficient_path(Grouped(), X, y).coefs.any(axis=(1, 2))
    assert moved.tolist() == [False] + [True] * 49
    assert not Grouped().fit(0 * X, y).coef_.any()


@pytest.mark.parametrize("kind", [LogisticRegression, SoftmaxRegression])
def test_a_new_penalty_is_tuned_traced_and_saved_like_the_rest(kind):
    """On one row of weights, or two that mirror each other, it is a lasso."""
    X, y, _ = blobs(0, 60, 4, 2, spread=0.4)
    model, Cs = kind(penalty=GroupLasso(), tol=1e-9), np.array([0.1, 0.3, 1])
    factor = 1 if kind is LogisticRegression else 2**0.5
    lasso = coefficient_path(kind(l1_ratio=1, tol=1e-9), X, y, factor * Cs)
    assert_allclose(coefficient_path(model, X, y, Cs).coefs, lasso.coefs, atol=1e-4)
    tuned = pickle.loads(pickle.dumps(Tuned(model, cv=2).fit(X, y)))
    assert isinstance(tuned.best_estimator_.penalty, GroupLasso)
    assert tuned.best_estimator_.duality_gap_ <= 1e-9


@pytest.mark.parametrize(
    ("penalty", "r"), [("l1", 0), (GroupLasso, 0), (GroupLasso(), 0.5)]
)
def test_a_penalty_that_is_a_name_or_has_a_rival_is_refused(penalty, r):
    with pytest.raises(ValueError, match=r"penalty is .*l1_ratio=1 alone"):
        LogisticRegression(penalty=penalty, l1_ratio=r).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("R", [Ridge(), ElasticNet(0.4), ElasticNet(1), GroupLasso()])
def test_value_prox_and_conjugate_belong_together(R):
    """Fenchel and Young: R(W) + R*(U) = ⟨U, W⟩ just when U is a slope of R at W."""
    rng = np.random.default_rng(0)
    V, eta = rng.normal(size=(3, 20)), rng.uniform(0.1, 2, 20)
    W = R.prox(V, eta)
    U = (V - W) / eta
    assert R.reach(U) == pytest.approx(1)
    assert R.value(W) + R.conjugate(U) == pytest.approx(np.vdot(U, W))


@pytest.mark.parametrize("r", [-0.1, 1.5, None, "l1"])
def test_a_bad_ratio_is_named(r):
    with pytest.raises(ValueError, match="l1_ratio"):
        LogisticRegression(l1_ratio=r).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_finds_the_shift_that_the_softmax_ignores(seed):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(12, 3)) * [2, 3, 0] + 1000) * [2, 300, 1e-3]
    model = SoftmaxRegression(1e6, l1_ratio=1, fit_intercept=False, max_iter=100)
    model.fit(X, np.arange(12) % 3, 10 ** rng.uniform(-2, 2, 12))
    assert model.duality_gap_ <= model.tol
    assert_array_equal(np.median(model.coef_, axis=0), 0)  # or a shift lowers ‖W‖₁

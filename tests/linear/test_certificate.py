"""The gap bounds the distance from a general solver's optimum, on awkward data too."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from mlclf import LogisticRegression, SoftmaxRegression, datasets
from mlclf.linear.certificate import lower_bound
from mlclf.linear.fast.steering import Steering
from mlclf.linear.newton import newton_step, take
from mlclf.linear.objective import without_features
from mlclf.linear.penalty import Ridge
from mlclf.linear.solver import Solver
from tests.linear.reference import (
    assert_certified,
    blobs,
    model_for,
    objective,
    optimum,
)


@pytest.mark.parametrize("C", [1e-4, 1e-2, 1, 1e3, 1e6])
@pytest.mark.parametrize(
    ("table", "stride"),
    [
        ("breast_cancer", 1),
        ("penguins", 1),
        ("anes", 2),
        ("satellite", 15),
        ("ionosphere", 1),
        ("iris", 1),
    ],
)
def test_raw_real_data(table, stride, C):
    data = getattr(datasets, f"load_{table}")()
    X, y = data.X[::stride, :20], data.y[::stride]
    assert_certified(model_for(y, C), X, y)


@pytest.mark.parametrize("tol", [0.5, 1e-2, 1e-10])
def test_at_any_tolerance(tol):
    cancer = datasets.load_breast_cancer()
    assert_certified(LogisticRegression(tol=tol), cancer.X, cancer.y)


@pytest.mark.parametrize("max_iter", [1, 2, 4])
def test_a_fit_cut_short_still_has_a_true_bound(max_iter):
    X, y, _ = blobs(0, 90, 4, 3, spread=2)
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        model = SoftmaxRegression(C=100, max_iter=max_iter).fit(X, y)
    ours = objective(model.coef_, model.intercept_, X, y, 100)
    assert 1e-6 < ours / optimum(X, y, 100, rows=3) - 1 <= model.duality_gap_


@pytest.mark.parametrize("r", [0, 0.5])
def test_every_line_of_progress_has_a_true_and_useful_bound(r, capsys):
    X, y, _ = blobs(0, 90, 4, 3, spread=2)
    shown = SoftmaxRegression(l1_ratio=r, verbose=True).fit(X, y)
    lines = [line.split() for line in capsys.readouterr().err.splitlines()]
    J, gap = np.array([(line[3], line[-1]) for line in lines], float).T
    assert (J / J[-1] - 1 <= 1.05 * gap + 1e-9).all()  # a gap is shown to two digits
    assert gap.max() < 1e4
    assert (shown.coef_ == SoftmaxRegression(l1_ratio=r).fit(X, y).coef_).all()


@pytest.mark.parametrize("K", [2, 4])
@pytest.mark.parametrize("C", [0.01, 100])
def test_no_step_however_wrong_gives_a_bound_above_the_optimum(C, K):
    X, y, rng = blobs(K, 50, 3, K)
    point = without_features(Solver(X, y, np.ones(50), K, Ridge(), True, C).problem(C))
    steering = Steering(point)
    bounds = []
    for _ in range(10):
        step = newton_step(point, steering)
        for noise in [0, 0.01, 1, 100]:
            dZ = step.dZ * (1 + noise * rng.normal(size=step.dZ.shape))
            bounds.append(50 * C * lower_bound(point, dZ))
        point = take(point, step, steering)
    assert max(bounds) == pytest.approx(optimum(X, y, C, rows=K), rel=1e-10)


def huge_offsets(X, y, rng):
    return X + rng.choice([-1e9, 1e5, 1.7e9], X.shape[1]), y, None


def wild_units(X, y, rng):
    return X * 10.0 ** rng.integers(-8, 8, X.shape[1]), y, None


def repeated_and_constant_columns(X, y, rng):
    return np.column_stack([X, X, X.sum(axis=1), 0 * y, 0 * y + 1e6]), y, None


def a_class_of_one_row(X, y, rng):
    return X, np.append(y.max(), y[1:] % y.max()), None


def extreme_weights(X, y, rng):
    return X, y, 10 ** rng.uniform(-8, 4, len(y))


def an_outlier(X, y, rng):
    return np.vstack([X[0] * 1e6, X[1:]]), y, None


def more_features_than_rows(X, y, rng):
    return X[:15] @ rng.normal(size=(X.shape[1], 25)), y[:15], None


def rare_words(X, y, rng):
    return rng.poisson(0.03, (len(y), 30)) * (1.0 + y[:, None]), y, None


def single_precision(X, y, rng):
    return (X + 1000).astype(np.float32), y, None


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("K", "C"), [(2, 1e4), (3, 1e-3), (3, 10)])
@pytest.mark.parametrize(
    "spoil",
    [
        huge_offsets,
        wild_units,
        repeated_and_constant_columns,
        a_class_of_one_row,
        extreme_weights,
        an_outlier,
        more_features_than_rows,
        rare_words,
        single_precision,
    ],
)
def test_awkward_data(spoil, K, C, container):
    X, y, s = spoil(*blobs(K, 60, 4, K))
    assert_certified(model_for(y, C), container(X), y, s)


def test_an_intercept_too_large_to_store_is_admitted():
    X, y, _ = blobs(0, 40, 1, 2)
    with pytest.warns(ConvergenceWarning, match="centre"):
        LogisticRegression().fit(X + 1e15, y)


@pytest.mark.parametrize(
    ("X", "s", "cause"),
    [
        ([[-1e308], [1e308]], None, "too extreme"),
        ([[0], [1e150]], None, "penalty is too small"),
        ([[0], [1]], [1e-250, 1], "weights differ"),
    ],
)
def test_what_float64_cannot_hold_is_refused(X, s, cause):
    with pytest.raises(ValueError, match=cause):
        LogisticRegression().fit(X, [0, 1], s)

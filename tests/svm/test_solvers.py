"""Each route to the optimum, alone, checked by weak duality from scratch."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlclf.svm.certificate import certify
from mlclf.svm.fast import linear_systems
from mlclf.svm.fast.cache import SMALL
from mlclf.svm.fast.sweeps import coordinate_descent
from mlclf.svm.fast.working_sets import working_set
from mlclf.svm.kernels import make_kernel
from mlclf.svm.newton import newton
from mlclf.svm.problem import Dual
from mlclf.svm.smo import single_steps, smo
from mlclf.svm.solve import solve_dual
from mlclf.svm.spaces import FeatureSpace, KernelSpace
from tests.svm.reference import assert_certified, blobs, gram, hinge, optimum

RBF = make_kernel("rbf", 0.2)
ROOM = 10**7  # kernel values
large = pytest.mark.large
intercepts = pytest.mark.parametrize("intercept", [True, False])
containers = pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])


def first_within(tol, attempts):
    found = next((found for found in attempts if found.gap <= tol), None)
    assert found is not None, "the solver gave up"
    return found


def bounds(n):
    return np.random.default_rng(1).uniform(0.2, 2, n)


@intercepts
@pytest.mark.parametrize(
    ("n", "capacity"),
    [
        pytest.param(50, ROOM, id="whole matrix"),
        pytest.param(900, ROOM, id="working sets", marks=large),
        pytest.param(900, 10, id="tiny cache", marks=large),
        pytest.param(2000, ROOM // 20, id="shrinking", marks=large),
    ],
)
def test_smo(n, capacity, intercept):
    (X, y), upper = blobs(n, 6, apart=1.5), bounds(n)
    problem = Dual(KernelSpace(X, RBF, capacity), y, upper, intercept)
    found = first_within(1e-5, smo(problem, np.zeros(n), 1e-5))
    G = gram(X, X, "rbf", 0.2)
    assert_allclose(found.f, G @ found.a, atol=1e-10)
    assert_certified(found.a, found.b, G, y, upper, found.gap, intercept)


@large
@pytest.mark.parametrize("kernel", ["poly", "callable", "precomputed", "sparse"])
def test_working_sets_with_other_kernels(kernel):
    X, y = blobs(700, 10)
    X[np.abs(X) < 1] = 0
    G = gram(X, X, "poly", 0.1, 2, 1.0)
    given, used = {
        "poly": (X, make_kernel("poly", 0.1, 2, 1.0)),
        "sparse": (sparse.csr_array(X), make_kernel("poly", 0.1, 2, 1.0)),
        "callable": (X, make_kernel(lambda A, B: gram(A, B, "poly", 0.1, 2, 1.0))),
        "precomputed": (G, make_kernel("precomputed")),
    }[kernel]
    fit = solve_dual(given, y, bounds(700), used, cache_size=0.5)
    assert fit.gap <= 1e-4
    assert_certified(fit.lam * y, fit.b, G, y, bounds(700), fit.gap)


@intercepts
@pytest.mark.parametrize("n_free", [0, 50, 700])
@pytest.mark.parametrize("spread", [0.0, 1.0], ids=["ties", "distinct"])
def test_a_working_set_is_small_and_has_the_worst_violators(spread, n_free, intercept):
    y = np.resize([1.0, -1.0], 1000)
    a, residual = np.zeros(1000), y + spread * blobs(1000, 1)[0][:, 0]
    a[:n_free], residual[:n_free] = y[:n_free] / 2, 0.0
    residual[-2:] = 10, -10
    bounds = np.minimum(y, 0), np.maximum(y, 0)
    rows = working_set(-residual, a, *bounds, intercept, np.arange(1000), 100)
    assert len(rows) <= SMALL
    assert (np.diff(rows) > 0).all()
    assert {998, 999} <= set(rows)
    assert np.count_nonzero(rows < n_free) == min(n_free, 300)
    assert np.count_nonzero(rows >= n_free) >= 160


@large
@intercepts
@containers
def test_coordinate_descent(container, intercept):
    (X, y), upper = blobs(400, 600), bounds(400) / 100
    X = np.maximum(X, 0)
    space = FeatureSpace(container(X), intercept, ROOM)
    problem = Dual(space, y, upper, intercept)
    found = first_within(1e-4, coordinate_descent(problem, space, np.zeros(400), 1e-4))
    b = found.b - space.origin @ found.w
    assert_certified(found.a, b, X @ X.T, y, upper, found.gap, intercept)


def newton_from_zero(problem):
    a = np.zeros(len(problem.y))
    return newton(problem, certify(problem, a, problem.space.weights(a), a))


@intercepts
@containers
@pytest.mark.parametrize(("n", "d"), [(60, 4), (25, 90)])
def test_newton_among_the_features(n, d, container, intercept):
    (X, y), upper = blobs(n, d), 100 * bounds(n)
    X[:, 0] *= 1e5
    space = FeatureSpace(container(X), intercept, ROOM)
    found = first_within(1e-9, newton_from_zero(Dual(space, y, upper, intercept)))
    w = found.w
    primal = w @ w / 2 + hinge(y, (X - space.origin) @ w + found.b, upper)
    assert primal == pytest.approx(optimum(X, y, upper, intercept), rel=1e-7)


@intercepts
def test_newton_behind_a_kernel(intercept):
    (X, y), upper = blobs(50, 2), 100 * bounds(50)
    problem = Dual(KernelSpace(X, RBF, ROOM), y, upper, intercept)
    found = first_within(1e-10, newton_from_zero(problem))
    G = gram(X, X, "rbf", 0.2)
    assert_certified(found.a, found.b, G, y, upper, found.gap, intercept)


@containers
@pytest.mark.parametrize("g_b", [0.7, None])
@pytest.mark.parametrize("method", ["features", "examples", "iteration"])
def test_each_way_to_a_newton_step_solves_the_same_system(method, g_b, container):
    X, stiffness, g = blobs(12, 7)[0] + 1, bounds(12), np.arange(7.0)
    X1 = np.column_stack([X, np.full(12, g_b is not None)])
    H = np.diag([1] * 7 + [g_b is None]) + X1.T * stiffness @ X1
    expected = np.linalg.solve(H, -np.append(g, g_b or 0))
    limit, atol = ([100], 2e-2) if method == "iteration" else ([], 1e-10)
    solve = getattr(linear_systems, f"step_by_{method}")
    dw, db, *_ = solve(container(X), stiffness, g, g_b, *limit)
    assert_allclose(np.append(dw, db), expected, atol=atol)


@pytest.mark.parametrize("kernel", [make_kernel(), RBF], ids=["linear", "rbf"])
@pytest.mark.parametrize("n", [40, pytest.param(700, marks=large)])
def test_any_start_and_rows_left_out(n, kernel):
    (X, y), upper = blobs(n, 3), bounds(n)
    upper[::7] = 0
    start = np.random.default_rng(2).uniform(-1, 3, n)
    fit = solve_dual(X, y, upper, kernel, tol=1e-9, start=start)
    G = gram(X, X, kernel.name, 0.2)
    assert_certified(fit.lam * y, fit.b, G, y, upper, 1e-8)
    assert_allclose(fit.scores[upper > 0], (G @ (fit.lam * y) + fit.b)[upper > 0])


def test_a_limit_on_the_violation_outlasts_a_loose_gap():
    X, y = blobs(80, 3)
    fit = solve_dual(X, y, np.ones(80), RBF, tol=0.5, max_violation=1e-6)
    margins = y * (gram(X, X, "rbf", 0.2) @ (fit.lam * y) + fit.b)
    assert margins[fit.lam < 1].min() >= 1 - 1e-6
    assert margins[fit.lam > 0].max() <= 1 + 1e-6


def test_single_steps_move_two_multipliers_uphill_to_the_optimum():
    X, y = blobs(14, 2)
    steps = list(single_steps(X, y, C=1.0))
    duals = [y @ step.a - np.sum((step.a @ X) ** 2) / 2 for step in steps]
    assert not steps[0].a.any()
    assert all(np.count_nonzero(p.a != q.a) == 2 for p, q in pairwise(steps))
    assert np.diff(duals).min() > -1e-14
    assert max(abs(step.a.sum()) for step in steps) < 1e-13
    assert duals[-1] == pytest.approx(optimum(X, y, 1.0), rel=1e-7)
    assert steps[-1].objective == pytest.approx(duals[-1], rel=1e-7)

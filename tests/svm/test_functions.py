"""The functions that the chapters derive."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlclf.svm.kernels import gram_matrix
from mlclf.svm.margins import functional_margins, geometric_margins
from mlclf.svm.objectives import dual_objective, kkt_residuals, primal_objective
from tests.svm.reference import blobs, gram

# Manning, Raghavan and Schütze's example 15.1, and its solution.
X, y = np.array([[1.0, 1], [2, 0], [2, 3]]), np.array([-1, -1, 1])
w, b, lam, G = np.array([0.4, 0.8]), -2.2, np.array([0.4, 0, 0.4]), X @ X.T


def test_margins():
    assert_allclose(functional_margins(w, b, X, y), [1, 1.4, 1])
    assert_allclose(functional_margins(3 * w, 3 * b, X, -y), [-3, -4.2, -3])
    expected = np.array([1, 1.4, 1]) * 5**0.5 / 2
    assert_allclose(geometric_margins(3 * w, 3 * b, sparse.csr_array(X), y), expected)


def test_the_objectives_meet_at_the_optimum():
    assert primal_objective(w, b, X, y) == pytest.approx(0.4)
    assert dual_objective(lam, G, y) == pytest.approx(0.4)
    assert max(kkt_residuals(lam, b, G, y)) < 1e-14


def test_slack_is_charged_by_weight():
    # Halving the model leaves the slacks 0.5, 0.3 and 0.5.
    primal = primal_objective(w / 2, b / 2, X, y, C=2, sample_weight=[1, 10, 0])
    assert primal == pytest.approx(0.1 + 2 * (0.5 + 3))
    assert primal_objective(w / 2, b / 2, X, y) == np.inf


def test_each_kkt_residual_reports_its_own_condition():
    assert_allclose(kkt_residuals(lam, b + 0.25, G, y), [0.25, 0, 0, 0.1], atol=1e-14)
    assert kkt_residuals(lam, b, G, y, C=0.3).dual_feasibility == pytest.approx(0.1)
    off = kkt_residuals([0.4, -0.2, 0.4], b, G, y)
    assert (off.dual_feasibility, off.equality) == pytest.approx((0.2, 0.2))
    # Slack of 0.25 in the first example, whose multiplier is 1.6 short of C.
    soft = kkt_residuals(lam, b + 0.25, G, y, C=2)
    assert_allclose(soft, [0, 0, 0, 0.4], atol=1e-14)


@pytest.mark.parametrize("left", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("right", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_gram_matrix_follows_the_definitions(kernel, offset, left, right):
    A, B = blobs(7, 3)[0] + offset, blobs(5, 3, seed=1)[0] + offset
    G = gram_matrix(left(A), right(B), kernel, 0.3, 5, -0.5)
    assert_allclose(G, gram(A, B, kernel, 0.3, 5, -0.5), rtol=1e-11)


def test_the_rbf_kernel_keeps_its_digits_down_to_underflow():
    x = np.linspace(0, 28, 500)[:, None]
    G = gram_matrix(x, [[0.0]], "rbf")
    assert_allclose(G, np.exp(-(x**2)), rtol=1e-12, atol=1e-300)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: functional_margins(w, b, X, [0, 0, 1]), "only -1 and \\+1"),
        (lambda: functional_margins([1], b, X, y), "2 features but w has 1"),
        (lambda: geometric_margins([0, 0], b, X, y), "w is zero"),
        (lambda: dual_objective(lam[:2], G, y), "n by n"),
        (lambda: gram_matrix(X, [[1.0]]), "2 features but X2 has 1"),
        (lambda: gram_matrix(X, kernel="precomputed"), "kernel"),
        (lambda: gram_matrix(X, kernel="poly", degree=500), "overflows"),
        (lambda: gram_matrix([[0, np.nan]]), r"\(NaN\) in row 0, column 1"),
        (lambda: gram_matrix(np.array([[1j]])), "real numbers"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

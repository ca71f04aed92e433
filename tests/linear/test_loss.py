"""The objective against its definition, and its derivatives by finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlclf import softmax_gradient, softmax_hessian, softmax_objective
from mlclf.linear.loss import CrossEntropy, LogisticLoss, Outcomes
from tests.linear.reference import blobs, objective


def differences(f, at, h=1e-5):
    steps = h * np.eye(at.size).reshape(-1, *at.shape)
    return np.array([(f(at + step) - f(at - step)) / (2 * h) for step in steps])


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("C", [0.3, np.inf])
@pytest.mark.parametrize("K", [2, 4])
def test_value_gradient_and_hessian(K, C, container):
    X, y, rng = blobs(K, 20, 3, K)
    s, W1 = rng.uniform(0, 2, len(y)), rng.normal(size=(K, 4))
    data = container(X), y, C, s

    def J(W1):
        W, b = W1[:, :-1], W1[:, -1]
        if np.isinf(C):
            return objective(W, b, X, y, 1, s) - (W**2).sum() / 2
        return objective(W, b, X, y, C, s)

    def gradient(W1):
        return np.column_stack(softmax_gradient(W1[:, :-1], W1[:, -1], *data)).ravel()

    assert_allclose(softmax_objective(W1[:, :-1], W1[:, -1], *data), J(W1))
    assert_allclose(gradient(W1), differences(J, W1), atol=1e-7)
    H = softmax_hessian(W1[:, :-1], W1[:, -1], *data)
    assert_allclose(H, differences(gradient, W1), atol=1e-7)


def test_a_tiny_loss_keeps_its_digits_and_a_huge_one_is_finite():
    at = [[0.0], [100.0]], [0.0, 0.0]
    tiny = np.exp(-100)
    assert_allclose(softmax_objective(*at, [[1]], [1], np.inf), tiny)
    assert_allclose(softmax_gradient(*at, [[1]], [1], np.inf)[1], [tiny, -tiny])
    assert_allclose(np.abs(softmax_hessian(*at, [[1]], [1], np.inf)), tiny)
    assert softmax_objective(*at, [[1e4]], [0], np.inf) == 1e6


@pytest.mark.parametrize("own", [0, 1])
@pytest.mark.parametrize("z", [-1e6, -100, -0.3, 0, 1e-20, 2, 100, 1e6])
def test_the_two_class_loss_is_the_cross_entropy_to_the_last_digits(z, own):
    Z, y, s = np.array([[0.0], [z]]), np.array([own]), np.array([0.7])
    outcomes = Outcomes(y, s, 2)
    two, full = LogisticLoss(Z[1:], outcomes), CrossEntropy(Z, outcomes)
    assert_allclose(two.P_minus_Y, full.P_minus_Y[1:], rtol=1e-14)
    for name in ["E", "P"]:
        assert_allclose(getattr(two, name), getattr(full, name), rtol=1e-14)
    assert_allclose(two.curvatures, full.curvatures[y], rtol=1e-14)
    dZ = np.array([[0.0], [3.0]])
    assert_allclose(two.log_change(dZ[1:]), full.log_change(dZ), atol=1e-15)


@pytest.mark.parametrize(("y", "cause"), [([0, 1], "shapes"), ([2], "positions")])
def test_bad_labels(y, cause):
    with pytest.raises(ValueError, match=cause):
        softmax_objective(np.zeros((2, 1)), np.zeros(2), [[1.0]], y)

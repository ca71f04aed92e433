"""The objective and a general solver for it, written apart from the package's."""

from fractions import Fraction

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax

from mlclf import LogisticRegression, SoftmaxRegression


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def objective(W, b, X, y, C, s=1.0):
    """J, with extra digits where there are any. One row of W means two classes."""
    X, exactly = dense(X).astype(float), np.vectorize(Fraction, otypes=[object])
    first = exactly(X[0]) @ exactly(W.T) + exactly(b)  # an offset would cancel digits
    Z = (X.astype(np.longdouble) - X[0]) @ W.T + first.astype(float)
    Z = np.column_stack([0 * Z, Z]) if len(W) == 1 else Z
    Z = Z - Z[np.arange(len(y)), y][:, None]
    return float((W**2).sum() / 2 + C * (s * np.logaddexp.reduce(Z, axis=1)).sum())


def optimum(X, y, C, s=1.0, *, rows, fit_intercept=True):
    """The least J that SciPy's trust-region method finds, from zero."""
    X = dense(X).astype(float)
    X = X - np.median(X, axis=0) * fit_intercept
    s = C * np.broadcast_to(s, len(y))
    X1 = np.column_stack([X, np.ones((len(y), int(fit_intercept)))])
    penalised = np.arange(X1.shape[1]) < X.shape[1]
    unit = np.sqrt(s @ X1**2 + penalised)
    X1, ridge = X1 / unit, penalised / unit**2
    Y = np.eye(y.max() + 1)[y]

    def scores(flat):
        Z = np.zeros_like(Y)
        Z[:, -rows:] = X1 @ flat.reshape(rows, -1).T
        return Z - Z[Y == 1][:, None]

    def value_and_gradient(flat):
        Z, W = scores(flat), flat.reshape(rows, -1)
        R = softmax(Z, axis=1) * (1 - Y)
        R = s[:, None] * (R - Y * R.sum(axis=1, keepdims=True))
        J = (ridge * W**2).sum() / 2 + s @ np.logaddexp.reduce(Z, axis=1)
        return J, (ridge * W + R[:, -rows:].T @ X1).ravel()

    def hessian(flat):
        P = softmax(scores(flat), axis=1)[:, -rows:]
        blocks = [
            [(X1.T * s * P[:, k] * ((k == c) - P[:, c])) @ X1 for c in range(rows)]
            for k in range(rows)
        ]
        H = np.block(blocks) + np.diag(np.tile(ridge, rows))
        return H + 1e-13 * np.diag(H.diagonal())  # shifting the intercepts is free

    found = minimize(
        value_and_gradient,
        np.zeros(rows * X1.shape[1]),
        jac=True,
        hess=hessian,
        method="trust-exact",
        options={
            "gtol": 1e-14,
            "maxiter": 200,
            "initial_trust_radius": s.sum() ** 0.5,
            "max_trust_radius": 1e30,
        },
    )
    return found.fun


def model_for(y, C, **parameters):
    kind = LogisticRegression if len(set(y)) == 2 else SoftmaxRegression
    return kind(C, **parameters)


def assert_certified(model, X, y, s=None):
    """Fit; the gap must be within `tol`, and no less than the true distance."""
    model.fit(X, y, s)
    y, s = np.unique(y, return_inverse=True)[1], 1.0 if s is None else s
    ours = objective(model.coef_, model.intercept_, X, y, model.C, s)
    best = optimum(
        X, y, model.C, s, rows=len(model.coef_), fit_intercept=model.fit_intercept
    )
    assert model.duality_gap_ <= model.tol
    assert ours / best - 1 <= model.duality_gap_ + 1e-11
    assert best / ours - 1 <= 1e-7  # or the general solver has shown little


def blobs(seed, n, d, K, spread=1.0):
    """Normal classes about random means; every class occurs."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % K)
    return spread * rng.normal(size=(K, d))[y] + rng.normal(size=(n, d)), y, rng

"""Means and standard deviations by class, right at any offset and in any unit.

The mean of x² less the square of the mean would lose every digit to an offset of 1e9.
These are built from deviations instead, and a constant has a deviation of exactly 0.
They are kept as standard deviations, which have the size of x: a variance can
overflow where x does not.

All classes at once: a compiled loop updates each row's class as it passes, where NumPy
would copy out each class and read it three times.
"""

from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers
from mlclf.bayes.fast.sums import class_totals
from mlclf.numerics.blocks import TASK, in_blocks
from mlclf.numerics.compiler import compiled

# A variance is at least this share of its feature's variance over all the classes.
VARIANCE_FLOOR = 1e-9
LEAST_UNIT = 1e-300  # that of a constant, whose deviations are 0
ROWS_A_CLASS = 256  # in a block, for it to be worth a `join`


class Moments(NamedTuple):
    """Total weights, means and standard deviations, in arrays that broadcast."""

    n: Floats
    mu: Floats
    sigma: Floats


@np.errstate(over="ignore", invalid="ignore")
def class_moments(X: Any, y: Integers, s: Floats, K: int) -> Moments:
    """Return n of shape (K, 1), and mu and sigma of shape (K, d), zero if n is."""
    n = class_totals(y, s, K)[:, None]
    if sparse.issparse(X):
        stored = _stored_moments(X.data, X.indices, X.indptr, y, s, K, X.shape[1])
        zeros = np.zeros(1)
        _, mu, sigma = join(Moments(*stored), Moments(n - stored[0], zeros, zeros))
        return Moments(n, mu, sigma)

    def of_part(rows: slice) -> Moments:
        part = np.require(X[rows], requirements=["C", "W"]), y[rows], s[rows], K
        return Moments(class_totals(*part[1:])[:, None], *_dense_moments(*part))

    joined = partial(reduce, join)
    _, mu, sigma = in_blocks(joined, of_part, X.shape, TASK, ROWS_A_CLASS * K)
    return Moments(n, mu, sigma)


@np.errstate(over="ignore", invalid="ignore")
def join(a: Moments, b: Moments) -> Moments:
    """The moments of two groups of rows taken together."""
    n = a.n + b.n
    total = np.where(n > 0, n, 1.0)
    p, q, gap = a.n / total, b.n / total, b.mu - a.mu
    mu = np.where(p >= q, a.mu + q * gap, b.mu - p * gap)
    # The variance is p a.sigma² + q b.sigma² + p q gap².
    within = np.hypot(np.sqrt(p) * a.sigma, np.sqrt(q) * b.sigma)
    return Moments(n, mu, np.hypot(within, np.sqrt(p * q) * gap))


@np.errstate(over="ignore", invalid="ignore")
def pool(
    mu: Floats, sigma: Floats, n_k: Floats, used: Integers | None
) -> tuple[Floats, Floats, Floats]:
    """Return the overall mean, and the deviations within classes and overall.

    Class k counts with weight n_k[k]. Each result has shape (d,).
    """
    share = n_k / (n_k.sum() or 1.0)
    origin = mu[share.argmax()]
    centre = origin + share @ (mu - origin)
    within = _root_mean_square(sigma, share)
    overall = np.hypot(within, _root_mean_square(mu - centre, share))
    if not np.isfinite(overall).all():
        m = np.isfinite(overall).argmin()
        raise ValueError(
            f"X's column {m if used is None else used[m]} has values too large to "
            "subtract from each other in float64. Give it a larger unit."
        )
    return centre, within, overall


def _root_mean_square(values: Floats, share: Floats) -> Floats:
    values = np.abs(values) * np.sqrt(share)[:, None]
    unit = values.max(axis=0)
    values /= np.where(unit > 0, unit, 1.0)
    return unit * np.sqrt(np.einsum("km,km->m", values, values))


@compiled(inline="always")
def _step(x: float, mean: float, variance: float, old: float, new: float) -> Any:
    """Welford's update, where `new` is x's share of the weight and `old` the rest."""
    gap = x - mean
    return mean + new * gap, old * (variance + new * gap * gap)


@compiled(error_model="numpy")
def _dense_moments(X: Floats, y: Integers, s: Floats, K: int) -> tuple[Floats, Floats]:
    """Measure from a class's first row, in units of its furthest row from that."""
    d = X.shape[1]
    origin, unit = np.zeros((K, d)), np.full((K, d), LEAST_UNIT)
    n = np.zeros(K)
    for i in range(len(y)):
        if s[i] > 0:
            k = y[i]
            if n[k] == 0:
                n[k] = 1
                for m in range(d):
                    origin[k, m] = X[i, m]
            for m in range(d):
                unit[k, m] = max(unit[k, m], abs(X[i, m] - origin[k, m]))

    mean, variance, scale = np.zeros((K, d)), np.zeros((K, d)), 1 / unit
    n = np.zeros(K)
    for i in range(len(y)):
        if s[i] > 0:
            k = y[i]
            old, new = n[k] / (n[k] + s[i]), s[i] / (n[k] + s[i])
            n[k] += s[i]
            for m in range(d):
                x = (X[i, m] - origin[k, m]) * scale[k, m]
                mean[k, m], variance[k, m] = _step(
                    x, mean[k, m], variance[k, m], old, new
                )
    return origin + unit * mean, unit * np.sqrt(variance)


@compiled(error_model="numpy")
def _stored_moments(
    values: Floats,
    columns: Integers,
    first: Integers,
    y: Integers,
    s: Floats,
    K: int,
    d: int,
) -> tuple[Floats, Floats, Floats]:
    """The same for the stored entries of a sparse matrix, with their total weights."""
    origin, unit = np.zeros((K, d)), np.zeros((K, d))
    for i in range(len(y)):
        if s[i] > 0:
            for entry in range(first[i], first[i + 1]):
                km, x = (y[i], columns[entry]), values[entry]
                if unit[km] == 0:
                    origin[km], unit[km] = x, LEAST_UNIT
                unit[km] = max(unit[km], abs(x - origin[km]))

    n, mean, variance = np.zeros((K, d)), np.zeros((K, d)), np.zeros((K, d))
    for i in range(len(y)):
        if s[i] > 0:
            for entry in range(first[i], first[i + 1]):
                km = y[i], columns[entry]
                old, new = n[km] / (n[km] + s[i]), s[i] / (n[km] + s[i])
                n[km] += s[i]
                x = (values[entry] - origin[km]) / unit[km]
                mean[km], variance[km] = _step(x, mean[km], variance[km], old, new)
    return n, origin + unit * mean, unit * np.sqrt(variance)

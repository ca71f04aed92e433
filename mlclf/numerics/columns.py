"""Summaries and shifts of a table, dense or sparse, that keep a sparse one sparse."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Matrix
from mlclf.numerics.compiler import compiled

FAR_MEAN = 0.995  # of a column's root mean square
CENTRE_SAMPLE = 32  # rows, whose quartiles hem in the centre
CONSTANT = 1e-9  # a variance below this share of the mean square is rounding


class Summary(NamedTuple):
    """What one pass over a table tells about it."""

    mean: Floats  # (d,) weighted
    mean_square: Floats  # (d,) weighted
    largest: Floats  # (d,) in absolute value
    lengths: Floats  # (n,) the squared length of each row


def row_parts(X: Matrix) -> tuple[Any, Any, Floats]:
    """X for a compiled loop: where rows start, the column of each value, the values.

    A dense table needs no columns. Indices are unsigned, which spares Numba a check.
    """
    if isinstance(X, np.ndarray):
        n, d = X.shape
        values = np.require(X, requirements=["C", "W"]).ravel()
        return np.arange(n + 1, dtype=np.uint64) * d, None, values
    starts, columns = (v.view(f"u{v.itemsize}") for v in (X.indptr, X.indices))
    return starts, columns, X.data


def summarise(X: Matrix, s: Floats | None = None) -> Summary:
    """Summarise X, giving row i the weight s[i]."""
    n, d = X.shape
    share = np.full(n, 1 / max(n, 1)) if s is None else s / s.sum()
    summary = Summary(np.zeros(d), np.zeros(d), np.zeros(d), np.zeros(n))
    _accumulate(*row_parts(X), share, *summary)
    return summary


@compiled(fastmath={"reassoc", "contract"})
def _accumulate(
    starts: Any,
    columns: Any,
    values: Floats,
    share: Floats,
    mean: Floats,
    mean_square: Floats,
    largest: Floats,
    lengths: Floats,
) -> None:
    for i in range(len(share)):
        length, start, weight = 0.0, starts[i], share[i]
        for k in range(starts[i + 1] - start):
            m, x = k if columns is None else columns[start + k], values[start + k]
            mean[m] += weight * x
            mean_square[m] += weight * x * x
            largest[m] = max(largest[m], abs(x))
            length += x * x
        lengths[i] = length


def squared_lengths(X: Matrix) -> Floats:
    """The squared length of each row."""
    if isinstance(X, np.ndarray):
        return np.einsum("im,im->i", X, X)
    return summarise(X).lengths


def far_centre(summary: Summary) -> Floats:
    """The mean of each column that lies far from 0 for its spread; 0 for the rest.

    Such a column is 99% full, so shifting it costs a sparse table nothing.
    """
    mean = summary.mean
    return np.where(np.abs(mean) > FAR_MEAN * np.sqrt(summary.mean_square), mean, 0.0)


def centre(X: Matrix) -> Floats:
    """A point amid the rows, from which X can be measured without filling it in."""
    if not (isinstance(X, np.ndarray) and len(X)):
        return far_centre(summarise(X))
    # The mean, but kept among the bulk of the rows, or an outlier would drag it.
    sample = np.sort(X[:: len(X) // CENTRE_SAMPLE + 1], axis=0)
    quarter, mean = len(sample) // 4, np.ones(len(X)) @ X / len(X)
    return np.minimum(np.maximum(mean, sample[quarter]), sample[-1 - quarter])


def exact_centre(*tables: Matrix) -> Floats:
    """A point that can be taken from every row with no rounding; 0 where none helps.

    The difference of two floats within a factor of 2 of each other is exact.
    """
    least = np.min([dense(X.min(axis=0)).ravel() for X in tables], axis=0)
    most = np.max([dense(X.max(axis=0)).ravel() for X in tables], axis=0)
    return np.where((most <= 2 * least) | (least >= 2 * most), least, 0.0)


def most_entries(X: Matrix) -> int:
    """The most terms in a dot product with a row of X."""
    if isinstance(X, np.ndarray):
        return X.shape[1]
    return int(np.diff(X.indptr).max(initial=0))


def centred(X: Matrix, s: Floats | None = None) -> tuple[Matrix, Floats, Summary]:
    """X measured from its centre, that centre, and a summary of the shifted table."""
    if isinstance(X, np.ndarray):
        origin = centre(X)
    else:
        summary = summarise(X, s)
        origin = far_centre(summary)
        if not origin.any():
            return X, origin, summary
    X = shifted(X, origin)
    return X, origin, summarise(X, s)


def variances(X: Matrix, s: Floats) -> Floats:
    """The weighted variance of each column; exactly 0 if the column is constant."""
    *_, summary = centred(X, s)
    variance = summary.mean_square - summary.mean**2
    return np.where(variance > CONSTANT * summary.mean_square, variance, 0.0)


def shifted(X: Matrix, origin: Floats) -> Matrix:
    """X with `origin` taken from each row. Only the columns that move fill in."""
    if not origin.any():
        return X
    if isinstance(X, np.ndarray):
        return np.subtract(X, origin, order="C")
    ones = sparse.csr_array(np.ones((X.shape[0], 1)))
    return X - ones @ sparse.csr_array(origin[None])


def dense(A: Matrix) -> Floats:
    """A small product, as an array."""
    return A if isinstance(A, np.ndarray) else A.toarray()


def product(X: Matrix, ZT: Any, out: Floats | None = None) -> Floats:
    """``X @ ZT`` as an array, whether each of them is dense or sparse."""
    G = np.empty((X.shape[0], ZT.shape[1])) if out is None else out
    if isinstance(X, np.ndarray) and isinstance(ZT, np.ndarray):
        np.matmul(X, ZT, out=G)
    elif isinstance(X, np.ndarray) or isinstance(ZT, np.ndarray):
        G[:] = X @ ZT
    else:
        _sparse_product(*row_parts(X), *row_parts(ZT.tocsr()), G)
    return G


@compiled()
def _sparse_product(
    x_start: Any, x_index: Any, x: Floats, z_start: Any, z_index: Any, z: Floats, G: Any
) -> None:
    """Write the product of two CSR arrays straight into the dense array G."""
    for i in range(len(G)):
        row = G[i]
        for j in range(len(row)):
            row[j] = 0.0
        for entry in range(x_start[i], x_start[i + 1]):
            m, value = np.int64(x_index[entry]), x[entry]
            for other in range(z_start[m], z_start[m + 1]):
                row[z_index[other]] += value * z[other]


def gram_of(X: Matrix) -> Floats:
    """The dot products of the rows of X with one another."""
    return product(X, X.T)

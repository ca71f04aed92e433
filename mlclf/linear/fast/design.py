"""The design matrix: the features moved and rescaled so that rounding does least harm.

Neither change alters the model. The intercept absorbs the move, and the penalty absorbs
each feature's scale.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy import sparse

from mlclf.arrays import EPS, Floats, Integers, Matrix
from mlclf.linear.fast.products import with_ones
from mlclf.numerics.blocks import row_blocks
from mlclf.numerics.columns import shifted
from mlclf.numerics.gram import CHUNK, FEWEST_ROWS
from mlclf.numerics.used import without_empty_columns

MEDIAN_SAMPLE = 31  # rows that choose the centre; it only has to lie among the data
NARROW = 128  # columns, below which NumPy is quicker if each is contiguous
FAR = 16  # interquartile ranges from zero: a sparse column is then worth centring
HARMLESS = 1e-9  # an error in an intercept, which J feels only when squared


@dataclass(frozen=True)
class Design:
    """``X1 = (X - centre) / scale``, with a column of ones for an intercept.

    Only the `used` features vary. Several may share a column: feature ``used[j]`` has
    ``share[j]`` times the weight of column ``column[j]``.
    """

    X1: Matrix  # (n, width), entries from -1 to 1
    scale: Floats  # one for each column but the intercept's
    used: Integers
    centre: Floats
    column: Integers
    share: Floats
    has_intercept: bool

    def original_weights(self, W1: Floats) -> tuple[Floats, Floats]:
        """The weights of the used features, and the intercepts, that match W1."""
        W = W1.T[self.column].T
        W *= self.share
        W += 0.0  # not -0.0
        b = W1[:, -1] - W @ self.centre if self.has_intercept else np.zeros(len(W))
        return W, b

    def published_weights(self, W1: Floats) -> tuple[Floats, Floats, float]:
        """`original_weights`, and the most by which rounding b has moved a score.

        Far from the origin b is huge, so there it is worked out in exact fractions.
        """
        W, b = self.original_weights(W1)
        moved = np.flatnonzero(self.centre)
        centre, W_moved = self.centre[moved], W[:, moved]
        drift = (len(moved) + 1) * EPS * float((np.abs(W_moved) @ np.abs(centre)).max())
        if not HARMLESS < drift < np.inf:
            return W, b, drift
        exactly = np.vectorize(Fraction, otypes=[object])
        true_b = exactly(W1[:, -1]) - exactly(W_moved) @ exactly(centre)
        b = true_b.astype(np.float64)
        return W, b, float(np.abs(true_b - exactly(b)).max())


def make_design(
    X: Matrix,
    s: Floats,
    fit_intercept: bool,
    least_scale: float = 0.0,
    merge: bool = False,
) -> Design:
    """Centre each feature on a median, and divide it by its largest distance from it.

    Unlike a mean, a median ignores outliers, turns a constant feature into exact zeros,
    and is zero for a feature that is mostly zero, so sparse data stay sparse.
    """
    try:
        with np.errstate(over="raise"):
            if isinstance(X, sparse.sparray):
                return _sparse_design(X, s, fit_intercept, least_scale, merge)
            return _dense_design(X, s, fit_intercept, least_scale)
    except FloatingPointError:
        raise ValueError("X has values too extreme for float64: rescale it.") from None


def sample_rows(weights: Floats, size: int) -> tuple[Integers, Floats]:
    """Up to `size` rows, at even strides of cumulative weight, and their new weights.

    A light row stands for one stride. A heavier one is always drawn, and stands for
    itself.
    """
    cumulative = np.cumsum(weights)
    stride = cumulative[-1] / size
    rows = cumulative[:-1].searchsorted(np.arange(0.5, size) * stride)
    rows = rows[np.append(True, rows[1:] > rows[:-1])]
    return rows, np.maximum(weights[rows], stride)


def _quartiles(sample: Floats) -> Floats:
    return np.sort(sample, axis=0)[np.arange(1, 4) * len(sample) // 4]


def _dense_design(
    X: Floats, s: Floats, fit_intercept: bool, least_scale: float
) -> Design:
    n, d = X.shape
    centre = np.zeros(d)
    if fit_intercept:
        centre = _quartiles(X[sample_rows(s, MEDIAN_SAMPLE)[0]])[1]
    X1 = np.empty((n, d + fit_intercept), order="F" if d < min(n, NARROW) else "C")
    X1[:, d:] = 1.0
    reach = np.zeros(d)
    for rows in row_blocks(X.shape, CHUNK, FEWEST_ROWS):  # each stays in the cache
        moved = X1[rows, :d]
        np.subtract(X[rows].T, centre[:, None], out=moved.T)
        reach = np.maximum(reach, np.abs(moved).max(axis=0))
    used = np.flatnonzero(reach)
    if len(used) < d:
        X1 = X1[:, np.append(used, d) if fit_intercept else used]
    scale, column = np.maximum(reach[used], least_scale), np.arange(len(used))
    X1[:, : len(used)] *= 1 / scale
    return Design(X1, scale, used, centre[used], column, 1 / scale, fit_intercept)


def _sparse_design(
    X: sparse.csr_array, s: Floats, fit_intercept: bool, least_scale: float, merge: bool
) -> Design:
    X, used = without_empty_columns(X)
    counts, centre = np.bincount(X.indices), np.zeros(len(used))
    full = np.flatnonzero(counts > X.shape[0] / 2)
    if fit_intercept and len(full):
        sample = X[sample_rows(s, MEDIAN_SAMPLE)[0]][:, full].toarray()
        low, median, high = _quartiles(sample)
        centre[full] = np.where(high - low < np.abs(median) / FAR, median, 0.0)
    if centre.any() or not X.data.all():
        X = shifted(X, centre) if centre.any() else X.copy()
        X.eliminate_zeros()
        X, varies = without_empty_columns(X)
        used, centre, counts = used[varies], centre[varies], np.bincount(X.indices)

    # Commonest first: loops over columns of like length are a third quicker.
    order = np.argsort(~np.minimum(counts, 2**16 - 1).astype(np.uint16), kind="stable")
    X = X.tocsc()
    X = X[:, order]  # one copy at a time, so that the last can be freed
    column, share = np.empty_like(order), np.ones(len(order))
    column[order] = np.arange(len(order))
    if merge and (common := np.count_nonzero(counts > 1)) < len(order):
        rare = order[common:]
        X, column[rare], share[rare] = _merge_rare_columns(X, int(common))

    scale = np.maximum.reduceat(np.abs(X.data), X.indptr[:-1]).clip(min=least_scale)
    X.data /= np.repeat(scale, np.diff(X.indptr))
    X1 = with_ones(X) if fit_intercept else X
    return Design(X1, scale, used, centre, column, share / scale[column], fit_intercept)


def _merge_rare_columns(
    X: sparse.csc_array, first: int
) -> tuple[sparse.csc_array, Integers, Floats]:
    """From `first` on, columns have one entry: merge those that have it in one row.

    Under a ridge, words that only one document has get weights in proportion to their
    counts, so one column, holding the length of those counts, stands for them all. In
    text that halves the unknowns. Returns X, and each such word's column and share.
    """
    start = X.indptr[first]
    values, row = X.data[start:], X.indices[start:]
    lengths = np.zeros(X.shape[0])
    np.hypot.at(lengths, row, values)
    rows = np.flatnonzero(lengths)
    column, share = first - 1 + np.cumsum(lengths > 0)[row], values / lengths[row]
    end, width = start + len(rows), first + len(rows)
    X.data[start:end], X.indices[start:end] = lengths[rows], rows
    parts = X.data[:end], X.indices[:end], X.indptr[: width + 1]
    return sparse.csc_array(parts, shape=(X.shape[0], width)), column, share

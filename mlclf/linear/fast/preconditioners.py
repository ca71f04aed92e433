"""Two stand-ins for the inverse Hessian, each a function from a gradient to a step.

They treat the classes one at a time, and then remove the shift common to them all.
"""

from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, LinearMap
from mlclf.linear.fast.design import sample_rows
from mlclf.linear.fast.products import Products, cast
from mlclf.linear.objective import Hessian, Point
from mlclf.numerics.gram import weighted_gram
from mlclf.numerics.solving import FLOOR, cholesky, cholesky_solve

FEWEST_SAMPLED, SAMPLED_PER_COLUMN = 256, 3  # rows that estimate a class's block
SPARE_PASSES = 4  # over the data: the arithmetic that buys more rows than those
MOST_COMMON, COMMON_SAMPLE = 256, 1280  # columns and rows in `_common_block`
COMMON = 1 / 8  # of the rows, that such a column is in
LONG_ROW = 32  # entries in an average row, for that block to repay its cost
LOSS_SHARE = 0.03  # of the loss's curvature, in `diagonal`
INTERCEPT_SHARE = 0.3  # more: with no ridge, the loss is all the curvature that it has


def sample_size(point: Point) -> int:
    """How many rows estimate one class's block: more where they come cheap."""
    (n, width), K = point.problem.data.X1.shape, point.problem.outcomes.K
    return FEWEST_SAMPLED + SAMPLED_PER_COLUMN * width + SPARE_PASSES * n // (K * width)


def class_blocks(H: Hessian, dtype: type) -> LinearMap:
    """Each class's own block of the Hessian, from rows sampled by their curvature."""
    data, loss = H.point.problem.data, H.point.loss
    X1 = data.X1 if dtype is np.float64 else data.single_X1
    X1 = X1.tocsr() if isinstance(X1, sparse.sparray) else X1
    factors = []
    for curvatures in loss.curvatures:
        rows, weights = sample_rows(curvatures, sample_size(H.point))
        block = weighted_gram(X1[rows], cast(weights, dtype))
        block.flat[:: len(block) + 1] += cast(H.ridge, dtype)
        factors.append(cholesky(block, FLOOR))
    return lambda g: loss.unshifted(np.array(list(map(cholesky_solve, factors, g))))


def diagonal(H: Hessian, dtype: type) -> LinearMap:
    """The Hessian's diagonal, which undoes differences of unit, for centred features.

    The loss's part counts for little. With more features than rows, most directions
    have the ridge's curvature alone, and the whole diagonal would make them unequal.
    """
    problem, loss = H.point.problem, H.point.loss
    c, ridge = cast(loss.curvatures + FLOOR, dtype), cast(H.ridge, dtype)
    entries = LOSS_SHARE * (c @ problem.data.squares(dtype)) + ridge
    mean: Floats = np.zeros(len(ridge), dtype)
    if problem.penalty.has_intercept:
        entries[:, -1] = INTERCEPT_SHARE * c.sum(axis=1) + ridge[-1]
        shares = c.sum(axis=0, keepdims=True) / c.sum()
        mean[:-1] = (shares @ problem.data.as_type(dtype))[0, :-1]
    inverse = 1 / entries
    U = _common_block(problem.data, c[0], mean, ridge) if len(c) == 1 else None

    def solve(g: Floats) -> Floats:
        steps = np.multiply(-g[:, -1:], mean, out=np.empty_like(g))
        steps += g  # the gradient, had the features been centred on `mean`
        if U is None:
            steps *= inverse
        else:
            steps[0, : len(U)] = cholesky_solve(U, steps[0, : len(U)])
            steps[0, len(U) :] *= inverse[0, len(U) :]
        steps[:, -1] -= steps @ mean
        return loss.unshifted(steps)

    return solve


def _common_block(
    data: Products, c: Floats, mean: Floats, ridge: Floats
) -> Floats | None:
    """The Cholesky factor of a block for the first, commonest columns of sparse data.

    In long documents, common words rise and fall together, which a diagonal cannot see.
    """
    X1: Any = data.X1
    if not data.is_sparse or X1.size < LONG_ROW * len(c):
        return None
    counts = np.diff(X1.indptr)[: min(MOST_COMMON, len(mean) - 1)]
    if (m := int(np.count_nonzero(counts > COMMON * len(c)))) < 2:
        return None
    rows, weights = sample_rows(c, COMMON_SAMPLE)
    sample = X1[:, :m][rows].astype(c.dtype).toarray() - mean[:m]
    return cholesky(weighted_gram(sample, LOSS_SHARE * weights) + np.diag(ridge[:m]))

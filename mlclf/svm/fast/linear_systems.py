"""The linear system of a step of `mlclf.svm.newton`, in its cheapest form.

It has an equation for each feature, or for each free example. If both are many,
conjugate gradients need no matrix. SciPy is imported only once a system is solved.
"""

import numpy as np

from mlclf.arrays import EPS, NOT_ZERO, Floats, Integers, Matrix
from mlclf.numerics.columns import dense, gram_of, summarise
from mlclf.numerics.gram import weighted_gram
from mlclf.numerics.solving import cholesky, cholesky_solve, conjugate_gradients
from mlclf.svm.fast import costs
from mlclf.svm.spaces import KernelSpace, Space

FEW_FEATURES = 64  # whose system is the more accurate, and costs next to nothing
FEWEST_ITERATIONS = 50  # that make conjugate gradients worth a try
ACCURACY = 1e-3  # their relative residual
ORDINARY = 0.99  # the share of the features that they do not rescale
LARGE_COLUMN, MOST_KEPT_APART = 1e8, 200  # beside which a Gram matrix loses the rest
COLLINEAR = 1e-11  # the share of a column's square that the others leave unexplained


def stiffness_limit(space: Space, n_free: int) -> float:
    """The stiffness beyond which rounding in a Gram matrix would spoil the step."""
    if not isinstance(space, KernelSpace):
        return np.inf
    return 1 / (10 * EPS * max(n_free, 10) ** 0.5 * space.longest**2 + NOT_ZERO)


def newton_step(
    space: Space, free: Integers, stiffness: Floats, g: Floats, g_b: float | None
) -> tuple[Floats, float, Floats]:
    """The steps in w, in b and in f + b. `g_b` is None if there is no intercept."""
    if isinstance(space, KernelSpace):
        # If the free examples are too many, a sample of them stands for all.
        stride = (len(free) - 1) // costs.max_order(space) + 1
        free, stiffness = free[::stride], stride * stiffness[::stride]
        z, none = space.scores(g)[free], np.empty((len(free), 0))
        da, _, db = solve_by_examples(space.gram(free), stiffness, z, g_b, none, g[:0])
        dw = -g
        dw[free] += da
        dz = space.scores(dw) + db
        dz[free] = -da / stiffness  # the same, but free of cancellation
        return dw, db, dz

    X, (direct, iteration) = space.X[free], costs.systems(space, len(free))
    affordable, solved = int(min(direct / iteration, costs.MOST_ITERATIONS)), False
    if affordable > FEWEST_ITERATIONS:
        dw, db, solved = step_by_iteration(X, stiffness, g, g_b, affordable)
    if not solved and direct < np.inf:
        narrow = X.shape[1] <= max(len(free), FEW_FEATURES)
        step = step_by_features if narrow else step_by_examples
        dw, db = step(X, stiffness, g, g_b)
    return dw, db, space.scores(dw) + db


def step_by_features(
    X: Matrix, stiffness: Floats, g: Floats, g_b: float | None
) -> tuple[Floats, float]:
    """The step in w and b from the Hessian itself, which has a row for each feature."""
    # Measured from the free examples' own mean, w and b do not interact.
    total = stiffness.sum()
    mean = np.zeros(len(g)) if g_b is None else stiffness @ X / total
    dw = _solve_ridge(X, mean, stiffness, 1.0, (g_b or 0.0) * mean - g)
    return dw, float(-(g_b or 0.0) / total - mean @ dw)


def step_by_examples(
    X: Matrix, stiffness: Floats, g: Floats, g_b: float | None
) -> tuple[Floats, float]:
    """The same step from the free examples' Gram matrix, smaller when X is wide."""
    squares = stiffness.sum() * summarise(X, stiffness).mean_square
    large = np.flatnonzero(squares > LARGE_COLUMN)
    large = large[np.argsort(-squares[large])[:MOST_KEPT_APART]]
    B = dense(X[:, large])
    if len(large):
        ordinary = np.ones(len(g))
        ordinary[large] = 0.0
        X = X * ordinary if isinstance(X, np.ndarray) else (X * ordinary).tocsr()
    da, dw_B, db = solve_by_examples(gram_of(X), stiffness, X @ g, g_b, B, g[large])
    dw = da @ X - g
    dw[large] = dw_B
    return dw, db


def solve_by_examples(
    G: Floats, stiffness: Floats, z: Floats, g_b: float | None, B: Floats, g_B: Floats
) -> tuple[Floats, Floats, float]:
    """The Newton step as a system with one equation for each free example.

    Most features enter only through their Gram matrix G and z, the scores of their part
    of the gradient. A few columns B, with gradient g_B, may be kept apart: those so
    large that G would lose the others beside them. Returns the steps in the free
    multipliers, in B's weights and in b.
    """
    from scipy.linalg.lapack import dtrtrs

    U = cholesky(G + np.diag(1 / stiffness), roundings=0)
    kept, penalty = B.shape[1], np.ones(B.shape[1])
    if g_b is not None:  # the intercept is one more column, with no penalty
        B = np.column_stack([B, np.ones(len(B))])
        g_B, penalty = np.append(g_B, g_b), np.append(penalty, 0.0)
    solved = dtrtrs(U, np.column_stack([z, B]), trans=True)[0]
    z, B = solved[:, 0], solved[:, 1:]
    step = g_B
    if len(g_B):
        step = _solve_ridge(B, 0 * g_B, np.ones(len(B)), penalty, z @ B - g_B)
    da = dtrtrs(U, z - B @ step)[0]
    return da, step[:kept], float(step[kept:].sum())


def step_by_iteration(
    X: Matrix, stiffness: Floats, g: Floats, g_b: float | None, max_iterations: int
) -> tuple[Floats, float, bool]:
    """The same step by conjugate gradients, with no matrix; and if they settled."""
    total, summary, XT = stiffness.sum(), summarise(X, stiffness), X.T
    mean = summary.mean if g_b is not None else np.zeros(len(g))
    # Rescaling the features that are far above the rest undoes a choice of units.
    diagonal = 1 + total * np.maximum(summary.mean_square - mean**2, 0.0)
    inverse = 1 / np.maximum(diagonal, np.quantile(diagonal, ORDINARY))

    def product(v: Floats) -> Floats:
        return v + XT @ (stiffness * (X @ v - mean @ v))

    right, limits = (g_b or 0.0) * mean - g, (ACCURACY, max_iterations)
    dw, _, used = conjugate_gradients(product, inverse.__mul__, right, *limits)
    return dw, float(-(g_b or 0.0) / total - mean @ dw), used < max_iterations


def _solve_ridge(
    X: Matrix, mean: Floats, s: Floats, penalty: Floats | float, right: Floats
) -> Floats:
    """Solve ``(A.T @ A + diag(penalty)) x = right`` for ``A = sqrt(s) (X - mean)``."""
    d, root = len(mean), np.sqrt(s)[:, None]
    if isinstance(X, np.ndarray):
        H = uncentred = weighted_gram(X - mean, s)
    else:
        uncentred = weighted_gram(X, s)
        H = uncentred - np.outer(mean, mean * s.sum())
    H.flat[:: d + 1] += penalty
    R = cholesky(H, roundings=0)
    if (R.diagonal() ** 2 < COLLINEAR * uncentred.diagonal()).any():
        # Nearly collinear columns: QR finds the same factor without squaring them.
        R, step = np.diag(np.sqrt(penalty * np.ones(d))), 4 * d + 1000
        for i in range(0, len(s), step):
            A = (dense(X[i : i + step]) - mean) * root[i : i + step]
            R = np.asarray(np.linalg.qr(np.vstack([A, R]), mode="r"))
    return cholesky_solve(R, right)

"""The stopping rule's proof: a dual objective D, which J* cannot be below.

Since lse(z) ≥ q·z + entropy(q) for any probabilities q, every Q gives the bound

    J* ≥ D(Q) = C Σᵢ entropy(Qᵢ) - R*(U),    U = C (Y - Q)ᵀ X,

where R* is the penalty's conjugate. Because the intercepts are free, Q must predict
each class's total exactly. We take Q = P (1 + T), the probabilities that Newton's step
would give if they moved linearly. Then J - D(Q) is very nearly what the step gains,
however large C or the features are, so D(Q) certifies the point at which it ends.
"""

import numpy as np

from mlclf.arrays import EPS, Floats, inner
from mlclf.linear.objective import Point, without_features
from mlclf.linear.penalty import soft_threshold
from mlclf.numerics.solving import FLOOR, cholesky, cholesky_solve

LEAST_T = -0.9  # so that Q stays positive


def lower_bound(point: Point, dZ: Floats, near_rounding: bool = False) -> float:
    """D(Q), or less, for the Q that a change dZ in the scores gives; -inf if none does.

    With `near_rounding`, U may give up the rounding error of its own sums, as it would
    for data that differ from these in their last digits.
    """
    problem, loss, rows = point.problem, point.loss, len(point.W1)
    sP = problem.outcomes.s * loss.P
    T = loss.log_change(dZ)
    if T.min() < LEAST_T:  # harmless if it is only among negligible probabilities
        np.maximum(T, LEAST_T, out=T)
        T -= np.einsum("kn,kn->n", loss.P, T)
    if problem.penalty.has_intercept:
        T += _intercept_correction(point, sP[-rows:], T[-rows:])
    if T.min() < -1 and sP[T < -1].any():
        return -np.inf

    moved = np.multiply(sP, T, out=sP)  # s (Q - P)
    slopes = loss.P_minus_Y + moved[-rows:]  # s (Q - Y)
    sizes = np.abs(loss.P_minus_Y) + np.abs(moved[-rows:])
    rounding = (8 + T.shape[1] ** 0.5) * EPS
    U = -(slopes @ problem.data.double)
    if problem.penalty.has_intercept:
        if np.abs(U[:, -1]).max() > rounding * sizes.sum():
            return -np.inf
        U[:, -1] = 0.0
    choices = [U]
    if near_rounding:
        noise = rounding * (sizes @ abs(problem.data.X1))
        choices.append(soft_threshold(U, noise))

    # The entropy is E + ⟨W, U⟩ - KL(Q ‖ P). That KL is Σₖ P ((1 + T) log(1 + T) - T),
    # which Taylor's series to T⁴ bounds above.
    KL = 0.0
    for coefficient in (1 / 2, -1 / 6, 1 / 3):
        KL += coefficient * inner(moved, T)
        moved *= T
    return max(_dual(point, loss.E + inner(point.W1, U) - KL, U) for U in choices)


def _dual(point: Point, entropy: float, U: Floats) -> float:
    """D at Y + θ (Q - Y), whose entropy, being concave, is at least θ times Q's."""
    penalty = point.problem.penalty
    theta = penalty.reach(U)
    conjugate = penalty.conjugate(theta * U)
    if conjugate > theta * entropy / 2 > 0:  # far from the optimum: keep D positive
        theta *= theta * entropy / (2 * conjugate)
        conjugate = penalty.conjugate(theta * U)
    return theta * entropy - conjugate


def last_lower_bound(point: Point) -> float:
    """What gradients alone can prove, for a fit that has been cut short."""
    still, start = np.zeros_like(point.Z), without_features(point.problem)
    return max(lower_bound(start, still), lower_bound(point, still))


def _intercept_correction(point: Point, sP: Floats, T: Floats) -> Floats:
    """What to add to T so that Q predicts each class's total weight exactly.

    The condition is linear in a change of the intercepts, so one solve meets it.
    """
    loss, free = point.loss, point.loss.free
    excess = loss.P_minus_Y.sum(axis=1) + np.einsum("kn,kn->k", sP, T)
    H = -(sP @ loss.P[-len(sP) :].T)
    np.fill_diagonal(H, loss.curvatures.sum(axis=1))
    db = np.zeros((len(sP), 1))
    db[free, 0] = cholesky_solve(cholesky(H[free][:, free], FLOOR), -excess[free])
    return loss.log_change(db)


def rounding_gap(point: Point, drift: float, negligible: float) -> float:
    """What the relative gap gains from rounding the data and the published weights.

    Each term of a score may be out in its last digit, and an intercept by `drift`. A
    loss's second derivative along such a move is at most (2 move)² times the loss.
    """
    W1, X1, slopes = np.abs(point.W1), point.problem.data.X1, point.loss.P_minus_Y
    error = 2 * EPS * float(W1.sum(axis=1).max())  # no entry of X1 is above 1
    first, second = 2 * error, 4 * error**2  # since Σ |P - Y| is at most 2 E
    if first + second > negligible:  # worth a closer look, score by score
        errors = 2 * EPS * (W1 @ abs(X1).T)
        first = inner(np.abs(slopes), errors) / point.J
        second = 4 * np.abs(slopes).sum(axis=0) @ errors.max(axis=0) ** 2 / point.J
    first += drift * np.abs(slopes.sum(axis=1)).sum() / point.J
    return float(8 * EPS + first + (second + 4 * drift * drift) * np.exp(2 * drift))

"""Maximum likelihood: Newton's method with no penalty, where there may be no answer.

A maximum exists exactly when some strictly positive probabilities Q satisfy the
equations that P satisfies there, Σᵢ sᵢ (Qᵢ - Yᵢ) xᵢ = 0 (Stiemke's lemma). The
probabilities Q = P (1 + T) that Newton's step predicts satisfy them, so a step with
T > -1 proves that the classes overlap. Only if no step does is a linear programme
asked for a direction that separates them.
"""

import numpy as np

from mlclf.convergence import Progress
from mlclf.linear import separation
from mlclf.linear.collinearity import Collinear, gram, is_well_conditioned
from mlclf.linear.fast.costs import MOST_EXACT
from mlclf.linear.fast.steering import Steering
from mlclf.linear.newton import newton_step, take
from mlclf.linear.objective import Hessian, Point

ROUGH_STEPS = 25  # at most, before a large problem turns to exact steps
SUSPICIOUS_STEPS = 50  # where there is a maximum, Newton seldom needs so many
NEAR, CONVERGED = 1e-8, 1e-14  # decrements, as shares of E
SETTLED = 0.01  # the largest |T| in a step that proves overlap, with room for rounding


def maximise_likelihood(
    point: Point, max_iter: int, progress: Progress | None
) -> tuple[Point, float, int]:
    """Return the best point, an estimate of its ``(E - E*) / E*``, and the steps taken.

    Raises `separation.Separated` if there is none, and `Collinear` if there are many.
    """
    problem, steering, overlap = point.problem, Steering(point), False
    if separation.lone_features(problem.data.X1, problem.outcomes.y).any():
        raise separation.Separated
    directions = steering.directions
    for t in range(1, max_iter + 1):
        if not directions.direct and (steering.decrement < NEAR or t > ROUGH_STEPS):
            _require_few_unknowns(len(point.loss.free) * point.W1.shape[1])
            directions.direct = True
        start, undamped = point, steering.damping == 0
        step = newton_step(start, steering)
        point = take(start, step, steering)
        if progress is not None:
            progress(t, point.J, steering.decrement)
        if separation.is_perfect(point):
            raise separation.Separated(completely=True)
        converged = steering.decrement < CONVERGED or steering.idle > 0
        if not (directions.direct and (converged or t >= SUSPICIOUS_STEPS)):
            continue

        T = start.loss.log_change(step.dZ)[start.loss.P > 0]
        settled = converged and undamped and np.abs(T).max() < SETTLED
        if not overlap:
            H, _ = Hessian(start, problem.penalty.ridge).in_pivot_form()
            if not (settled and is_well_conditioned(H)):
                _require_one_answer(point)
            overlap = True
        if settled:
            return point, steering.decrement, t
        if converged:
            steering.damping = 0.0
        if steering.stalled:
            break
    return point, np.inf, t


def _require_one_answer(point: Point) -> None:
    X1, outcomes = point.problem.data.X1, point.problem.outcomes
    rivals = np.arange(outcomes.K)[:, None] != outcomes.y
    even = separation.balanced(X1)
    if separation.raisable(even, outcomes.y, rivals, point.loss.P).any():
        raise separation.Separated
    if not is_well_conditioned(gram(X1)):
        raise Collinear


def _require_few_unknowns(unknowns: int) -> None:
    if unknowns > MOST_EXACT:
        raise ValueError(
            "With C=inf a fit must rule out separation, which it can do for up to "
            f"{MOST_EXACT} coefficients; this model has {unknowns}. So many nearly "
            "always separate the classes. Use a finite C."
        )

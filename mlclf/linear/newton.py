"""Newton's method (book/logistic-regression.ipynb).

Each step solves H δ = -g and moves by η δ. The method stops when the duality gap proves
that J is within `tol` of its least value, J*.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mlclf.arrays import EPS, Floats, inner
from mlclf.convergence import Progress
from mlclf.linear.certificate import last_lower_bound, lower_bound
from mlclf.linear.fast.steering import Steering
from mlclf.linear.objective import Hessian, Point
from mlclf.numerics.threads import check_interrupt

ARMIJO = 0.1  # the share of the decrement that a step must gain
# A full step gains 1/2 of the decrement on a quadratic, and 1 - 1/e = 0.63 on exp(-z).
FLATTENING = 0.58
LONGEST, SHORT, SHORTEST = 4, 0.01, 1e-30  # values of η
LEAST_BOUND = 1e-300  # above 0, since the gap is relative to it
FAR = 1e8  # a squared length of step that leaves rounding error in reused scores


@dataclass(frozen=True)
class Step:
    """Newton's direction δ, and what a step with η = 1 would do."""

    delta: Floats
    dZ: Floats  # the change in the scores
    decrement: float  # -g·δ: twice the fall in J, if J were quadratic
    forecast_gap: float  # the duality gap to expect after it


def minimise(
    point: Point, tol: float, max_iter: int, progress: Progress | None
) -> tuple[Point, float, int]:
    """From `point`, return a better one, a bound on (J - J*) / J*, and the steps."""
    steering = Steering(point)
    bound = LEAST_BOUND  # J* has been proved to be at least this
    for t in range(1, max_iter + 1):
        allowed = point.J * tol / (1 + tol)
        step = newton_step(point, steering, allowed)
        if step.forecast_gap <= allowed:  # only then is the proof worth its cost
            bound = max(bound, lower_bound(point, step.dZ, steering.near_rounding))
        point = take(point, step, steering)

        last = t == max_iter or steering.stalled
        if last:
            bound = max(bound, last_lower_bound(point))
        gap = max((point.J - bound) / bound, 0.0)
        if progress is not None:  # until the proof, show what the gradients can prove
            shown = max(bound, last_lower_bound(point))
            progress(t, point.J, max(point.J / shown - 1, 0.0))
        if (gap <= tol and steering.kept_zeros) or last:
            break
    return point, gap, t


def newton_step(point: Point, steering: Steering, allowed: float = 0.0) -> Step:
    """Solve H δ = -g: roughly while far away, and at best to the gap `allowed`."""
    check_interrupt()
    W1, g, R = point.W1, point.g, point.problem.penalty
    H = Hessian(point, R.ridge + steering.damping)
    if R.is_smooth and steering.affords_inverse:
        delta, leftover = H.inverse()(-g), 0.0
    elif R.is_smooth:
        delta, leftover = steering.iterate(H, -g, allowed)
    else:  # g is the loss's gradient alone: see `proximal`
        delta, leftover = steering.solve_with_corners(H, allowed)
    decrement = -inner(g, delta)
    if not R.is_smooth:
        decrement += R.value(W1) - R.value(W1 + delta)
    gap = leftover + decrement * (decrement / point.J)  # the relative error is squared
    return Step(delta, point.problem.scores(delta), decrement, gap)


def take(start: Point, step: Step, steering: Steering) -> Point:
    """Move along the step as far as the line search says."""

    def along(eta: float) -> Point:  # reusing the scores saves a product with the data
        return Point(
            start.problem, start.W1 + eta * step.delta, start.Z + eta * step.dZ
        )

    eta, point = line_search(start, along, abs(step.decrement), 16 * EPS * start.J)
    length = inner(step.delta, step.delta)
    if eta * eta * length > FAR:
        point = Point(point.problem, point.W1)
    steering.learn(start.J, point.J, eta, abs(step.decrement), length)
    return point


def line_search(
    start: Any,
    along: Callable[[float], Any],
    decrement: float,
    rounding: float,
    longest: float = LONGEST,
) -> tuple[float, Any]:
    """The step size η, and the point there: 1 if it can, halved until J falls enough.

    Far from the optimum the loss flattens like exp(-z) and Newton's step is too short.
    So if J falls by more than predicted, η is doubled for as long as that pays.
    """
    eta, best = 1.0, along(1.0)
    if FLATTENING * decrement + rounding < start.J - best.J:
        while eta < longest and (trial := along(2 * eta)).J < best.J:
            eta, best = 2 * eta, trial
    while not start.J - best.J + rounding >= ARMIJO * eta * decrement:
        eta /= 2 if eta > SHORT else 16
        if eta < SHORTEST:
            return 0.0, start
        best = along(eta)
    return eta, best

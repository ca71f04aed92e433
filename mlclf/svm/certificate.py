"""From multipliers to a model, and its duality gap (``book/solving-the-dual.ipynb``).

For any w and b, with margins m and slacks ``xi = max(0, 1 - m)``, and any feasible lam,
the primal objective J exceeds the dual objective D by

    J - D = |w - sum(a phi(x))|^2 / 2 + sum((upper - lam) xi + lam max(0, m - 1)).

The optimum lies between D and J, so (J - D) / D bounds J's relative distance from it.
No term is negative, so the sum is accurate even when J and D agree to many digits.
The gap here allows for typical rounding. `mlclf.svm.proof` allows for the worst.
"""

from typing import NamedTuple

import numpy as np

from mlclf.arrays import EPS, Floats
from mlclf.numerics.compiler import compiled
from mlclf.svm.problem import Dual

OVERLAP = (
    "There is no hard margin (C=inf): the classes overlap, so no boundary of this "
    "kernel separates them by more than rounding error. Give C a finite value, such as "
    "1.0, to allow a soft margin."
)
FLAT = 1e-13  # a relative slope this small is rounding in a sum of weights


class OverlapError(ValueError):
    """A hard margin was asked of classes that no hyperplane separates."""


class Certificate(NamedTuple):
    """A model, and how far it is from the best one."""

    a: Floats  # (n,) signed multipliers
    w: Floats  # the weights, in the problem's space
    f: Floats  # (n,) scores before the intercept
    b: float
    objective: float  # J
    gap: float  # (J - D) / D
    violation: float  # the furthest that a margin lies from where KKT wants it
    rounding: float  # the most to expect in a support vector's margin
    drift: Floats | float  # a bound on any error that f gathered by being updated


@compiled(error_model="numpy")
def duality_gap(
    lam: Floats,
    upper: Floats,
    inside: Floats,
    rounding: Floats,
    penalty: float,
    mismatch: float,
    shrink: float,
) -> tuple[float, float, float, float]:
    """J, (J - D) / D, the KKT violation, and a support vector's most rounding.

    `inside` is ``1 - m``, to within `rounding`. `penalty` is ``|w|^2 / 2``, and
    `mismatch` the distance from w to ``sum(a phi(x))``. To make ``sum(a)`` exactly 0,
    each lam may yet have to lose the share `shrink`.
    """
    J, J_minus_D, violation, most_rounding = penalty, mismatch**2 / 2, 0.0, 0.0
    for i in range(len(lam)):
        xi_most, xi_least = inside[i] + rounding[i], inside[i] - rounding[i]
        if xi_least > 0:
            J += upper[i] * xi_least
        if xi_most > 0:  # it has slack, so lam should be at its upper bound, C
            J_minus_D += (upper[i] - lam[i] + shrink * lam[i]) * xi_most
        if lam[i] < upper[i]:
            violation = max(violation, inside[i])
        if lam[i] > 0:  # it should not be beyond its margin
            J_minus_D += lam[i] * max(-xi_least, 0.0)
            violation = max(violation, -inside[i])
            most_rounding = max(most_rounding, rounding[i])
    D = J - J_minus_D if J_minus_D < J else 0.0  # both may be infinite
    gap = J_minus_D / D if D > 0 else np.inf
    return J, gap + 4 * EPS, violation, most_rounding


def best_intercept(problem: Dual, f: Floats) -> float:
    """The b that minimises the hinge loss of the scores f; of several, the midpoint.

    At the optimum that is the chapter's b, and before it this one has the smaller gap.
    The loss has a kink at each y - f, where its slope rises by that example's upper
    bound. The slope starts at minus the positives' total, so b is a weighted quantile.
    """
    if not problem.intercept:
        return 0.0
    kinks = problem.y - f
    if problem.hard:
        positive = problem.y > 0
        return float(kinks[positive].max() + kinks[~positive].min()) / 2
    order, needed = kinks.argsort(), problem.high.sum()
    rise = problem.upper[order].cumsum()
    ends = rise[:-1].searchsorted((needed * (1 - FLAT), needed * (1 + FLAT)))
    return sum(kinks[order[ends]].tolist()) / 2


def clearance(problem: Dual, lam_total: float, rounding: Floats) -> Floats:
    """How far beyond its margin to put each example, signed by its label.

    If one example's weight exceeds all the multipliers together, even a rounding error
    inside its margin may cost more than the gap allows. Keeping clear costs nothing.
    """
    return 3 * rounding * problem.y * ((problem.upper > lam_total) & (not problem.hard))


def certify(
    problem: Dual,
    a: Floats,
    w: Floats,
    f: Floats,
    mismatch: float = 0.0,
    drift: Floats | float = 0.0,
    stretch: bool = True,
) -> Certificate:
    """Complete the model with feasible multipliers a, weights w and their scores f."""
    y, upper, space = problem.y, problem.upper, problem.space
    lam, total = a * y, float(a @ y)
    if problem.hard and total > 0 and space.vanishes(a, f):
        # With sum(a) = 0, w is a multiple of the step from a point in one class's
        # convex hull to a point in the other's. If it is zero, the hulls meet.
        raise OverlapError(OVERLAP)
    rounding = space.rounding(w) + (EPS + problem.allowance)
    heavy = problem.heaviest > total
    b = best_intercept(problem, f - clearance(problem, total, rounding) if heavy else f)
    m = y * (f + b)
    rounding += EPS * abs(b)

    # When no example should be inside the margin, a large C magnifies the least
    # shortfall. Stretching the model until the worst margin is 1 costs far less.
    worst = float((m - 2 * rounding).min())
    if stretch and 0 < worst < 1 and (lam < worst * upper).all():
        a, lam, w, f, m = a / worst, lam / worst, w / worst, f / worst, m / worst
        b, rounding = b / worst, rounding / worst
        mismatch, drift = mismatch / worst, drift / worst

    penalty = space.dot(w, w, f) / 2
    measures = duality_gap(lam, upper, 1 - m, rounding, penalty, mismatch, 0.0)
    return Certificate(a, w, f, b, *measures, drift)


def beats_a_constant(
    walls: Floats, intercept: bool, measures: tuple[float, ...], slack: float
) -> bool:
    """Whether J - D is small beside what the features gain over a constant score.

    With a rare class that gain may be far below ``tol * J``. Any w near 0 then has a
    small gap, but ranks the examples by the solver's leftovers. `walls` is y * upper,
    and the `measures` are J, the gap, ``|w|^2 / 2`` and the rounding in that.
    """
    J, gap, penalty, noise = measures
    if slack == np.inf or gap * J < slack * (penalty - noise):
        return True
    positive, negative = float(walls[walls > 0].sum()), -float(walls[walls < 0].sum())
    constant = 2 * min(positive, negative) if intercept else positive + negative
    return gap * J < slack * (constant - J - 3 * noise)

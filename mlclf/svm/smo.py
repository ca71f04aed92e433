"""Sequential minimal optimisation (``book/solving-the-dual.ipynb``).

`mlclf.svm.problem` states D in the signed multipliers ``a = lam * y``, which can rise
as far as `high` and fall as far as `low`. Raising a[i] and lowering a[j] by the same h
keeps ``sum(a) = 0``, and changes D by

    h (E[j] - E[i]) - eta h^2 / 2,    where eta = G[i, i] + G[j, j] - 2 G[i, j].

Each step selects a pair, goes to this parabola's peak or to the wall of the box, and
updates the errors ``E = G @ a - y``. It stops when no pair violates the KKT conditions
by over epsilon. All that is `take_steps`. Then `mlclf.svm.certificate` finds b and the
duality gap, and `mlclf.svm.solve` tests that against `tol`.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from mlclf.arrays import NOT_ZERO, Floats
from mlclf.numerics.compiler import compiled
from mlclf.svm.certificate import Certificate, certify
from mlclf.svm.fast.argmax import LEAST, argmax_of, tagged
from mlclf.svm.fast.cache import SMALL
from mlclf.svm.fast.working_sets import WorkingSets
from mlclf.svm.margins import as_signs
from mlclf.svm.problem import Dual
from mlclf.svm.spaces import FeatureSpace

LEAST_ETA = 1e-12  # relative. Copies of one example have eta = 0, and step to a wall
LEAST_EPSILON = 1e-12
AIM = 5  # epsilon starts at tol / AIM: aiming low costs less than a second certificate
LEAST_SHARE, MOST_SHARE = 1e-3, 0.25  # of epsilon, that the next one is
FEW_EXAMPLES = 32  # which are as soon made exact


@compiled(inline="always")
def most_violating(E: Floats, a: Floats, low: Floats, high: Floats) -> tuple[int, int]:
    """The least E of those that can rise, and the greatest of those that can fall."""
    rising = falling = LEAST
    for t in range(len(a)):
        can_rise, can_fall = a[t] < high[t], a[t] > low[t]
        rising = max(rising, tagged(-E[t] if can_rise else -np.inf, t))
        falling = max(falling, tagged(E[t] if can_fall else -np.inf, t))
    return argmax_of(rising), argmax_of(falling)


@compiled(inline="always")
def best_partner(
    i: int, G: Floats, diagonal: Floats, E: Floats, a: Floats, low: Floats
) -> tuple[int, float]:
    """Second-order selection: the j whose parabola peaks highest, and its eta."""
    best, E_i, G_ii = LEAST, E[i], diagonal[i]
    floor = LEAST_ETA * abs(G_ii) + NOT_ZERO
    for t in range(len(a)):
        slope, eta = max(E[t] - E_i, 0.0), max(G_ii + diagonal[t] - 2 * G[i, t], floor)
        can_fall = a[t] > low[t]
        best = max(best, tagged(slope * slope / eta if can_fall else -1.0, t))
    j = argmax_of(best)
    return j, max(G_ii + diagonal[j] - 2 * G[i, j], floor)


@compiled(error_model="numpy")
def take_steps(
    G: Floats,
    E: Floats,
    a: Floats,
    low: Floats,
    high: Floats,
    intercept: bool,
    epsilon: float,
    share: float,
    max_steps: int,
) -> int:
    """Change a and E until the violation is epsilon, or that `share` of what it was.

    Returns the number of steps. There may be at most 1,023 examples.
    """
    diagonal = np.empty(len(a))
    for t in range(len(a)):
        diagonal[t] = G[t, t]
    for step in range(max_steps):
        i, steepest = most_violating(E, a, low, high)
        least = E[i] if a[i] < high[i] else np.inf
        greatest = E[steepest] if a[steepest] > low[steepest] else -np.inf
        violation = greatest - least if intercept else max(greatest, -least)
        if step == 0:
            epsilon = max(epsilon, share * violation)
        if violation <= epsilon:
            return step

        if intercept:
            j, eta = best_partner(i, G, diagonal, E, a, low)
            h = (E[j] - E[i]) / eta
            # Platt's clip to [L, H]. Landing exactly on a wall makes zeros true zeros.
            room_i, room_j = high[i] - a[i], a[j] - low[j]
            h = min(h, room_i, room_j)
            a[i] = high[i] if h == room_i else a[i] + h
            a[j] = low[j] if h == room_j else a[j] - h
            for t in range(len(a)):
                E[t] += h * (G[i, t] - G[j, t])
        else:  # there is no sum to keep, so one multiplier can move alone
            i = i if -least > greatest else steepest
            peak = a[i] - E[i] / max(diagonal[i], NOT_ZERO)
            moved = min(max(peak, low[i]), high[i])
            h, a[i] = moved - a[i], moved
            for t in range(len(a)):
                E[t] += h * G[i, t]
    return max_steps


def smo(problem: Dual, a: Floats, tol: float) -> Iterator[Certificate]:
    """Improve the feasible multipliers a, lowering epsilon for as long as asked.

    `WorkingSets` takes the steps on a few hundred examples at a time. This ends when
    they stall, or have used about the time that Newton's method would need.
    """
    E = problem.space.scores(problem.space.weights(a)) - problem.y
    sets = WorkingSets(problem, a, E, take_steps)
    epsilon = first_epsilon(len(a), tol)
    while True:
        moved = sets.advance(epsilon)
        yield (found := sets.certificate())
        if sets.crawling() or (not moved and epsilon == LEAST_EPSILON):
            return
        if found.violation <= 2 * epsilon or not moved:
            epsilon = next_epsilon(epsilon, tol, found.gap)


def first_epsilon(n: int, tol: float) -> float:
    """A gap of tol needs a violation of about tol."""
    return max(tol / AIM if n > FEW_EXAMPLES else 0.0, LEAST_EPSILON)


def next_epsilon(epsilon: float, tol: float, gap: float) -> float:
    """The violation was met but the gap was not, and they fall in proportion."""
    share = min(max(MOST_SHARE * tol / gap, LEAST_SHARE), MOST_SHARE)
    return max(epsilon * share, LEAST_EPSILON)


def single_steps(X: ArrayLike, y: ArrayLike, C: float) -> Iterator[Certificate]:
    """Replay SMO on a few rows with the linear kernel: a = 0, then after every step.

    Examples
    --------
    >>> from mlclf.svm.smo import single_steps
    >>> [step.a for step in single_steps([[1], [3]], [-1, 1], C=1.0)]
    [array([0., 0.]), array([-0.5,  0.5])]
    """
    space = FeatureSpace(np.array(X, dtype=np.float64), False, capacity=0)
    n = len(space.diagonal)
    if n > SMALL:
        raise ValueError(f"single_steps takes at most {SMALL} rows, but X has {n}.")
    problem = Dual(space, as_signs(y, n), np.full(n, float(C)), intercept=True)
    G, a, box = space.gram(np.arange(n)), np.zeros(n), (problem.low, problem.high)
    for _ in range(1000 * n):
        yield certify(problem, a.copy(), space.weights(a), G @ a, stretch=False)
        if not take_steps(G, G @ a - problem.y, a, *box, True, 1e-9, 0.0, 1):
            return

"""Taking the steps of `mlclf.svm.coordinate`, in the order that pays.

* *Implicit centring.* Rows that share a large common part slow the descent. Taking
  their mean away would fill a sparse table, so its effect is kept in two numbers.
* *Shuffling.* A fresh order in each sweep converges far sooner than a fixed one.
* *Momentum.* Each step also repeats a share of that multiplier's last one, which
  speeds the climb along a ridge. A share below a half is safe: the objective, less
  ``share * curvature * step^2 / 2`` for every last step, rises with each step.
* *Shrinking.* An example that is firmly held at a bound leaves the sweeps, until a
  check of all the scores shows that it is needed again.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlclf.arrays import NOT_ZERO, Floats, Integers
from mlclf.numerics.columns import row_parts
from mlclf.numerics.compiler import compiled
from mlclf.svm.certificate import Certificate, certify
from mlclf.svm.coordinate import step
from mlclf.svm.fast import costs
from mlclf.svm.problem import Dual
from mlclf.svm.spaces import FeatureSpace

_SWEEPS_PER_CHECK = 20  # the most work between certificates, in passes over all rows
_AIM, _LEAST_AIM = 0.7, 1e-14  # the sweeps' own estimate of the gap, as a share of tol
_GENTLE = 0.01  # Gamma, as a share of a typical row's curvature
_SHORT = 0.05  # a row below this share of the mean square length counts as that long
_FIRMLY = 1 / 3  # of the last sweep's violation: a slope that holds a row at its bound
_WARM_UP = 8  # sweeps, after which momentum has half its final share


def coordinate_descent(
    problem: Dual, space: FeatureSpace, a: Floats, tol: float
) -> Iterator[Certificate]:
    """Improve the feasible multipliers a, reporting after every few sweeps.

    Ends when Newton's method seems the quicker way on.
    """
    X, y, n = space.X, problem.y, len(a)
    along, Gamma = _centring(space) if problem.intercept else (np.zeros(n), 0.0)
    curvature = np.maximum(space.diagonal - 2 * along + Gamma, NOT_ZERO)
    starts, columns, x = row_parts(X)
    columns = np.zeros(0, np.uint32) if columns is None else columns
    fixed = starts, columns, x, (y, problem.low, problem.high, along, curvature, Gamma)
    w = space.weights(a) if a.any() else np.zeros(X.shape[1])
    a, b, last_step = a.copy(), 0.0, np.zeros(n)
    active: Integers = np.arange(n)
    enough, work, sweeps = _AIM * tol, 0.0, 0
    gaps = [np.inf] * 4
    while True:
        state = a, w, last_step, b, float(a.sum()), float(y @ a - w @ w / 2), sweeps
        limits = enough, _SWEEPS_PER_CHECK * n
        b, visits, sweeps = _sweeps(*fixed, state, active, limits)
        balanced = problem.feasible(a)
        balanced_w = space.weights(balanced)
        certificate = certify(problem, balanced, balanced_w, space.scores(balanced_w))
        yield certificate

        work += costs.sweeps(space, visits)
        gaps.append(min(certificate.gap, gaps[-1]))
        if work > costs.patience_with_sweeps(problem, a, gaps, tol):
            return
        if visits < _SWEEPS_PER_CHECK * n:  # the sweeps stopped too soon
            enough /= 4
            if enough < _LEAST_AIM:
                return
        scores = certificate.f + certificate.b
        active = problem.unsettled(a, scores, certificate.violation)


def _centring(space: FeatureSpace) -> tuple[Floats, float]:
    """`along`, and a Gamma that is gentle beside the centred rows' curvature.

    Centring takes ``along[i] + along[j]`` from the dot product of two rows. Short rows
    count for more in the mean, or a few long ones would set everyone's pace.
    """
    weight = 1 / (space.diagonal + _SHORT * space.diagonal.mean() + NOT_ZERO)
    weight /= weight.sum()
    mean = space.weights(weight)
    along = space.scores(mean) - mean @ mean / 2
    return along, _GENTLE * float(weight @ (space.diagonal - 2 * along))


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def _sweeps(
    starts: Any, columns: Any, x: Any, fixed: Any, state: Any, active: Any, limits: Any
) -> tuple[float, int, int]:
    """Sweep over the active examples until the relative gap seems to be `enough`.

    Changes a, w and last_step in place. Returns b, the visits and the sweeps so far.
    """
    y, low, high, along, curvature, Gamma = fixed
    (a, w, last_step, b, total, D, sweeps), (enough, max_visits) = state, limits
    size, visits, settled, seed = len(active), 0, np.inf, sweeps + 1
    while visits < max_visits:
        for t in range(size - 1, 0, -1):
            seed = seed * 48271 % 2147483647  # the "minimal standard" generator
            other = seed * (t + 1) >> 31
            active[t], active[other] = active[other], active[t]

        share = sweeps / (sweeps + _WARM_UP) / 2  # early steps say little of later ones
        violation, gap, kept = 0.0, 0.0, 0
        for t in range(size):
            i = active[t]
            up, down = high[i] - a[i], a[i] - low[i]
            target = y[i] - (b + (Gamma - along[i]) * total)
            rule = target, curvature[i], low[i], high[i], share * last_step[i]
            slope, h = step(starts, columns, x, i, a, w, rule)
            room = up if slope > 0 else down
            active[kept] = i
            kept += (room > 0) | (abs(slope) <= settled)
            if room == 0:
                continue
            violation = max(violation, abs(slope))
            gap += min(room, 1e100) * abs(slope)  # this example's part of J - D
            last_step[i] = h * ((low[i] < a[i]) & (a[i] < high[i]))
            total, b = total + h, b - h * along[i]
            D += h * (slope - h * curvature[i] / 2)

        b += Gamma * total
        visits, sweeps = visits + size + 1, sweeps + 1
        size, settled = kept, violation * _FIRMLY
        if gap <= enough * D:
            break
    return b, visits, sweeps

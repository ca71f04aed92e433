"""The elastic net's Newton step: `proximal.proximal_direction`, found more quickly.

Working set: most weights are zero and have no reason to move, so only the others, and
the few that most want to join them, take part.

Coordinate descent finds which of those are zero, and the signs of the rest. It crawls
where features are correlated; but with the signs known the problem is smooth, and one
linear solve finishes it. The two take turns.
"""

from dataclasses import dataclass

import numpy as np

from mlclf.arrays import Floats
from mlclf.linear.fast.coordinates import AsMatrix, Factor, Quadratic, quadratic_for
from mlclf.linear.objective import Hessian
from mlclf.numerics.threads import check_interrupt

FEWEST_NEW = 100  # weights that may join the working set; or as many as it has
NEARLY = 0.9  # of the pull that moves a weight from zero: the step may supply the rest
FEWEST_SOLVES, MOST_SOLVES = 40, 1000  # to allow in one step: more if they are small
SOLVE_WORK = 10**8  # their number, times the square of their size
LONG_STEPS = 1.0, 0.5, 0.1  # to try, before one that stops where a weight reaches zero
SURE = 30  # a decrement of so many allowed gaps is sure to be the last
ROWS_PER_NEW = 8  # in sparse data, where a rare column costs little
MARGIN = 0.5  # of the allowed gap, for an inexact δ


def elastic_net_direction(
    H: Hessian, l1_ratio: float, accuracy: float, allowed: float, factor: Factor
) -> tuple[Floats, float]:
    """δ, and the duality gap that its error may leave."""
    point, penalty = H.point, H.point.problem.penalty
    W1, unit = point.W1, np.append(penalty.unit, [0.0] * penalty.has_intercept)
    l1 = l1_ratio * penalty.one_over_C * unit
    ks, ms = _working_set(H, l1)
    delta = np.zeros_like(W1)
    if len(ms) == 0:
        return delta, 0.0
    w, l1, l2 = W1[ks, ms], l1[ms], (1 - l1_ratio) * penalty.one_over_C * unit[ms] ** 2
    g = point.g[ks, ms] + l2 * w
    ridge, slopes = l2 + H.ridge[ms], _slopes(w, g, l1)
    model = _Model(quadratic_for(point, ks, ms, ridge, factor), w, l1, 0 * w, g.copy())

    # The slope that each weight may be left with, if the gap is to be as allowed.
    aim = MARGIN * allowed
    fine = l1 * (aim / point.J) if l1_ratio == 1 else np.sqrt(l2 * (2 * aim / len(w)))
    fine[l1 == 0] = fine.min(initial=np.inf, where=l1 > 0)
    roots = np.sqrt(model.H.diagonal)
    rough = accuracy * (slopes / roots).max() * roots
    model.minimise(np.maximum(rough, fine))
    decrement = -g @ model.d - l1 @ (np.abs(w + model.d) - np.abs(w))
    is_last = decrement * (decrement / point.J) <= aim
    if l1_ratio == 1 and not isinstance(model.H, AsMatrix):  # a proof is then dear
        is_last = decrement <= SURE * aim
    leftover = aim if is_last and model.minimise(fine) else np.inf
    if leftover == aim and isinstance(model.H, AsMatrix):  # every digit comes cheap
        model.smooth_step(fine)

    delta[ks, ms] = model.d
    if l1_ratio == 1 and len(W1) > 1:
        _centre(W1, delta, np.unique(ms[l1 > 0]))
    return delta, leftover


def _centre(W1: Floats, delta: Floats, columns: np.ndarray) -> None:
    """Change δ so that 0 is a median of each column, which makes ‖W + δ‖₁ least.

    The softmax ignores a shift common to the classes, so H has no curvature that way,
    and what is added to H against rounding can slow the descent to a crawl.
    """
    new = W1[:, columns] + delta[:, columns]
    ranked, K = np.sort(new, axis=0), len(W1)
    shift = np.clip(0.0, ranked[(K - 1) // 2], ranked[K // 2])
    off = shift != 0
    delta[:, columns[off]] = (new - shift)[:, off] - W1[:, columns[off]]


def _working_set(H: Hessian, l1: Floats) -> tuple[np.ndarray, np.ndarray]:
    """The class and the column of each weight that takes part."""
    point, size = H.point, H.point.W1.size
    pull = np.abs(point.g, order="C")
    active = point.W1 != 0
    if point.problem.penalty.has_intercept:  # a pivot's stays still
        active[:, -1], pull[:, -1] = False, -1.0
        active[point.loss.free, -1] = True
    keen = np.flatnonzero((pull >= NEARLY * l1 * (size > FEWEST_NEW)) & ~active)
    cheap = point.Z.shape[1] // ROWS_PER_NEW * point.problem.data.is_sparse
    if len(keen) > (room := max(FEWEST_NEW, cheap, int(np.count_nonzero(active)))):
        urgency = pull.ravel()[keen] / l1[keen % len(l1)]
        keen = keen[np.argpartition(-urgency, room)[:room]]
    active[np.divmod(keen, len(l1))] = True
    return np.nonzero(active)  # type: ignore[return-value]


def _slopes(w: Floats, g: Floats, l1: Floats) -> Floats:
    """How steeply ``g·w + l1·|w|`` falls along each weight; at most 0 at a minimum."""
    return np.abs(g + l1 * np.sign(w)) - l1 * (w == 0)


@dataclass
class _Model:
    """``g·d + ½ dᵀH d + l1·|w + d|`` at d, where r = g + H d."""

    H: Quadratic
    w: Floats
    l1: Floats
    d: Floats
    r: Floats

    def minimise(self, slack: Floats) -> bool:
        """Bring each slope within its `slack`; return whether that was done."""
        signs_hold = True
        affordable = SOLVE_WORK // len(slack) ** 2 * isinstance(self.H, AsMatrix)
        for _ in range(min(max(FEWEST_SOLVES, affordable), MOST_SOLVES)):
            check_interrupt()
            if signs_hold:
                self.H.sweep(self.w, self.l1, slack, self.d, self.r)
            if (_slopes(self.w + self.d, self.r, self.l1) <= slack).all():
                return True
            signs_hold = self.smooth_step(slack)
        return False

    def smooth_step(self, slack: Floats) -> bool:
        """Move towards the minimum for the present signs; return whether they held."""
        x = self.w + self.d
        free = (x != 0) | (self.l1 == 0)
        v = self.H.solve(free, -(self.r + self.l1 * np.sign(x)) * free, slack, x)
        turning = np.flatnonzero((x * v < 0) & (self.l1 > 0))
        zero_at = -x[turning] / v[turning]
        first = min(zero_at.min(initial=1.0), 1.0)
        for eta in [*(eta for eta in LONG_STEPS if eta > first), first]:
            move, stopped = eta * v, turning[zero_at <= eta]
            move[stopped] = -x[stopped]
            H_move = self.H.times(move)
            slope = self.r + self.l1 * np.sign(x)
            if (slope + H_move / 2) @ move < 0:
                self.d += move
                self.d[stopped] = -self.w[stopped]  # exactly
                self.r += H_move
                return len(stopped) == 0
        return True

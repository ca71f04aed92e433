"""How hard to work at each Newton step, judged by how the last ones went.

Rough steps: far from the optimum the quadratic model is poor, so solving it accurately
is wasted work. Damping: where the penalty is weak and the loss flat, steps are huge;
Levenberg's remedy adds the curvature that would have made the last the right length.
"""

import numpy as np

from mlclf.arrays import EPS, Floats
from mlclf.linear.fast.active_set import elastic_net_direction
from mlclf.linear.fast.coordinates import Factor
from mlclf.linear.fast.direction import Directions
from mlclf.linear.objective import Hessian, Point
from mlclf.linear.penalty import ElasticNet
from mlclf.linear.proximal import proximal_direction

ROUGHEST, FINEST = 0.2, 1e-3  # relative residuals in H δ = -g
RELEASE = 0.25  # the most of the damping that outlasts a full step
LEAST_ETA = 1e-8  # a shorter step says nothing more about the curvature
NEAR_ROUNDING = 1e-12  # a decrement, as a share of J
PATIENCE = 60  # steps that change nothing visible, before rounding is blamed


class Steering:
    """What one run of Newton's method remembers."""

    def __init__(self, start: Point) -> None:
        self.directions = Directions(start)
        self.is_smooth = start.problem.penalty.is_smooth
        self.kept_zeros = True  # only a step with η = 1 lands exactly on a corner
        self.factor = Factor()
        self.decrement = 1.0  # of the last step, as a share of J
        self.damping = 0.0  # added to the Hessian's diagonal
        self.near_rounding = False
        self.idle = 0  # steps since J last fell by more than rounding

    @property
    def accuracy(self) -> float:
        return float(min(ROUGHEST, max(FINEST, self.decrement**0.5)))

    @property
    def stalled(self) -> bool:
        return self.idle >= PATIENCE

    @property
    def affords_inverse(self) -> bool:
        return self.directions.direct and not self.near_rounding

    def iterate(self, H: Hessian, rhs: Floats, allowed: float) -> tuple[Floats, float]:
        """Solve H δ = rhs by conjugate gradients; give δ and the gap that it leaves."""
        return self.directions.solve(H, rhs, self.accuracy, allowed, self.near_rounding)

    def solve_with_corners(self, H: Hessian, allowed: float) -> tuple[Floats, float]:
        """The same for the δ that minimises g·δ + ½ δᵀH δ + R(W + δ)."""
        R = H.point.problem.penalty.plain
        if type(R) is not ElasticNet:
            return proximal_direction(H, self.accuracy), 0.0
        delta, leftover = elastic_net_direction(
            H, R.r, self.accuracy, allowed, self.factor
        )
        return delta, 0.0 if self.near_rounding else leftover

    def learn(
        self, J: float, new_J: float, eta: float, decrement: float, length: float
    ) -> None:
        """Take note of a step of size η along a direction of that squared `length`."""
        self.decrement, self.kept_zeros = decrement / J, self.is_smooth or eta == 1
        if eta >= 1:
            self.damping *= min(RELEASE, self.decrement**0.5)
        elif eta < 0.5 and 0 < length < np.inf:
            self.damping += decrement / length * (1 / max(eta, LEAST_ETA) - 1)
        fell = new_J < J * (1 - 64 * EPS)
        self.idle = 0 if fell else self.idle + 1
        self.near_rounding |= self.decrement < NEAR_ROUNDING or not fell

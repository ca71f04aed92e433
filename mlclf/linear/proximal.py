"""Newton's step for a penalty with corners, such as ‖W‖₁ (book/sparsity.ipynb).

The loss is replaced by its quadratic model and the penalty is kept as it is, so δ
minimises ``g·δ + ½ δᵀH δ + R(W + δ)``. Proximal gradient steps, with Nesterov's
momentum, solve that for any `Penalty`. The elastic net has a quicker way in
`fast.active_set`.
"""

import numpy as np

from mlclf.arrays import Floats, inner
from mlclf.linear.objective import Hessian
from mlclf.numerics.solving import FLOOR

MOST_STEPS = 2000


def proximal_direction(H: Hessian, accuracy: float) -> Floats:
    """δ, once the steps towards it have shrunk by the factor `accuracy`."""
    point, times_H = H.point, H.product()
    W1, g, problem = point.W1, point.g, point.problem
    # A step size for each column undoes differences of unit.
    diagonal = point.loss.curvatures @ problem.data.squares(np.float64)
    eta = 1 / (diagonal.max(axis=0) + H.ridge + FLOOR)
    delta = ahead = np.zeros_like(W1)
    run, first = 0, 0.0  # steps since momentum last pointed uphill; the first's size
    for _ in range(MOST_STEPS):
        new = problem.penalty.prox(W1 + ahead - eta * (g + times_H(ahead)), eta) - W1
        move = new - ahead
        size = inner(move, move / eta)
        if inner(move, times_H(move)) > size:  # too long a step for this curvature
            eta /= 2
            continue
        run = run + 1 if inner(move / eta, new - delta) > 0 else 0
        delta, ahead = new, new + run / (run + 3) * (new - delta)
        if size <= accuracy**2 * (first := first or size):
            break
    return delta

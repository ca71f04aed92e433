"""Dual coordinate descent for the linear kernel (``book/svm-for-text.ipynb``).

    maximise y @ a - |w|^2 / 2  with  w = X.T @ a,  low <= a <= high,  sum(a) = 0

with ``a = lam * y``, as `mlclf.svm.problem` explains. With w kept up to date, the
slope of D in one multiplier costs one dot product, so the best change to it,
``slope / |x|^2`` clipped to the bounds, costs only as much as its row has non-zeros
(Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).

With an intercept, one multiplier cannot move alone and keep ``sum(a) = 0``. The sum is
charged ``b sum(a) + Gamma sum(a)^2 / 2`` instead, and after each sweep b grows by
``Gamma sum(a)``. This *augmented Lagrangian* drives the sum to 0 and b to the true
intercept, which is never penalised. `mlclf.svm.fast.sweeps` orders the steps.
"""

from typing import Any

from mlclf.arrays import Floats
from mlclf.numerics.compiler import compiled


@compiled(inline="always")
def step(
    starts: Any, columns: Any, x: Floats, i: int, a: Floats, w: Floats, rule: Any
) -> tuple[float, float]:
    """Change a[i] by h, and w to match. Returns the slope that there was, and h.

    In the chapter the `target` is y[i], the `curvature` is |x|^2, and there is no
    `momentum`. Row i is ``x[starts[i]:starts[i + 1]]``; a dense X has no `columns`.
    """
    target, curvature, low, high, momentum = rule
    start, size, score = starts[i], starts[i + 1] - starts[i], 0.0
    for k in range(size):
        score += w[columns[start + k] if len(columns) else k] * x[start + k]
    slope = target - score
    moved = min(max(a[i] + slope / curvature + momentum, low), high)
    h, a[i] = moved - a[i], moved
    if h:
        for k in range(size):
            w[columns[start + k] if len(columns) else k] += h * x[start + k]
    return slope, h

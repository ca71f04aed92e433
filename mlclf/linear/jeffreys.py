"""Firth's objective, J = E - ½ log det H, and Newton's method for it.

H is the Hessian of the logistic loss E, so exp(-J) is the likelihood times Jeffreys'
prior. As weights grow det H falls to 0, which keeps them finite under separation
(book/logistic-regression.ipynb). J is not always convex, so there is no duality gap.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mlclf.arrays import Floats, Matrix
from mlclf.convergence import Progress
from mlclf.linear.loss import LogisticLoss, Outcomes
from mlclf.linear.newton import line_search
from mlclf.numerics.blocks import row_blocks
from mlclf.numerics.gram import CHUNK, FEWEST_ROWS, weighted_gram
from mlclf.numerics.solving import FLOOR, cholesky, cholesky_solve, conjugate_gradients
from mlclf.numerics.threads import check_interrupt

NEAR, CONVERGED = 1e-8, 1e-16  # decrements, for each row and weight
ROUGHEST, MOST_PRODUCTS = 0.1, 50  # for conjugate gradients


class FirthPoint:
    """J and its derivatives at the weights w1."""

    def __init__(self, X1: Matrix, outcomes: Outcomes, w1: Floats) -> None:
        self.X1, self.outcomes, self.w1 = X1, outcomes, w1
        self.loss = LogisticLoss((X1 @ w1)[None], outcomes)
        self.U = cholesky(self.loss.hessian(X1, self.loss.free), FLOOR)  # H = UᵀU
        self.J = self.loss.E - float(np.log(self.U.diagonal()).sum())

    def moved(self, delta: Floats, eta: float) -> "FirthPoint":
        return FirthPoint(self.X1, self.outcomes, self.w1 + eta * delta)

    def newton_step(self, accuracy: float) -> tuple[Floats, float]:
        """Newton's direction δ, and the decrement -g·δ."""
        X1, (q, p), (curvature,) = self.X1, self.loss.P, self.loss.curvatures
        inverse = np.linalg.inv(self.U)

        def whitened() -> Iterator[tuple[slice, Floats]]:  # aᵢ·aⱼ is xᵢᵀH⁻¹xⱼ
            blocks = row_blocks(X1.shape, CHUNK, FEWEST_ROWS)
            return ((rows, X1[rows] @ inverse) for rows in blocks)

        # It is as if each row had h/2 more of each class, where h is its leverage.
        h = curvature * np.concatenate([(A * A).sum(axis=1) for _, A in whitened()])
        g = (self.loss.P_minus_Y[0] + h * (p - q) / 2) @ X1
        turning = curvature * (q - p)  # the derivative of the curvature

        def hessian_product(v: Floats) -> Floats:
            dz = X1 @ v
            dH = sum((A.T * (turning[i] * dz[i])) @ A for i, A in whitened())
            across = np.concatenate([(A @ dH * A).sum(axis=1) for _, A in whitened()])
            own = curvature - h * (1 - 6 * p * q) / 2
            return (own * dz + turning * across / 2) @ X1

        U = cholesky(weighted_gram(X1, curvature + h * p * q), FLOOR)  # with those rows
        delta, _, _ = conjugate_gradients(
            hessian_product, lambda r: cholesky_solve(U, r), -g, accuracy, MOST_PRODUCTS
        )
        return delta, float(-g @ delta)


@np.errstate(over="ignore", invalid="ignore", under="ignore")  # in a rejected step
def minimise_firth(
    X1: Matrix, outcomes: Outcomes, max_iter: int, progress: Progress | None
) -> tuple[Floats, int, bool]:
    """From zero, return the weights, the steps taken, and whether they converged."""
    point = FirthPoint(X1, outcomes, np.zeros(X1.shape[1]))
    size, relative = outcomes.s.sum() + X1.shape[1], 1.0
    for t in range(1, max_iter + 1):
        check_interrupt()
        delta, decrement = point.newton_step(min(ROUGHEST, relative**0.5))
        relative = abs(decrement) / size
        slack = NEAR * size * (relative < NEAR)  # a gain that rounding in det H hides
        along = partial(point.moved, delta)  # a longer step could leap to another dip
        eta, point = line_search(point, along, decrement, slack, longest=1)
        if progress is not None:
            progress(t, point.J, relative)
        if relative < CONVERGED or eta == 0:
            break
    return point.w1, t, relative < CONVERGED and eta > 0

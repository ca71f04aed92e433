"""The objective J = ½‖W‖² + C E, and its derivatives (book/softmax-regression.ipynb).

As in the chapter's code, X1 is X with a column of ones, W1 is W with the intercepts as
its last column, and J is divided by C. So the `ridge` is 1 / C for a feature, and 0 for
an intercept. book/logistic-regression.ipynb derives the same for one row of weights.

E, P - Y and E's Hessian are in `loss`; the step and the stopping rule are in `newton`.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from mlclf.arrays import Floats, LinearMap
from mlclf.linear.fast.products import Products, cast
from mlclf.linear.loss import Loss, Outcomes
from mlclf.linear.rescaled import Rescaled
from mlclf.numerics.solving import FLOOR, cholesky, cholesky_solve


@dataclass(frozen=True)
class Problem:
    """What a fit minimises."""

    data: Products  # X1, ready to be multiplied: `data.double` is it in float64
    outcomes: Outcomes
    loss: type[Loss]
    penalty: Rescaled

    def scores(self, W1: Floats) -> Floats:
        """zᵢₖ = wₖᵀxᵢ + bₖ, with a row for each class."""
        return W1 @ self.data.double.T


class Point:
    """The objective at the weights W1, whose scores Z may be known already."""

    def __init__(self, problem: Problem, W1: Floats, Z: Floats | None = None) -> None:
        self.problem, self.W1 = problem, W1
        self.Z = problem.scores(W1) if Z is None else Z
        self.loss = problem.loss(self.Z, problem.outcomes)
        self.J = softmax_objective(self)

    @cached_property
    def g(self) -> Floats:
        return softmax_gradient(self)


def softmax_objective(point: Point) -> float:
    """½‖W‖² / C + E."""
    return point.problem.penalty.value(point.W1) + point.loss.E


def softmax_gradient(point: Point) -> Floats:
    """W / C + (P - Y)ᵀ X."""
    ridge, X1 = point.problem.penalty.ridge, point.problem.data.double
    return ridge * point.W1 + point.loss.P_minus_Y @ X1


@dataclass(frozen=True)
class Hessian:
    """The Hessian H of J at `point`; damping may have raised the `ridge`."""

    point: Point
    ridge: Floats

    def product(self, dtype: DTypeLike = np.float64) -> LinearMap:
        """The function δ -> H δ, at the cost of two products with the data."""
        X1, ridge = self.point.problem.data.as_type(dtype), cast(self.ridge, dtype)
        loss_hessian = self.point.loss.hessian_product(dtype)

        def multiply(delta: Floats) -> Floats:
            H_delta = loss_hessian(delta @ X1.T) @ X1
            H_delta += ridge * delta
            return H_delta

        return multiply

    def inverse(self, dtype: DTypeLike = np.float64) -> LinearMap:
        """The function g -> H⁻¹ g, by way of a Cholesky factor."""
        H, A = self.in_pivot_form()
        U, free = cholesky(H, FLOOR), self.point.loss.free

        def solve(g: Floats) -> Floats:
            beta = cholesky_solve(U, g.take(free, axis=0).ravel())
            return (A @ beta.reshape(len(free), -1)).astype(dtype, copy=False)

        return solve

    def in_pivot_form(self) -> tuple[Floats, Floats]:
        """H for the log-odds β against one class, and the matrix A with W1 = A β.

        Shift invariance makes H singular in W1, but not in β (book/pivot-class.ipynb).
        A gives the weights that sum to zero, so the pivot does not affect the penalty.
        """
        loss, (rows, width) = self.point.loss, self.point.W1.shape
        H = loss.hessian(self.point.problem.data.X1, loss.free)
        if rows == 1:  # it is the log-odds already
            H.flat[:: width + 1] += self.ridge
            return H, np.ones((1, 1))
        A = loss.unshifted(np.eye(rows)).take(loss.free, axis=1)
        same_feature = np.einsum("kmcm->kcm", H.reshape(2 * (len(loss.free), width)))
        same_feature += (A.T @ A)[:, :, None] * self.ridge  # adds the penalty's to H
        return H, A


def without_features(problem: Problem) -> Point:
    """The best point whose weights are zero: it predicts each class's share."""
    b = problem.loss.scores_for(problem.outcomes.totals)[:, None]
    W1 = problem.data.zeros()
    if problem.penalty.has_intercept:
        W1[:, -1:] = b
        return Point(problem, W1, b.repeat(len(problem.outcomes.y), axis=1))
    return Point(problem, W1)

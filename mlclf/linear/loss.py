"""The loss E = Σ sᵢ ℓᵢ, and its derivatives with respect to the scores.

See book/softmax-regression.ipynb and book/logistic-regression.ipynb. Here Z, P and Y
have a row for each class, where the chapters have a column: sums over the classes then
run along contiguous memory.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from mlclf.arrays import Floats, Integers, LinearMap, Matrix
from mlclf.linear.fast.products import cast
from mlclf.numerics.gram import kronecker_gram, weighted_gram


@dataclass(frozen=True)
class Outcomes:
    """The class y of each example, from 0 to K - 1, and its weight s."""

    y: Integers
    s: Floats
    K: int

    @cached_property
    def own(self) -> Integers:
        """Where each example's own class, ``Z[y[i], i]``, is in ``Z.ravel()``."""
        return self.y * len(self.y) + np.arange(len(self.y))

    @cached_property
    def sign(self) -> Floats:
        """Two classes as -1 and +1."""
        return 2.0 * self.y - 1.0

    @cached_property
    def totals(self) -> Floats:
        """The weight of each class."""
        return np.bincount(self.y, weights=self.s, minlength=self.K).astype(float)

    @cached_property
    def free(self) -> Integers:
        """Every class but a pivot. Log-odds against a rare one would be uncertain."""
        return np.flatnonzero(np.arange(self.K) != self.totals.argmax())


def _own_and_others(A: Floats, own: Integers) -> tuple[Floats, Floats]:
    """For each example, its own class's entry of A, and the sum of the others'."""
    entries = A.take(own)
    A.ravel()[own] = 0.0
    others = A.sum(axis=0)
    A.ravel()[own] = entries
    return entries, others


class CrossEntropy:
    """ℓᵢ = lse(zᵢ) - zᵢ[yᵢ], with P = softmax(Z).

    An example's own class is kept apart from the others. Then 1 - p is a sum of small
    numbers, not a difference of large ones, and a loss of 1e-30 keeps all its digits.
    """

    def __init__(self, Z: Floats, outcomes: Outcomes) -> None:
        self.own, self.s = own, s = outcomes.own, outcomes.s
        self.free = outcomes.free
        shifted = np.subtract(Z, Z.max(axis=0), order="C")  # so exp cannot overflow
        z_own = shifted.take(own)
        exp_Z = np.exp(shifted, out=shifted)
        exp_own, exp_others = _own_and_others(exp_Z, own)
        total = exp_own + exp_others
        self.P = np.divide(exp_Z, total, out=exp_Z)  # softmax(Z)
        self.p_others = exp_others / total  # 1 - p, for the own class
        log_sum_exp = np.log1p(exp_others + (exp_own - 1.0))  # log(total)
        self.E = float(s @ (log_sum_exp - z_own))

    @cached_property
    def P_minus_Y(self) -> Floats:
        """The gradient of each ℓᵢ, times its weight sᵢ."""
        P_minus_Y, p_own_minus_1 = self.P.copy(), -self.p_others
        P_minus_Y.ravel()[self.own] = p_own_minus_1  # Y is 1 there, and 0 elsewhere
        return np.multiply(self.s, P_minus_Y, out=P_minus_Y)

    @cached_property
    def curvatures(self) -> Floats:
        """The Hessian's diagonal, s P (1 - P)."""
        rest = 1.0 - self.P
        rest.ravel()[self.own] = self.p_others
        rest *= self.P
        return np.multiply(self.s, rest, out=rest)

    @staticmethod
    def scores_for(shares: Floats) -> Floats:
        """Scores whose probabilities are in proportion to `shares`."""
        return CrossEntropy.unshifted(np.log(shares))

    @staticmethod
    def unshifted(W: Floats) -> Floats:
        """The weights that sum to zero, and give the same probabilities as W."""
        return W - np.full(len(W), 1 / len(W), W.dtype) @ W

    def log_change(self, dZ: Floats) -> Floats:
        """How log P moves, to first order, when the scores move by dZ."""
        return self._less_its_mean(np.broadcast_to(dZ, self.P.shape), self.P)

    def _less_its_mean(self, dZ: Floats, P: Floats) -> Floats:
        change = dZ - dZ.take(self.own)  # this shift spares a cancellation
        change -= np.einsum("kn,kn->n", P, change)
        return change

    def hessian_product(self, dtype: DTypeLike) -> LinearMap:
        """The function δ -> (diag(p) - p pᵀ) δ = p (δ - δ̄), where δ̄ = Σₖ pₖ δₖ."""
        P = cast(self.P, dtype)
        sP = P * self.s.astype(dtype)

        def multiply(dZ: Floats) -> Floats:
            delta_minus_mean = self._less_its_mean(dZ, P)
            return np.multiply(sP, delta_minus_mean, out=delta_minus_mean)

        return multiply

    def hessian(self, X1: Matrix, rows: Integers) -> Floats:
        """For those `rows` of W1: block (k, c) is Σ sᵢ pᵢₖ (⟦k = c⟧ - pᵢc) xᵢxᵢᵀ."""
        width = X1.shape[1]
        X1 = X1.tocsr() if isinstance(X1, sparse.sparray) else X1
        p_k_p_c = kronecker_gram(X1, self.P[rows] * np.sqrt(self.s))
        H = np.negative(p_k_p_c, out=p_k_p_c)
        for j, k in enumerate(rows):  # k = c, as p (1 - p): p - p² would cancel
            block = slice(j * width, (j + 1) * width)
            H[block, block] = weighted_gram(X1, self.curvatures[k])
        return H

    def hessian_factors(self, X: Any, ks: Integers) -> tuple[Any, Floats]:
        """M and c with H = Mᵀ diag(c) M, if sparse column j is for class ``ks[j]``."""
        K, n = self.P.shape
        scores = X.indices + n * np.repeat(ks, np.diff(X.indptr))
        # Each entry moves a score, for diag(p), and its example's δ̄, for -p pᵀ.
        rows = np.column_stack([scores, K * n + X.indices]).ravel()
        values = np.column_stack([X.data, X.data * self.P.take(scores)]).ravel()
        parts = values, rows, 2 * X.indptr.astype(rows.dtype)
        M = sparse.csc_array(parts, shape=((K + 1) * n, len(ks)))
        return M, np.append(self.s * self.P, -self.s)


class LogisticLoss:
    """ℓᵢ = log(1 + exp(-yᵢ zᵢ)): `CrossEntropy` for one row of log-odds z.

    Everything is written with e = exp(-|z|), which cannot overflow, so that a tiny loss
    keeps its digits.
    """

    free = np.array([0])

    def __init__(self, Z: Floats, outcomes: Outcomes) -> None:
        self.z, self.sign, self.s = z, sign, s = Z[0], outcomes.sign, outcomes.s
        margin = sign * z
        self.wrong = margin < 0
        e = np.copysign(z, -1.0)
        self.e = np.exp(e, out=e)
        self.E = float(s @ np.log1p(e) - s @ np.minimum(margin, 0.0, out=margin))

    @cached_property
    def P(self) -> Floats:
        P = np.maximum(self.e, [self.z < 0, self.z > 0])  # 1 for the likelier class
        P /= 1.0 + self.e
        return P

    @cached_property
    def P_minus_Y(self) -> Floats:
        slopes = np.maximum(self.e, self.wrong)
        slopes /= -1.0 - self.e  # minus the other class's probability
        slopes *= self.sign
        slopes *= self.s
        return slopes[None]

    @cached_property
    def curvatures(self) -> Floats:
        return (self.s * self.e / (1.0 + self.e) ** 2)[None]

    @staticmethod
    def scores_for(shares: Floats) -> Floats:
        return np.log(shares[1:] / shares[0])

    @staticmethod
    def unshifted(W: Floats) -> Floats:
        return W

    def log_change(self, dZ: Floats) -> Floats:
        change = self.P[::-1] * dZ
        change[0] *= -1.0
        return change

    def hessian_product(self, dtype: DTypeLike) -> LinearMap:
        return cast(self.curvatures, dtype).__mul__

    def hessian(self, X1: Matrix, rows: Integers) -> Floats:
        return weighted_gram(X1, self.curvatures[0])

    def hessian_factors(self, X: Any, ks: Integers) -> tuple[Any, Floats]:
        return X, self.curvatures[0]


Loss = CrossEntropy | LogisticLoss

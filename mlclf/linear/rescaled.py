"""A penalty for the design, whose columns are scaled, reordered, and fewer."""

from dataclasses import dataclass

import numpy as np

from mlclf.arrays import Floats, Integers, inner
from mlclf.linear.penalty import Penalty, Ridge


class Rescaled(Penalty):
    """``R(W1 * unit) / C``: the penalty for rescaled features, and free intercepts.

    A `Ridge` is smooth, and ``ridge * W1`` is then its gradient. Any other penalty has
    a `ridge` of zeros, and is left to the proximal step.
    """

    def __init__(
        self, plain: Penalty, unit: Floats, one_over_C: float, has_intercept: bool
    ) -> None:
        self.plain, self.unit, self.one_over_C = plain, unit, one_over_C
        self.has_intercept, self.is_smooth = has_intercept, type(plain) is Ridge
        self.ridge = np.zeros(len(unit) + has_intercept)
        self.features = np.s_[:, : len(unit)]
        if self.is_smooth:
            self.ridge[: len(unit)] = (one_over_C**0.5 * unit) ** 2

    def value(self, W: Floats) -> float:
        if self.is_smooth:
            return 0.5 * inner(W, self.ridge * W)
        return self.one_over_C * self.plain.value(W[self.features] * self.unit)

    def prox(self, V: Floats, eta: Floats) -> Floats:
        W, unit = V.copy(order="K"), self.unit
        eta = eta[: len(unit)] * self.one_over_C * unit * unit
        W[self.features] = self.plain.prox(V[self.features] * unit, eta) / unit
        return W

    def conjugate(self, U: Floats) -> float:
        return self.one_over_C * self.plain.conjugate(self._plain(U))

    def reach(self, U: Floats) -> float:
        return 1.0 if self.is_smooth else self.plain.reach(self._plain(U))

    def _plain(self, U: Floats) -> Floats:
        return U[self.features] / (self.one_over_C * self.unit)


@dataclass
class Reordered(Penalty):
    """A penalty that may tell the d features apart: column j is ``features[j]``."""

    plain: Penalty
    features: Integers
    d: int

    def _whole(self, W: Floats, rest: float = 0.0) -> Floats:
        whole = np.full((*W.shape[:-1], self.d), rest)
        whole[..., self.features] = W
        return whole

    def value(self, W: Floats) -> float:
        return self.plain.value(self._whole(W))

    def prox(self, V: Floats, eta: Floats) -> Floats:
        return self.plain.prox(self._whole(V), self._whole(eta, 1.0))[:, self.features]

    def conjugate(self, U: Floats) -> float:
        return self.plain.conjugate(self._whole(U))

    def reach(self, U: Floats) -> float:
        return self.plain.reach(self._whole(U))

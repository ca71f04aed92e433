"""The penalty R(W) in the objective J = R(W) + C E.

See book/logistic-regression.ipynb for the ridge, and book/sparsity.ipynb for the rest.
"""

from abc import ABC, abstractmethod

import numpy as np

from mlclf.arrays import EPS, Floats, inner


class Penalty(ABC):
    """A convex function of the weights W that is least, and 0, at W = 0.

    W has a column for each feature of X, and the penalty is a sum over those columns.
    To forbid some weights, such as negative ones, give them an infinite `value`.
    """

    @abstractmethod
    def value(self, W: Floats) -> float:
        """R(W)."""

    @abstractmethod
    def prox(self, V: Floats, eta: Floats) -> Floats:
        """The W that minimises R(W) + ‖W - V‖² / (2 η), with an η for each column."""

    @abstractmethod
    def conjugate(self, U: Floats) -> float:
        """R*(U), the largest value of ⟨U, W⟩ - R(W), for a U within `reach`."""

    def reach(self, U: Floats) -> float:
        """The largest factor, up to 1, on U that keeps the conjugate finite."""
        return 1.0


class Ridge(Penalty):
    """½‖W‖², which is its own conjugate."""

    def value(self, W: Floats) -> float:
        return 0.5 * inner(W, W)

    def prox(self, V: Floats, eta: Floats) -> Floats:
        return V / (1 + eta)

    def conjugate(self, U: Floats) -> float:
        return 0.5 * inner(U, U)


class ElasticNet(Penalty):
    """(1 - r)/2 ‖W‖² + r ‖W‖₁. Its corner at zero makes weights exactly zero."""

    def __init__(self, r: float) -> None:
        self.r = r

    def value(self, W: Floats) -> float:
        return (1 - self.r) / 2 * inner(W, W) + self.r * float(np.abs(W).sum())

    def prox(self, V: Floats, eta: Floats) -> Floats:
        return soft_threshold(V, eta * self.r) / (1 + eta * (1 - self.r))

    def conjugate(self, U: Floats) -> float:
        excess = soft_threshold(U, self.r)
        return inner(excess, excess) / (2 * (1 - self.r)) if self.r < 1 else 0.0

    def reach(self, U: Floats) -> float:
        """With no ridge, R* is 0 while no entry of U exceeds 1, and then infinite."""
        largest = float(np.abs(U).max(initial=0)) * (1 + 4 * EPS)
        return 1.0 if self.r < 1 else 1 / max(largest, 1.0)


def soft_threshold(V: Floats, threshold: Floats | float) -> Floats:
    """Move each entry towards zero by `threshold`, and stop there."""
    return V - np.clip(V, -threshold, threshold)

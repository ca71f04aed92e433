"""Products with log-probabilities that stay exact when a probability is 0."""

import numpy as np

from mlclf.arrays import Floats
from mlclf.bayes.fast.sums import Reading, is_present


class LinearForm:
    """Weights for which ``X @ weights`` is ``X @ logs.T``, with 0 log 0 taken as 0.

    Where a feature of 0 is evidence too, `of_zeros` has the log-probabilities of a row
    of zeros, and each other entry swaps the one that it has `replaced` for its own. So
    a sparse row costs only its non-zeros.

    Without smoothing a term may be -inf, and both 0 * -inf and -inf + inf are NaN. So
    the finite terms are summed, the others are counted, and one that is left over
    vetoes the class.
    """

    def __init__(
        self,
        logs: Floats,
        replaced: Floats | None = None,
        of_zeros: Floats | None = None,
    ) -> None:
        terms = [term for term in (logs, replaced, of_zeros) if term is not None]
        self.vetoes = None
        if min(term.min() for term in terms) == -np.inf:
            self.vetoes = _linear(*(np.isinf(term) * 1.0 for term in terms))
            terms = [np.where(np.isinf(term), 0.0, term) for term in terms]
        self.W, self.log_p_of_zeros = _linear(*terms)

    def __rmatmul__(self, X: Reading) -> Floats:
        z = X @ self.W
        z += self.log_p_of_zeros
        if self.vetoes is not None:
            W, b = self.vetoes
            z[Reading(X.X, is_present) @ W + b > 0] = -np.inf
        return z

    def finite(self) -> tuple[Floats, Floats]:
        """Weights of shape (K, d) and intercepts of shape (K,), if they are finite."""
        if self.vetoes is not None:
            raise AttributeError(
                "This model has a probability of 0, so its weights are not finite. "
                "Set alpha above 0."
            )
        return self.W.T, self.log_p_of_zeros


def _linear(logs: Floats, *zeros: Floats) -> tuple[Floats, Floats]:
    """W of shape (d, K), with a feature's K weights side by side in memory, and b."""
    if not zeros:
        return np.ascontiguousarray(logs.T), np.zeros(len(logs))
    return np.subtract(logs, zeros[0], order="F").T, zeros[1].sum(axis=1)

"""What a model file holds, and the fitted SVM that it stands for."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.numerics.used import narrowed, used_columns
from mlclf.svm.kernels import Kernel, make_kernel
from mlclf.svm.model import FittedSVM

KERNELS = ("linear", "poly", "rbf", "sigmoid")  # in the order of their numbers
HARMLESS = 1e-9  # a shift of the scores, for which the threshold is left as it is


@dataclass(frozen=True)
class KernelFlags:
    """A kernel as SVMlight's flags give it; each field is named after its flag."""

    t: int = 0
    d: int = 3
    g: float = 1.0
    s: float = 1.0
    r: float = 1.0

    def to_kernel(self) -> Kernel:
        name = KERNELS[self.t]
        return make_kernel(name, self.g if name == "rbf" else self.s, self.d, self.r)


@dataclass(frozen=True, eq=False)
class Model:
    """The score of x is ``sum(lam_y[i] * kernel(vectors[i], x)) - threshold``."""

    kernel: KernelFlags
    vectors: csr_array  # as wide as the training data
    lam_y: Floats
    threshold: float
    n_examples: int
    comments: dict[int, bytes]  # by row of `vectors`

    def ready_for(self, X: csr_array) -> tuple[FittedSVM, Matrix]:
        """The SVM and X at one width. A feature that either lacks is 0 there."""
        width = max(self.vectors.shape[1], X.shape[1], 1)
        vectors, X = padded(self.vectors, width), padded(X, width)
        used = used_columns(vectors)
        svm = FittedSVM(
            self.kernel.to_kernel(),
            compact(vectors, used),
            self.lam_y[None],
            np.array([-self.threshold]),
        )
        return svm, compact(X, used)


def padded(X: csr_array, width: int) -> csr_array:
    """X with empty columns added, up to this width."""
    return csr_array((X.data, X.indices, X.indptr), shape=(X.shape[0], width))


def compact(X: csr_array, used: Integers | None) -> Matrix:
    """X narrowed to these columns, and dense if that at most doubles its memory."""
    X = csr_array(narrowed(X, used))
    return X.toarray() if 3 * X.nnz >= X.shape[0] * X.shape[1] else X


def anchored(model: Model, X: csr_array, scores: Floats) -> tuple[Model, float]:
    """Fit a linear model's threshold to the scores meant for X; give the error left.

    The format has no place for w. Summing it from the support vectors leaves a little
    rounding, which features far from 0 magnify into a shift of every score.
    """
    svm, rows = model.ready_for(X)
    drift = svm.scores(rows)[:, 0] - scores
    middle = float(drift.max() + drift.min()) / 2
    shift = middle if model.threshold != 0 and abs(middle) > HARMLESS else 0.0
    model = replace(model, threshold=model.threshold + shift)
    return model, float(np.abs(drift - shift).max())

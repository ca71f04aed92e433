"""A fitted SVM: a two-class model for each pair of classes, sharing their rows."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.numerics.columns import dense, shifted
from mlclf.numerics.used import (
    narrowed,
    take_columns,
    used_columns,
    widened,
    without_empty_columns,
)
from mlclf.numerics.wide import wide_product
from mlclf.svm.kernels import Kernel, Linear

_FEW_WEIGHTS = 2**21  # up to so many, a dense table of them scores sparse rows sooner
_LARGE_TERM = 1e4  # an x w that the intercept must cancel, at a cost in digits


def pair_position(k: Any, c: Any, K: int) -> Any:
    """Where the pair k < c comes, among those of K classes in dictionary order."""
    return k * (2 * K - k - 3) // 2 + c - 1


class FittedSVM:
    """The scores ``f(x) = sum_i dual_coef[i] kernel(vectors[i], x) + intercept``.

    `dual_coef` and `intercept` are laid out as `SVM`'s. With more than two classes,
    `classes` numbers each vector's. For a precomputed kernel, `vectors` are positions.
    A linear model's `weights` are summed from the vectors, unless given: all of them
    in an array, or in a sparse array those rows whose sums would lose digits.
    The pairs listed in `constant` have w = 0, whatever rounding leaves of that sum.
    """

    def __init__(
        self,
        kernel: Kernel,
        vectors: Any,
        dual_coef: Floats,
        intercept: Floats,
        classes: Integers | None = None,
        weights: "Matrix | None" = None,
        constant: Any = (),
    ) -> None:
        self.kernel, self.vectors, self.dual_coef = kernel, vectors, dual_coef
        self.intercept = np.asarray(intercept, dtype=np.float64).ravel()
        self.classes = np.zeros(vectors.shape[0], int) if classes is None else classes
        self._weights, self.constant = weights, list(constant)
        self.K = len(dual_coef) + 1
        if len(self.intercept) != self.K * (self.K - 1) // 2:
            raise ValueError(
                f"intercept_ needs one number for each pair of the {self.K} classes, "
                f"but it has {len(self.intercept)}."
            )

    def scores(self, X: Any) -> Floats:
        """A column for each pair of classes. X is as wide as the vectors."""
        if isinstance(self.kernel, Linear):
            origin, used, WT, b = self._hyperplanes
            X = shifted(X, origin)
            X = X if used is None else take_columns(sparse.csr_array(X), used)
            return dense(X @ WT) + b
        used, against, *_ = self._expansion
        return against.scores(narrowed(X, used), self._combine)

    @cached_property
    def weights(self) -> Matrix:
        """``w = sum_i dual_coef[i] vectors[i]`` for each pair; sparse if they are."""
        given = self._weights
        if isinstance(given, np.ndarray):
            return given
        row, i = self.dual_coef.nonzero()
        own = self.classes[i]
        other = row + (row >= own)
        pair = pair_position(np.minimum(own, other), np.maximum(own, other), self.K)
        summed = np.ones(len(self.intercept), bool)
        if given is not None:
            summed = np.diff(given.indptr) == 0
        summed[self.constant] = False
        values = self.dual_coef[row, i] * summed[pair]
        shape = len(self.intercept), len(self.classes)
        A = sparse.csr_array((values, (pair, i)), shape=shape)
        if isinstance(self.vectors, np.ndarray):
            return A @ self.vectors
        vectors, used = without_empty_columns(self.vectors)
        W = widened((A @ vectors).sorted_indices(), used, self.vectors.shape[1])
        return W if given is None else W + given

    @cached_property
    def _hyperplanes(self) -> tuple[Floats, Integers | None, Any, Floats]:
        """An origin, the columns that count, their weights, and the scores there."""
        W, b, origin = self.weights, self.intercept, np.zeros(0)
        if W.shape[0] * W.shape[1] <= _FEW_WEIGHTS:
            W = dense(W)
        first = sparse.coo_array(self.vectors[:1])
        if first.nnz:
            x, columns = first.data, first.coords[1]
            some = take_columns(W, columns)
            far = dense(abs(some).max(axis=0)).ravel() * np.abs(x) > _LARGE_TERM
            if far.any():  # measure from that vector, whose score is summed exactly
                origin = np.zeros(W.shape[1])
                origin[columns[far]] = x[far]
                b = (wide_product(W, origin[:, None])[:, 0] + b).high
        if isinstance(W, np.ndarray):
            return origin, None, np.ascontiguousarray(W.T), b
        W, used = without_empty_columns(W)
        return origin, used, W.T.tocsr(), b

    @cached_property
    def _expansion(self) -> tuple[Any, ...]:
        """The vectors in order of class, so that each kernel value is made once."""
        K, order = self.K, self.classes.argsort(kind="stable")
        used = used_columns(self.vectors) if self.kernel.skips_empty_columns else None
        against = self.kernel.against(narrowed(self.vectors[order], used))
        spans = pairwise(self.classes[order].searchsorted(np.arange(K + 1)).tolist())
        k, c = np.triu_indices(K, 1)
        coef = np.ascontiguousarray(self.dual_coef[:, order].T)
        return used, against, coef, list(spans), k * (K - 1) + c - 1, c * (K - 1) + k

    def _combine(self, G: Floats) -> Floats:
        """Each pair's score: the part from one class's vectors, plus the other's."""
        *_, coef, spans, first, second = self._expansion
        if self.K == 2:
            f = G @ coef
        else:
            parts = np.concatenate([G[:, i:j] @ coef[i:j] for i, j in spans], axis=1)
            f = parts[:, first] + parts[:, second]
        if self.constant:
            f[:, self.constant] = 0.0
        return f + self.intercept

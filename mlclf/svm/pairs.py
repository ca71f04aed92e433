"""Solving the dual for each pair of classes (``book/one-vs-rest-one-vs-one.ipynb``)."""

from dataclasses import dataclass, field
from itertools import combinations, compress
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.numerics.threads import map_on_threads, own_threads
from mlclf.numerics.used import take_columns, used_columns, widened
from mlclf.svm.certificate import OverlapError
from mlclf.svm.fast import small_pairs
from mlclf.svm.fast.cache import values_in
from mlclf.svm.kernels import Kernel, Linear
from mlclf.svm.solve import EXACT_BELOW, Options, solve_dual

# Threads pay only if a pair spends longer on arithmetic than in Python.
ROW_WORK, WORK_FOR_THREADS = 20, 75_000  # counted in entries of X, for each class


@dataclass
class Pairs:
    """The parts of a `FittedSVM`, with a column for every row, and the worst fit."""

    dual_coef: Floats  # (K - 1, n)
    intercept: Floats
    weights: "Matrix | None" = None
    constant: list[int] = field(default_factory=list)
    gap: float = 0.0
    violation: float = 0.0
    converged: bool = True
    n_iter: int = 0
    valid: bool | None = True


def solve_pairs(
    X: Any,
    y: Integers,
    upper: Floats,
    kernel: Kernel,
    start: Floats | None = None,
    **options: Any,
) -> Pairs:
    """`solve_dual` for each pair of the classes y, which are numbered from 0.

    `start` is laid out as `Pairs.dual_coef`. An `OverlapError` gains the two classes.
    """
    n, K, asked = len(y), int(y.max()) + 1, Options(**options)
    members: list[Integers] = [np.flatnonzero(y == k) for k in range(K)]
    P = K * (K - 1) // 2
    fit = Pairs(np.zeros((K - 1, n)) if start is None else start.copy(), np.zeros(P))
    if isinstance(kernel, Linear) and isinstance(X, np.ndarray):
        fit.weights = np.empty((P, X.shape[1]))
    sparse_weights: dict[int, Any] = {}

    def solve(item: tuple[int, tuple[int, int]]) -> tuple[Any, ...]:
        p, (k, c) = item
        rows = np.sort(np.concatenate([members[k], members[c]]))
        later = y[rows] == c
        signs, places = np.where(later, 1.0, -1.0), (np.where(later, k, c - 1), rows)
        part, used = kernel.take(X, rows), None
        if kernel.skips_empty_columns and part.size:
            part = take_columns(part, used := used_columns(part))
        lam = np.abs(fit.dual_coef[places]) if warm else None
        try:
            found = solve_dual(part, signs, upper[rows], kernel, lam, **options)
        except OverlapError as error:
            raise OverlapError(*error.args, k, c) from None
        fit.dual_coef[places], fit.intercept[p] = found.lam * signs + 0.0, found.b
        if fit.weights is not None:
            fit.weights[p] = found.w
        elif found.w is not None and not found.summable:
            w = sparse.csr_array(found.w[None])
            sparse_weights[p] = widened(w, used, X.shape[1])
        if found.constant:
            fit.constant.append(p)
        return found.gap, found.violation, found.converged, found.n_iter, found.valid

    quiet, capacity = asked.progress is None, values_in(asked.cache_size)
    heavy = quiet and X.size + ROW_WORK * n > WORK_FOR_THREADS * K
    plain = quiet and asked.tol >= EXACT_BELOW and 0 < upper.min() < np.inf
    left, warm, results = np.ones(P, bool), start is not None, []
    with own_threads():
        if plain and kernel.valid() and small_pairs.suits(X, members, kernel, capacity):
            parts = X, members, upper, kernel, fit.dual_coef, fit.weights
            targets = bool(asked.fit_intercept), float(asked.tol), asked.slack
            b, gap, violation = small_pairs.solve_small(*parts, *targets).T
            fit.intercept[:], left, warm = b, np.isnan(b), True
            worst = (float(v.max(initial=0, where=~left)) for v in (gap, violation))
            results.append((*worst, True, 1, True))
        pairs = compress(enumerate(combinations(range(K), 2)), left.tolist())
        results += map_on_threads(solve, list(pairs), heavy)
    gaps, violations, converged, rounds, valid = zip(*results, strict=True)
    fit.gap, fit.violation, fit.n_iter = max(gaps), max(violations), max(rounds)
    fit.valid = False if False in valid else None if None in valid else True
    fit.converged = all(converged)
    fit.constant.sort()
    if sparse_weights:
        none = sparse.csr_array((1, X.shape[1]))
        rows = [sparse_weights.get(p, none) for p in range(P)]
        fit.weights = sparse.vstack(rows, format="csr")
    return fit

"""Small problems, which would spend longer in Python than on arithmetic.

* *Shared blocks.* A class's kernel values among its own examples serve K - 1 pairs.
* *The plain outcome first.* SMO on the whole matrix, the b midway between the ends of
  its test, and the first try of `prove` settle most pairs. `solve_dual` gets the rest.
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from mlclf.arrays import EPS, Floats, Integers
from mlclf.numerics.columns import centre, most_entries
from mlclf.numerics.compiler import compiled
from mlclf.numerics.threads import check_interrupt, map_on_threads
from mlclf.numerics.used import used_columns
from mlclf.svm.certificate import beats_a_constant
from mlclf.svm.fast.argmax import POSITION
from mlclf.svm.fast.cache import SMALL
from mlclf.svm.fast.costs import MOST_ROWS_FOR_LINEAR_SMO
from mlclf.svm.kernels import Kernel, Linear
from mlclf.svm.model import pair_position
from mlclf.svm.problem import SPECK, feasible
from mlclf.svm.proof import worst_gap
from mlclf.svm.smo import FEW_EXAMPLES, first_epsilon, next_epsilon, take_steps

STEPS_PER_EXAMPLE, ROUNDS = 20, 4  # then Newton's method may be the quicker
NARROW = 50  # columns, below which a kernel value is cheap
TINY, SHARPER = 128, 100  # so few rows aim lower: a second proof outlasts their steps
ROWS_FOR_THREADS = 100  # in a class


def suits(X: Any, members: list[Integers], kernel: Kernel, capacity: int) -> bool:
    """Whether to make every kernel value: past SMALL rows, only if they are cheap."""
    *others, second, first = sorted(map(len, members))
    most = POSITION if others and X.ndim == 2 and most_entries(X) < NARROW else SMALL
    if isinstance(kernel, Linear):
        most = MOST_ROWS_FOR_LINEAR_SMO if isinstance(X, np.ndarray) else 0
    fits = 3 * first * X.shape[0] <= capacity and used_columns(X) is None
    return fits and first + second <= most


def solve_small(
    X: Any,
    members: list[Integers],
    upper: Floats,
    kernel: Kernel,
    dual_coef: Floats,
    weights: Any,
    intercept: bool,
    tol: float,
    slack: float,
) -> Floats:
    """Improve `dual_coef`, and fill in a linear kernel's `weights`.

    Returns each pair's b, gap and violation, which are NaN if they are not proved.
    """
    K, order = len(members), np.concatenate(members)
    spans = [slice(*s) for s in pairwise(accumulate(map(len, members), initial=0))]
    origin = centre(X) if weights is not None and intercept else np.zeros(0)
    X, offset = X - origin if len(origin) else X, float(origin @ origin) ** 0.5
    against = kernel.against(kernel.examples(X, order))
    settings = float(np.max(against.error())), offset, intercept, tol, slack
    a, upper, whole = dual_coef.take(order, axis=1), upper[order], None
    if len(order) <= SMALL and kernel.skips_empty_columns:  # one product is quickest
        whole = against.gram(slice(None))

    def block(k: int, columns: slice) -> Floats:
        if whole is not None:
            return whole[spans[k], columns]
        return against.subset(columns)(X[members[k]])

    def against_later(k: int) -> None:
        first, m, later = spans[k], len(own[k]), block(k, slice(spans[k].stop, None))
        for c, second in enumerate(spans[k + 1 :], start=k + 1):
            check_interrupt()
            between = later[:, second.start - first.stop : second.stop - first.stop]
            G, p = np.empty((m + len(own[c]),) * 2), pair_position(k, c, K)
            G[:m, :m], G[:m, m:] = own[k], between
            G[m:, :m], G[m:, m:] = between.T, own[c]
            pair = np.concatenate([a[c - 1, first], a[k, second]])
            wall = np.concatenate([-upper[first], upper[second]])
            results[p] = _climb(G, wall, pair, *settings)
            a[c - 1, first], a[k, second] = pair[:m], pair[m:]
            if weights is not None:
                weights[p] = pair[:m] @ against.Z[first] + pair[m:] @ against.Z[second]

    own = [block(k, span) for k, span in enumerate(spans)]
    results = np.empty((K * (K - 1) // 2, 3))
    map_on_threads(against_later, range(K - 1), len(order) > ROWS_FOR_THREADS * K)
    dual_coef[:, order] = a
    if offset:
        results[:, 0] -= weights @ origin
    return results


def _climb(
    G: Floats,
    wall: Floats,
    a: Floats,
    relative: float,
    offset: float,
    intercept: bool,
    tol: float,
    slack: float,
) -> tuple[float, float, float]:
    """One pair, whose boxes run from 0 to `wall`. G errs by `relative` at most."""
    n, low, high, upper = len(a), np.minimum(wall, 0), np.maximum(wall, 0), abs(wall)
    y, lengths = np.sign(wall), np.sqrt(G.diagonal())
    epsilon = first_epsilon(n, tol / SHARPER if n <= TINY else tol)
    E, relative = -y, relative + (n + 6) * EPS
    if np.count_nonzero(a):
        a[:] = feasible(a, low, high, lengths.max(), intercept)
        E += a @ G
    for _ in range(ROUNDS):
        most = STEPS_PER_EXAMPLE * max(n, FEW_EXAMPLES)
        steps = take_steps(G, E, a, low, high, intercept, epsilon, 0.0, most)
        total, E = float(a @ y), np.zeros(n)
        a[a * y < SPECK * np.minimum(total / n, upper)] = 0.0
        b, penalty, excess = _renew(G, y, a, E, upper)
        b, imbalance = (b, abs(excess) + n * EPS * total) if intercept else (0.0, 0.0)
        lam, inside = a * y, (-b - E) * y
        in_w = relative * float(lam @ lengths)  # a bound on the rounding in w
        error = in_w * lengths + (in_w * offset + EPS * (1 + abs(b)))
        J, gap, violation, rounding = worst_gap(
            lam, upper, lengths, inside, error, penalty, in_w, imbalance, n
        )
        near = gap <= tol and max(violation, rounding) <= slack
        measures = J, gap, penalty, rounding * total
        if near and beats_a_constant(wall, intercept, measures, slack):
            return b, gap, violation
        if steps == most:  # it may be crawling
            break
        if violation <= 2 * epsilon:
            epsilon = next_epsilon(epsilon, tol, gap)
    return np.nan, np.nan, np.nan


@compiled()
def _renew(
    G: Floats, y: Floats, a: Floats, E: Floats, upper: Floats
) -> tuple[float, ...]:
    """Sum E afresh. Gives the midway b, |w|^2 / 2, and the sum of a."""
    penalty, excess, least, greatest = 0.0, 0.0, np.inf, -np.inf
    for i in range(len(a)):
        weight = a[i]
        for j in range(len(a) if weight else 0):
            E[j] += weight * G[i, j]
    for i in range(len(a)):
        penalty, excess, E[i] = penalty + a[i] * E[i] / 2, excess + a[i], E[i] - y[i]
        if E[i] < least and a[i] < upper[i] * (y[i] > 0):
            least = E[i]
        if E[i] > greatest and a[i] > -upper[i] * (y[i] < 0):
            greatest = E[i]
    return -(least + greatest) / 2, penalty, excess

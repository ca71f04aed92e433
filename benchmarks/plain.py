"""The plain ways, which stand in for those speed tricks that no threshold turns off."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn import clone

from mlclf.linear.fast.design import make_design
from mlclf.numerics.compiler import compiled
from mlclf.text import words


def unmerged_design(X: Any, s: Any, intercept: bool, least: float, merge: bool) -> Any:
    return make_design(X, s, intercept, least, merge=False)


@compiled(inline="always")
def most_violating(E: Any, a: Any, low: Any, high: Any) -> tuple[int, int]:
    i, j, least, greatest = 0, 0, np.inf, -np.inf
    for t in range(len(a)):
        if a[t] < high[t] and E[t] < least:
            i, least = t, E[t]
        if a[t] > low[t] and E[t] > greatest:
            j, greatest = t, E[t]
    return i, j


@compiled(inline="always")
def best_partner(i: int, G: Any, diagonal: Any, E: Any, a: Any, low: Any) -> Any:
    j, best, its_eta = i, -1.0, 1.0
    for t in range(len(a)):
        if a[t] > low[t] and E[t] > E[i]:
            eta = max(diagonal[i] + diagonal[t] - 2 * G[i, t], 1e-12)
            if (E[t] - E[i]) ** 2 > best * eta:
                j, best, its_eta = t, (E[t] - E[i]) ** 2 / eta, eta
    return j, its_eta


def exponentiate(G: Any, gamma: float, own: Any, others: Any) -> bool:
    G *= 2 * gamma
    G -= own[:, None]
    G -= others
    np.exp(G, out=G)
    return True


def fresh_gram(cache: Any, rows: Any) -> Any:
    return cache.against.gram(rows)


def add_cached_rows(cache: Any, slots: Any, c: Any, f: Any) -> int:
    there = (c != 0) & (slots >= 0)
    f += c[there] @ cache[slots[there]]
    return int(np.count_nonzero(c[slots < 0]))


def uncentred(space: Any) -> Any:
    return np.zeros(len(space.diagonal)), 0.01 * float(space.diagonal.mean())


def dense_squares(X: Any, mu: Any, scale: Any) -> Any:
    scaled = ((X - mu_k) * scale_k for mu_k, scale_k in zip(mu, scale, strict=True))
    return np.column_stack([np.einsum("im,im->i", U, U) for U in scaled])


def dense_moments(X: Any, y: Any, s: Any, K: int) -> Any:
    mu, sigma = np.zeros((2, K, X.shape[1]))
    for k in np.unique(y):
        U, share = X[y == k], s[y == k] / s[y == k].sum()
        U -= (origin := U[0].copy())
        U /= (unit := np.maximum(np.abs(U).max(axis=0), 1e-300))
        U -= (mean := share @ U)
        mu[k], sigma[k] = origin + unit * mean, unit * np.sqrt(share @ U**2)
    return mu, sigma


def add_rows(values: Any, columns: Any, first: Any, y: Any, s: Any, N: Any) -> None:
    signed = (index.view(f"i{index.itemsize}") for index in (columns, first))
    Y = np.zeros((len(y), len(N)))
    Y[np.arange(len(y)), y] = s
    N += Y.T @ sparse.csr_array((values, *signed), (len(y), N.shape[1]))


def words_of_any_script(documents: list[str], lowercase: bool) -> Any:
    return map(str.split, words._only_words(documents, lowercase))


def fit_anew(model: Any, X: Any, y: Any, s: Any) -> Any:
    return lambda settings: clone(model).set_params(tol=1e-3, **settings).fit(X, y, s)

"""Naive Bayes for features that are categories (book/naive-bayes.ipynb)."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import compress, count, repeat
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags

from mlclf.arrays import Floats, Integers, Labels
from mlclf.bayes.categories import ROUNDED, Category, as_known, in_order, merged
from mlclf.bayes.counting import CountingNB
from mlclf.bayes.fast.indicators import Indicators, indicate
from mlclf.bayes.fast.sums import Reading, class_totals
from mlclf.bayes.linear_form import LinearForm
from mlclf.bayes.smoothing import log_smooth
from mlclf.checks.names import feature_name
from mlclf.model import read_only
from mlclf.numerics.used import places

FEW_TERMS = 2**12  # up to which summing them beats setting up a matrix product
UNSEEN = -1  # the column of a category that the model lacks


class CategoricalNB(CountingNB):
    """Naive Bayes in which each feature takes one of a few unordered values.

    Any distinct value is a category: strings, numbers, or a frame that mixes them, with
    no encoding first. The same value in another type, such as 2 and "2", is the same
    category; if it could be either of two, that is an error. A value that no training
    row had says nothing about the class, so that feature is left out for that row.

    For data beyond memory, `partial_fit` learns the same model from chunks of rows.

    Parameters
    ----------
    alpha : float, default 1.0
        The pseudo-count of each category, so that a denominator gains `alpha` times
        the number of categories that the feature has. With 0, a category that a class
        never had gives that class a probability of exactly 0.
    priors : sequence or dict, optional
        P(k) for each class, in the order of ``classes_`` or by label. By default,
        each class's share of the total weight.
    class_weight : dict or "balanced", optional
        Multiplies the weight of each row by a factor for its class.

    Attributes
    ----------
    classes_ : array of shape (K,)
        The sorted labels.
    class_count_, class_prior_, class_log_prior_ : arrays of shape (K,)
        Each class's total weight, its prior, and the logarithm of that.
    n_categories_ : array of shape (d,)
        The number of categories of each feature.
    categories_ : tuple of d arrays
        Each feature's sorted categories.
    category_count_, feature_log_prob_ : tuples of d arrays
        For each class (row) and category (column), the count and log P(category | k).

    Examples
    --------
    >>> from mlclf import CategoricalNB
    >>> X = [["sun", 1], ["sun", 2], ["rain", 2], ["rain", 1]]
    >>> model = CategoricalNB().fit(X, ["out", "out", "in", "in"])
    >>> model.predict_proba([["sun", 1], ["snow", 1]])
    array([[0.25, 0.75],
           [0.5 , 0.5 ]])
    """

    _why_impossible = (
        "for each of them it has a category that the class never had, which has "
        "probability 0 without smoothing. Set alpha above 0"
    )

    # Column j of the counts is value `_values[j]` of feature `_features[j]`, in sorted
    # order. A feature with no columns was never stored in a sparse table: it was all 0.
    _features: Integers
    _values: list[Any]
    _prepared = ("_log_theta", "_column")

    def _read(self, X: Any, *, reset: bool) -> Indicators:
        return indicate(self, X, reset=reset)

    def _add(self, X: Indicators, y: Integers, s: Floats, K: int, first: bool) -> None:
        """Count each class's rows that have each category."""
        earlier = [] if first else list(self._column)
        old, new = {m for m, _ in earlier}, {m for m, _ in X.categories}
        parts = [(X.categories, X.matrix().class_sums(y, s, K))]
        if X.skips_zeros:
            parts.append(_count_zeros(X, sorted(old | new), y, s, K))
        if not first:
            all_zero = np.tile(self._n_k[:, None], len(new - old))
            parts[:0] = (earlier, self._sums), (_zeros(new - old), all_zero)

        N = np.hstack([counts for _, counts in parts])
        seen = N.max(axis=0) > 0
        given = list(compress((c for some, _ in parts for c in some), seen.tolist()))
        given = merged(partial(feature_name, self), given, len(earlier))
        categories = in_order(set(given))
        self._features = _features(categories)
        self._values = [value for _, value in categories]
        self._sums = np.zeros((K, len(categories)))
        np.add.at(self._sums.T, _look_up(self._column, given), N[:, seen].T)

    @cached_property
    def _log_theta(self) -> Floats:
        """log θ: each feature's counts are smoothed over its own V categories."""
        N = self._N
        _, starts, sizes = np.unique(
            self._features, return_index=True, return_counts=True
        )
        # The spare last column is for `UNSEEN`: log 1 leaves the feature out.
        log_theta = np.zeros((len(N), N.shape[1] + 1))
        for V in set(sizes.tolist()):  # features of one size are smoothed at once
            columns = starts[sizes == V, None] + np.arange(V)
            log_theta[:, columns] = log_smooth(N[:, columns], self._alpha, V)
        return log_theta

    def _log_likelihood(self, X: Indicators) -> Floats:
        """log p(x | k) = Σ_m log p(x_m | k)."""
        logs = self._log_theta[:, self._find(X.categories, X.codes)]
        if not X.skips_zeros and len(X.codes) * len(logs) <= FEW_TERMS:
            return logs.T[X.codes.reshape(X.shape[0], -1)].sum(axis=1)
        if not X.skips_zeros:
            return X.matrix() @ LinearForm(logs)
        features, zeros = self._zero_columns
        replaced = zeros[places(_features(X.categories), features)]
        form = LinearForm(logs, self._log_theta[:, replaced], self._log_theta[:, zeros])
        return X.matrix() @ form

    @cached_property
    def _column(self) -> dict[Category, int]:
        categories = zip(self._features.tolist(), self._values, strict=True)
        return dict(zip(categories, count()))

    @cached_property
    def _zero_columns(self) -> tuple[Integers, Integers]:
        """The features that have columns; the column of each one's 0, and a spare."""
        features = np.unique(self._features)
        zeros = self._find(_zeros(features.tolist()), np.arange(len(features)))
        return features, np.append(zeros, UNSEEN)

    def _find(self, categories: list[Category], occurring: Integers) -> Integers:
        """The column of each category. Only those listed in `occurring` matter."""
        columns = _look_up(self._column, categories)
        all_found = columns.min(initial=0) >= 0
        if all_found and not any(type(v) in ROUNDED for _, v in categories):
            return columns
        by_feature = defaultdict(list)
        for j in np.flatnonzero(np.bincount(occurring)).tolist():
            m, value = categories[j]
            if columns[j] == UNSEEN or type(value) in ROUNDED:
                by_feature[m].append(j)
        for m, positions in by_feature.items():
            known = self._values[slice(*self._features.searchsorted([m, m + 1]))]
            values = [categories[j][1] for j in positions]
            same = as_known(partial(feature_name, self), m, values, known)
            columns[positions] = _look_up(self._column, zip(repeat(m), same))
        return columns

    @property
    def n_categories_(self) -> Integers:
        self._require_fitted()
        sizes = np.bincount(self._features, minlength=self.n_features_in_)
        return read_only(sizes.clip(min=1))

    @property
    def categories_(self) -> tuple[Labels, ...]:
        self._require_fitted()
        values = np.fromiter(self._values, dtype=object)
        return self._by_feature(values, np.zeros(1, dtype=object))

    @property
    def category_count_(self) -> tuple[Floats, ...]:
        return self._by_feature(self._N, self.class_count_[:, None])

    @property
    def feature_log_prob_(self) -> tuple[Floats, ...]:
        return self._by_feature(self._log_theta, self._log_theta[:, UNSEEN:])

    def _by_feature(self, columns: Any, if_all_zero: Any) -> tuple[Any, ...]:
        ends = np.bincount(self._features, minlength=self.n_features_in_).cumsum()
        parts = np.split(columns, ends, axis=-1)[:-1]
        return tuple(read_only(part if part.size else if_all_zero) for part in parts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        return tags


def _count_zeros(
    X: Indicators, features: list[int], y: Integers, s: Floats, K: int
) -> tuple[list[Category], Floats]:
    """The category 0 of some features of a sparse table, and its counts."""
    columns = np.searchsorted(features, _features(X.categories))[X.codes]
    parts = np.ones(len(columns)), columns, X.first
    stored = sparse.csr_array(parts, shape=(len(y), len(features)))
    # Both sums take the rows in order, so "never 0" comes to exactly 0.
    N = class_totals(y, s, K)[:, None] - Reading(stored).class_sums(y, s, K)
    return _zeros(features), N


def _look_up(column: dict[Category, int], categories: Iterable[Category]) -> Integers:
    return np.fromiter(map(column.get, categories, repeat(UNSEEN)), dtype=np.intp)


def _features(categories: Iterable[Category]) -> Integers:
    return np.array([m for m, _ in categories], dtype=np.intp)


def _zeros(features: Iterable[int]) -> list[Category]:
    return list(zip(features, repeat(0)))

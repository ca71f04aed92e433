"""What the naive Bayes models share (book/naive-bayes.ipynb).

Each is fitted from a few sums for each class. Sums add, so fitting in chunks gives the
model of fitting at once, and `fit` is `partial_fit` with a single chunk.
"""

from typing import Any, Self

import numpy as np

from mlclf.arrays import Floats, Integers, Labels
from mlclf.bayes.fast.sums import class_totals
from mlclf.bayes.generative import GenerativeClassifier
from mlclf.checks import labels as checks
from mlclf.numerics.used import spread


class NaiveBayes(GenerativeClassifier):
    """Features that are independent within each class.

    A subclass writes `_count`, `_estimate` and `_log_likelihood`. Its sums hold sample
    weights only. Class weights come in afterwards, because "balanced" depends on chunks
    that are yet to come.
    """

    _sums: Floats  # (..., K, columns)
    _n_k: Floats  # (K,) each class's total sample weight
    _factors: Floats  # (K,) its class weight

    def _count(self, X: Any, y: Integers, s: Floats, K: int) -> Floats:
        """Reduce rows to the sums that the model needs. A weight may be 0."""
        raise NotImplementedError

    def _estimate(self) -> None:
        """Turn the sums into a distribution for each class and feature."""
        raise NotImplementedError

    def _join(self, earlier: Floats, chunk: Floats, n_chunk: Floats) -> Floats:
        """The sums of two groups of rows taken together."""
        return np.add(earlier, chunk, out=chunk)

    def _add(self, X: Any, y: Integers, s: Floats, K: int, first: bool) -> None:
        """Add some rows to the sums."""
        before = np.zeros(0, np.intp) if first else self._used
        self._keep_columns(X, before)
        sums = self._count(self._table(X), y, s, K)
        if not first:
            earlier = spread(self._sums, before, self.n_features_in_, to=self._used)
            sums = self._join(earlier, sums, class_totals(y, s, K))
        self._sums = sums

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the rows of X and their labels y, forgetting any earlier fit.

        A row of weight k counts as k copies of that row.
        """
        with self._all_or_nothing():
            self._learn(X, y, sample_weight, classes=None, whole=True)
            self._require_two_classes()
        return self

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Self:
        """Learn from one more chunk of rows, as if `fit` had been given all so far.

        A class may first appear in any chunk, so `classes` is optional. Those that it
        lists join ``classes_`` at once, with probability 0 until they have a row. A
        chunk that is refused leaves the model as it was.
        """
        with self._all_or_nothing():
            self._learn(X, y, sample_weight, classes, whole=False)
        return self

    def _learn(
        self, X: Any, y: Any, sample_weight: Any, classes: Any, whole: bool
    ) -> None:
        """Add a chunk, or start afresh with the `whole` of the data."""
        first = whole or not self.__sklearn_is_fitted__()
        X = self._read(X, reset=first)
        labels, y = checks.encode_labels(checks.check_labels(y, X.shape[0]))
        s = checks.check_sample_weight(sample_weight, len(y))
        n_k = class_totals(y, s, len(labels))
        earlier = labels[:0] if first else self.classes_
        named = _union(
            earlier, labels if classes is None else _declared(classes, labels)
        )
        if len(named) > len(earlier):
            # A class that came before, or was declared, is no sign of an identifier.
            new = len(named) - len(earlier) if classes is None else 0
            checks.check_class_count(len(named), len(y), new=new)
        self._check_class_weight(named, complete=whole or classes is not None)
        if self.class_weight is not None:
            wanted = self._class_factors(labels, n_k) > 0
            s, n_k = s * wanted[y], n_k * wanted
        if whole and not n_k.any():
            raise ValueError(checks.NO_WEIGHT)

        known = _union(earlier, labels[n_k > 0]) if classes is None else named
        K = len(known)
        if K == 0:  # nothing but rows of weight zero so far
            return
        # A label that is not known has weight zero, so any class can take its rows.
        y = np.searchsorted(known, labels).clip(max=K - 1)[y]
        if first:
            self._n_k = np.zeros(K)
        elif not np.array_equal(known, earlier):
            self._make_room(np.searchsorted(known, earlier), K)

        self._add(X, y, s, K, first)
        self._n_k, self.classes_ = self._n_k + class_totals(y, s, K), known
        self._factors = self._class_factors(known, self._n_k)
        self._set_priors(self._factors * self._n_k)
        self._estimate()

    def _make_room(self, places: Integers, K: int) -> None:
        """Move the sums of class k to row places[k], among K rows."""
        *outer, _, width = self._sums.shape
        sums, n_k = np.zeros((*outer, K, width)), np.zeros(K)
        sums[..., places, :], n_k[places] = self._sums, self._n_k
        self._sums, self._n_k = sums, n_k

    def _check_class_weight(self, classes: Labels, complete: bool) -> None:
        """Refuse a key that names no class, unless a later chunk could bring it."""
        if isinstance(self.class_weight, dict):
            text = isinstance(classes[0], str)
            if complete or any(isinstance(k, str) != text for k in self.class_weight):
                checks.class_factors(self.class_weight, classes, np.ones(len(classes)))

    def _class_factors(self, classes: Labels, n_k: Floats) -> Floats:
        class_weight = self.class_weight
        if isinstance(class_weight, dict):  # it may name classes that are yet to come
            class_weight = dict.fromkeys(classes.tolist(), 1.0) | class_weight
        return checks.class_factors(class_weight, classes, n_k)

    def _require_two_classes(self) -> None:
        checks.require_two_classes(self.classes_, weighted=True)
        if not self.class_count_.any():
            raise ValueError(checks.NO_WEIGHT)
        self._require_some_prior()

    def _scores(self, X: Any) -> Floats:
        self._require_two_classes()  # a stream may not have come that far
        return super()._scores(X)


def _declared(classes: Any, labels: Labels) -> Labels:
    """The classes that the user listed, which must include the chunk's labels."""
    if isinstance(classes, set | frozenset):
        classes = list(classes)
    if np.ndim(classes) != 1:
        raise ValueError(
            f"classes must be a list of labels, but it is {classes!r:.60}."
        )
    declared = np.unique(checks.check_labels(classes, len(classes)))
    for label in set(labels.tolist()).difference(declared.tolist()):
        raise ValueError(f"y has the label {label!r}, but classes does not list it.")
    return declared


def _union(earlier: Labels, chunk: Labels) -> Labels:
    if not len(earlier):
        return chunk
    # NumPy would turn the numbers into strings.
    if len(chunk) and isinstance(earlier[0], str) != isinstance(chunk[0], str):
        raise ValueError(
            f"This chunk has the label {chunk.tolist()[0]!r}, but an earlier one had "
            f"{earlier.tolist()[0]!r}. Give all labels one type."
        )
    return np.union1d(earlier, chunk) if len(chunk) else earlier

"""Many classes from two-class models (book/one-vs-rest-one-vs-one.ipynb)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from mlclf.arrays import Floats, Integers
from mlclf.base import ProbabilisticClassifier, per_class, promote, winners
from mlclf.checks.parameters import check_choice
from mlclf.meta import count_rows, take_rows
from mlclf.multiclass.reduction import (
    LOG_TINY,
    Reduction,
    Split,
    log_probabilities,
    two_class_score,
)
from mlclf.multiclass.votes import (
    MOST_PAIRED_CLASSES,
    RULES,
    class_pairs,
    combine_pair_scores,
)
from mlclf.numerics.blocks import row_blocks
from mlclf.probability import log_softmax, softmax

SCORES_AT_ONCE = 2**22  # a score for every row and pair could dwarf all else
TIE = 1e-12  # between log-probabilities


class OneVsOne(Reduction):
    """A two-class model for each pair of classes, fitted on the rows of those two.

    Parameters
    ----------
    estimator : classifier
        The two-class model: one of ours, or any that follows scikit-learn, such as a
        ``Pipeline`` that starts from text. Its score is its ``decision_function``, or
        failing that its log-odds.
    rule : {"vote", "sum"}, default="vote"
        "vote" picks the class that wins most pairs, and breaks ties by summed scores.
        "sum" uses the summed scores alone. See `combine_pair_scores`.
    class_weight : dict, "balanced" or None, default=None
        A factor on the weight of each class's rows. A dict given to `estimator` also
        refers to the labels of y; its "balanced" balances each two-class problem.
    n_jobs : int or None, default=None
        How many models joblib fits at once; -1 means one for each core.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, sorted.
    estimators_ : list of K(K-1)/2 classifiers
        One for each (k, c) of `class_pairs`, fitted with label 0 for k and 1 for c.

    Examples
    --------
    >>> from mlclf import LogisticRegression, OneVsOne
    >>> X, y = [[0], [1], [4], [5], [8], [9]], ["a", "a", "b", "b", "c", "c"]
    >>> model = OneVsOne(LogisticRegression()).fit(X, y)
    >>> model.pair_scores([[4]]) > 0  # b beats a, a beats c, b beats c
    array([[ True, False, False]])
    >>> model.predict([[4]]).tolist()
    ['b']
    """

    _most_classes = MOST_PAIRED_CLASSES

    def __init__(
        self,
        estimator: Any,
        rule: str = "vote",
        *,
        class_weight: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(estimator, class_weight=class_weight, n_jobs=n_jobs)
        self.rule = rule

    def _splits(self, y: Integers, labels: list[Any]) -> Iterator[Split]:
        check_choice("rule", self.rule, RULES)
        self._rule = self.rule
        members = [np.flatnonzero(y == k) for k in range(len(labels))]
        for k, c in class_pairs(len(labels)):
            rows = np.sort(np.concatenate([members[k], members[c]]))
            yield Split(rows, c, (repr(labels[k]), repr(labels[c])))

    def pair_scores(self, X: Any) -> Floats:
        """Score X with every model: shape (n, K(K-1)/2), ordered as `class_pairs`.

        In the column of the pair (k, c), a positive score favours ``classes_[c]``.
        """
        self._require_fitted()
        return self._ask_each(two_class_score, self._read(X))

    def _scores(self, X: Any) -> Floats:
        X = self._read(X)
        n = count_rows(X)
        blocks = row_blocks((n, len(self.estimators_)), SCORES_AT_ONCE)
        if len(blocks) <= 1 or len(self.classes_) == 2:
            return self._vote(X)
        z = np.empty((n, len(self.classes_)))
        for rows in blocks:
            try:
                z[rows] = self._vote(take_rows(X, rows))
            except ValueError as error:
                error.add_note(f"Rows are counted here from row {rows.start} of X.")
                raise
        return z

    def _vote(self, X: Any) -> Floats:
        z, K = self._ask_each(two_class_score, X), len(self.classes_)
        return z[:, 0] if K == 2 else combine_pair_scores(z, K, self._rule)


def _has_probabilities(model: Reduction) -> bool:
    return hasattr(getattr(model, "estimators_", [model.estimator])[0], "predict_proba")


class OneVsRest(Reduction):
    """A two-class model for each class against all the others; the best score wins.

    Parameters
    ----------
    estimator : classifier
        The two-class model: one of ours, or any that follows scikit-learn, such as a
        ``Pipeline`` that starts from text. Its score is its ``decision_function``, or
        failing that its log-odds.
    class_weight : dict, "balanced" or None, default=None
        A factor on the weight of each class's rows. A dict given to `estimator` also
        refers to the labels of y; its "balanced" balances each two-class problem.
    n_jobs : int or None, default=None
        How many models joblib fits at once; -1 means one for each core.

    Attributes
    ----------
    classes_ : ndarray of shape (K,)
        The labels, sorted.
    estimators_ : list of K classifiers
        Model k is fitted with label 1 for class k and 0 for the rest. Two classes need
        only one model, that of ``classes_[1]``.

    Examples
    --------
    >>> from mlclf import LogisticRegression, OneVsRest
    >>> X, y = [[1, 0], [0, 1], [-1, -1]], ["east", "north", "south-west"]
    >>> OneVsRest(LogisticRegression()).fit(X, y).predict([[0, 3]]).tolist()
    ['north']
    """

    def _splits(self, y: Integers, labels: list[Any]) -> Iterator[Split]:
        rows = np.arange(len(y))
        for k in range(len(labels)) if len(labels) > 2 else [1]:
            yield Split(rows, k, ("the rest", repr(labels[k])))

    def _scores(self, X: Any) -> Floats:
        z = self._ask_each(two_class_score, self._read(X))
        if len(self.classes_) == 2:
            return z[:, 0]
        if z.min() == -np.inf and len(rows := np.flatnonzero(np.isneginf(z).all(1))):
            raise ValueError(
                f"Every class finds row {rows[0]} of X impossible: each model gives "
                "its own class probability 0. Smooth the models, with alpha above 0."
            )
        return z

    def _log_shares(self, X: Any) -> tuple[Floats, Integers]:
        """The log-probability that each model gives its own class, and the winners."""
        z = self._fitted_scores(X)
        if isinstance(self.estimators_[0], ProbabilisticClassifier):  # z is log-odds
            log_p = per_class(z) if z.ndim == 1 else -np.logaddexp(0, -z)
        elif z.ndim == 1:
            log_p = self._ask_each(log_probabilities, self._read(X))
        else:
            X = self._read(X)
            log_p = self._ask_each(lambda *job: log_probabilities(*job)[:, 1], X)
            # Where p has underflowed, log(sigmoid(z)) is z to every digit.
            log_p = np.where(np.maximum(log_p, z) <= LOG_TINY, z, log_p)
        # Probabilities that round to 1 tie, where the scores behind them do not.
        best = winners(z)
        tied = log_p[np.arange(len(z)), best] >= log_p.max(axis=1) - TIE
        return log_p, np.where(tied, best, log_p.argmax(axis=1))

    @available_if(_has_probabilities)
    def predict_proba(self, X: Any) -> Floats:
        """Return each model's probability for its own class, scaled to sum to 1.

        The scaling is done on logarithms, so it works where all K are too small for a
        float. Only an estimator that has probabilities gives this method.
        """
        log_p, best = self._log_shares(X)
        return promote(softmax(log_p), best)

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of `predict_proba`, without underflow."""
        log_p, best = self._log_shares(X)
        return promote(log_softmax(log_p), best)

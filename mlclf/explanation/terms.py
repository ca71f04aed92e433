"""Class k's score less class c's, as a sum of terms, for each kind of linear model."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers, Labels
from mlclf.base import Classifier
from mlclf.bayes.bernoulli import BernoulliNB
from mlclf.bayes.discriminant import LinearDiscriminant
from mlclf.bayes.generative import log_odds_if_two
from mlclf.bayes.multinomial import MultinomialNB
from mlclf.checks.features import sparse_if_stored_so
from mlclf.checks.tables import check_sparse
from mlclf.explanation.features import Features, through_pipeline
from mlclf.linear.model import LinearClassifier
from mlclf.multiclass import OneVsOne, OneVsRest, class_pairs
from mlclf.numerics.used import places
from mlclf.svm.classifier import SVM
from mlclf.svm.kernels import Linear
from mlclf.svm.model import pair_position
from mlclf.text.terms import Rules

ABSENT = "(absent features)"


class Terms(NamedTuple):
    """For one row, a difference of scores: ``contributions.sum() + constant``."""

    names: Labels
    values: Floats
    contributions: Floats
    constant: float
    texts: list[tuple[str, Rules, str]]  # each document, its rules and its prefix


# From the row, and the positions of the two classes.
TermsOf: TypeAlias = Callable[[int, int, int], Terms]
# From a row's stored columns and two classes: differences of weights and intercepts.
Weights: TypeAlias = Callable[[Integers, int, int], tuple[Floats, float]]


def is_a_vote(model: Any) -> bool:
    """Whether the model's scores are counts of votes, with only each pair's linear."""
    votes = isinstance(model, OneVsOne) and model._rule == "vote"
    return (votes or isinstance(model, SVM)) and len(model.classes_) > 2


def terms_of(model: Any, features: Features) -> TermsOf:
    """Prepare to take apart the scores that a classifier gives to these features."""
    if isinstance(model, OneVsOne | OneVsRest):
        return _of_reduction(model, features)
    weights, used = _weights(model)
    model.decision_function(features.X)  # for the model's own checks on X
    X: Any = sparse_if_stored_so(features.X)
    X = (check_sparse(X) if sparse.issparse(X) else np.asarray(X)).astype(float)
    names = features.known_names(model)
    every, absent = np.arange(0 if sparse.issparse(X) else X.shape[1]), _absent(model)
    # A wide model stores only the columns it has seen used, and one for all the rest.
    stored = X.indices if sparse.issparse(X) else every
    stored = stored if used is None else places(stored, used)

    def terms(i: int, k: int, c: int) -> Terms:
        if sparse.issparse(X):
            row = slice(X.indptr[i], X.indptr[i + 1])
            columns, x = X.indices[row], X.data[row]
            kept = x > 0 if isinstance(model, BernoulliNB) else x != 0
            columns, x, at = columns[kept], x[kept], stored[row][kept]
        else:
            columns, x, at = every, X[i], stored
        labels = [f"x{m}" for m in columns] if names is None else names[columns]
        w, b = weights(at, k, c)
        if isinstance(model, BernoulliNB):
            x, (lacking, times, total) = (x > 0).astype(float), absent(k, c)
            parts = np.where(x > 0, w, lacking[at])
            if others := X.shape[1] - len(columns):
                rest = total - lacking[at].sum()
                if not np.isfinite(rest):
                    left = times - np.bincount(at, minlength=len(lacking))
                    rest = lacking[left > 0] @ left[left > 0]
                labels = [*labels, ABSENT]
                x, parts = np.append(x, others), np.append(parts, rest)
        else:
            parts = np.where(x != 0, w * x, 0.0)  # a weight may be infinite
        texts = [(t.documents[i], t.rules, t.prefix) for t in features.texts]
        return Terms(np.array(labels, object), x, parts, b, texts)

    return terms


def _absent(model: Any) -> Callable[[int, int], tuple[Floats, Any, float]]:
    """What each Bernoulli column's absence says, for how many words, and the sum."""

    @lru_cache(maxsize=16)
    def evidence(k: int, c: int) -> tuple[Floats, Any, float]:
        difference = model._log_psi[1, k] - model._log_psi[1, c]
        times = model._words()
        return difference, times, (times * difference).sum()

    return evidence


def _weights(model: Any) -> tuple[Weights, Integers | None]:
    """The model's weights, and the columns that it stores if those are not all."""
    used = getattr(model, "_used", None)
    if isinstance(model, MultinomialNB):
        W, b = model._log_theta, model.class_log_prior_
    elif isinstance(model, BernoulliNB):
        W, b = model._log_psi[0], model.class_log_prior_
    elif isinstance(model, LinearDiscriminant):
        W, b = log_odds_if_two(model._weights[0].T), model.intercept_
    elif isinstance(model, LinearClassifier):
        (W, used), b = model._stored(), model.intercept_
        W = W if used is None else np.pad(W, [(0, 0), (0, 1)])  # with a stand-in
    elif isinstance(model, SVM) and isinstance(model._fitted.kernel, Linear):
        # These are coef_, but sparse if the data were.
        W, b = model._fitted.weights, model.intercept_
        return _of_pairs(W, b, len(model.classes_)), None
    elif isinstance(model, Classifier) and hasattr(model, "coef_"):
        W, b = model.coef_, model.intercept_
    else:
        kernel = " with a kernel that is not linear" if isinstance(model, SVM) else ""
        raise ValueError(
            f"explain needs one of mlclf's models with linear scores, but this is a "
            f"{type(model).__name__}{kernel}. Fit a linear model, such as "
            "SoftmaxRegression, or use sklearn.inspection.permutation_importance."
        )
    if len(W) == 1:
        return _of_pairs(W, b, 2), used
    return (lambda at, k, c: (W[k, at] - W[c, at], b[k] - b[c])), used


def _of_pairs(W: Any, b: Floats, K: int) -> Weights:
    """W has a row for each pair of classes, whose score favours the later class."""

    def weights(columns: Integers, k: int, c: int) -> tuple[Floats, float]:
        p, sign = pair_position(min(k, c), max(k, c), K), 1 if k > c else -1
        w, known = np.zeros(len(columns)), columns < W.shape[1]
        if known.any():  # a model from a file takes wider data
            w[known] = np.ravel(W[np.full(known.sum(), p), columns[known]])
        return sign * w, sign * b[p]

    return weights


def _of_reduction(model: Any, features: Features) -> TermsOf:
    """The scores are sums of two-class models' scores, and so are their terms."""
    K, by_vote = len(model.classes_), is_a_vote(model)
    if isinstance(model, OneVsOne) or K == 2:
        sides = class_pairs(K)
    else:
        sides = [(-1, k) for k in range(K)]  # the rest have no score of their own
    against, favoured = np.transpose(sides)
    if model._numeric:  # its members were given bare numbers, and it kept the names
        names = features.known_names(model)
        features = features._replace(X=model._read(features.X), names=names)

    @cache
    def member(p: int) -> TermsOf:
        return terms_of(*through_pipeline(model.estimators_[p], features))

    def terms(i: int, k: int, c: int) -> Terms:
        signs = 1 * (favoured == k) - (against == k) - (favoured == c) + (against == c)
        if by_vote or K == 2:
            signs = signs // 2 * (np.abs(signs) == 2)  # only the pair of k and c
        return _sum([(signs[p], member(p)(i, 1, 0)) for p in np.flatnonzero(signs)])

    return terms


def _sum(members: list[tuple[int, Terms]]) -> Terms:
    """Add terms by name, since each model may have a vocabulary of its own."""
    first = members[0][1]
    constant = sum(sign * terms.constant for sign, terms in members)
    if all(np.array_equal(terms.names, first.names) for _, terms in members):
        parts = sum(sign * terms.contributions for sign, terms in members)
        return first._replace(contributions=np.asarray(parts), constant=constant)
    values: dict[str, float] = {}
    totals: dict[str, float] = {}
    for sign, terms in members:
        for name, value, part in zip(*terms[:3], strict=True):
            values.setdefault(name, value)
            totals[name] = totals.get(name, 0.0) + sign * part
    numbers = np.array([list(values.values()), list(totals.values())])
    return Terms(
        np.array(list(values), object), numbers[0], numbers[1], constant, first.texts
    )

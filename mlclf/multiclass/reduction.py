"""Fitting copies of any two-class model to parts of a data set, and asking them all.

This is the plumbing under `mlclf.multiclass`: its subproblems and their scores.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn import clone
from sklearn.base import MetaEstimatorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import validate_data

from mlclf.arrays import Floats, Integers
from mlclf.base import Classifier
from mlclf.checks.features import check_features
from mlclf.checks.labels import MOST_CLASSES, Targets, check_targets
from mlclf.checks.names import check_other_names
from mlclf.convergence import SIDES, warn_unconverged
from mlclf.meta import (
    as_rows,
    check_jobs,
    count_rows,
    in_parallel,
    take_rows,
    weight_keywords,
)

LOG_TINY = float(np.log(np.finfo(float).tiny))  # about -708


class Split(NamedTuple):
    """One two-class problem."""

    rows: Integers  # positions among the rows that count
    positive: int  # the class that gets label 1
    sides: tuple[str, str]  # what labels 0 and 1 stand for, in words

    @property
    def name(self) -> str:
        return " against ".join(self.sides[::-1])


class Reduction(MetaEstimatorMixin, Classifier):
    """A classifier made of two-class models. A subclass lists and combines them."""

    _most_classes = MOST_CLASSES

    def __init__(
        self, estimator: Any, *, class_weight: Any = None, n_jobs: int | None = None
    ) -> None:
        self.estimator = estimator
        self.class_weight = class_weight
        self.n_jobs = n_jobs

    def _splits(self, y: Integers, labels: list[Any]) -> Iterator[Split]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a copy of `estimator` to each two-class problem.

        Rows of weight 0 are left out. Other weights go to the estimator: in a
        ``Pipeline``, to every step that takes them.
        """
        self._check_parameters()
        self.__dict__.pop("classes_", None)  # a fit that fails leaves no model
        model, kind = clone(self.estimator), get_tags(self.estimator).input_tags
        ours = isinstance(model, Classifier)
        # Our numeric models all convert X alike, so it is done once for all of them.
        plain = ours and not isinstance(model, MetaEstimatorMixin)
        self._numeric = plain and not (kind.string or kind.categorical)
        self._pairwise = kind.pairwise
        X = self._read(X, reset=True)
        n = count_rows(X)
        if self._pairwise and X.shape != (n, n):
            raise ValueError(
                f"A precomputed kernel must be square, but X has shape {X.shape}."
            )

        targets = check_targets(
            y, n, sample_weight, self.class_weight, self._most_classes
        )
        # The copies see only the labels 0 and 1, so weights by label are applied here.
        for name, value in model.get_params().items():
            if name.split("__")[-1] == "class_weight" and isinstance(value, dict):
                targets = check_targets(y, n, targets.weights_of_all(n), value)
                model.set_params(**{name: None})
        keywords = weight_keywords(model) if (targets.s != 1).any() else []

        splits = list(self._splits(targets.y, targets.classes.tolist()))
        copies = [clone(model) for _ in splits]
        fit_one = partial(_fit_one, X, n, targets, keywords)
        jobs = list(zip(copies, splits, strict=True))
        self.estimators_ = in_parallel(fit_one, jobs, self.n_jobs, threads=ours)
        for fitted, copy, split in zip(self.estimators_, copies, splits, strict=True):
            # A model that came back from another process left its warnings there.
            if ours and fitted is not copy and _stopped_short(fitted):
                warn_unconverged(
                    f"The model of {split.name} did not converge. Fit with n_jobs=1 "
                    "to see why."
                )
        # A model on a precomputed kernel needs the columns of its own training rows.
        self._columns = [targets.rows[p.rows] for p in splits if self._pairwise]
        self.classes_ = targets.classes
        return self

    def _check_parameters(self) -> None:
        model = self.estimator
        if isinstance(model, type) or not hasattr(model, "__sklearn_tags__"):
            raise ValueError(
                "estimator must be a classifier such as LogisticRegression(), with its "
                f"brackets, but it is {model!r}."
            )
        check_jobs(self.n_jobs)

    def _read(self, X: Any, *, reset: bool = False) -> Any:
        """Check X as far as is possible without knowing what the estimator takes."""
        if self._numeric or self._pairwise:
            return check_features(self, X, reset=reset)
        X = as_rows(X, some=reset)
        check_other_names(self, X, reset=reset)  # the estimator checks the usual ones
        if reset:
            validate_data(self, X, skip_check_array=True)
        return X

    def _ask_each(self, question: Callable[[Any, Any], Floats], X: Any) -> Floats:
        """Put ``question(model, X)`` to every model, and set the answers in columns."""
        answers = [
            question(model, X[:, self._columns[p]] if self._pairwise else X)
            for p, model in enumerate(self.estimators_)
        ]
        return np.vstack([answer.T for answer in answers], dtype=np.float64).T

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags = inner.input_tags
        if inner.classifier_tags is not None:
            tags.classifier_tags.poor_score = inner.classifier_tags.poor_score
        return tags


def _fit_one(
    X: Any, n: int, targets: Targets, keywords: list[str], job: tuple[Any, Split]
) -> Any:
    model, split = job
    rows = targets.rows[split.rows]
    if len(rows) < n:
        X = take_rows(X, rows)
        if get_tags(model).input_tags.pairwise:
            X = X[:, rows]
    y = (targets.y[split.rows] == split.positive).astype(np.intp)
    weights = dict.fromkeys(keywords, targets.s[split.rows])
    before = SIDES.set(split.sides)
    try:
        return model.fit(X, y, **weights)
    except Exception as error:
        error.add_note(
            f"This arose in fitting {split.name}, as class 1 against class 0, on "
            f"{len(rows)} of the {n} rows. A row number counts only those."
        )
        raise
    finally:
        SIDES.reset(before)


def _stopped_short(model: Any) -> bool:
    if hasattr(model, "converged_"):
        return not model.converged_
    return hasattr(model, "duality_gap_") and not model.duality_gap_ <= model.tol


def log_probabilities(model: Any, X: Any) -> Floats:
    """A fitted two-class model's log-probabilities: finite, and of shape (n, 2)."""
    with np.errstate(divide="ignore"):
        if hasattr(model, "predict_log_proba"):
            log_p = model.predict_log_proba(X)
        else:
            log_p = np.log(model.predict_proba(X), dtype=np.float64)
    return np.where(log_p == -np.inf, LOG_TINY, log_p)


def two_class_score(model: Any, X: Any) -> Floats:
    """A fitted model's score for class 1: its own, its log-odds, or -1 and +1."""
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        log_p = log_probabilities(model, X)
        return log_p[:, 1] - log_p[:, 0]
    return 2.0 * model.predict(X) - 1

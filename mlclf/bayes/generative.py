"""Bayes' rule: a class's score is its log-prior plus its log-likelihood.

Chapters: book/gaussian-classes.ipynb and book/naive-bayes.ipynb.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from mlclf.arrays import Floats, Integers
from mlclf.base import ProbabilisticClassifier
from mlclf.checks.features import check_features
from mlclf.checks.parameters import check_number
from mlclf.model import read_only
from mlclf.numerics.used import spread, with_stand_in

PRIOR_ROUNDING = 1e-6  # by which given priors may miss a sum of 1
WIDE = 2**15  # columns, below which to keep them all costs little
ENTRIES_A_COLUMN = 8  # on average, above which few columns will be empty


class GenerativeClassifier(ProbabilisticClassifier):
    """A model of p(x | k) for each class k, joined to the priors by Bayes' rule.

    A subclass writes `fit`, which calls `_set_priors`, and `_log_likelihood`.
    """

    priors: Any
    class_weight: Any
    class_count_: Floats
    class_prior_: Floats
    class_log_prior_: Floats
    _used: Integers | None = None  # see `mlclf.numerics.used`
    _fixed = ("class_count_", "class_prior_", "class_log_prior_")

    # Why every class can find a row impossible, and the cure.
    _why_impossible = (
        "it lies so many standard deviations from each that even the logarithm of its "
        "density overflows. Check that it has the units of the training data"
    )

    def _log_likelihood(self, X: Any) -> Floats:
        """log p(x | k), of shape (n, K)."""
        raise NotImplementedError

    def _read(self, X: Any, *, reset: bool) -> Any:
        """X, checked."""
        return check_features(self, X, reset=reset)

    def _table(self, X: Any) -> Any:
        """What `_read` gave, in the columns that the model keeps."""
        return with_stand_in(X, self._used)

    def _keep_columns(self, X: Any, earlier: Integers | None) -> None:
        """Keep those used by X or `earlier`, if that leaves out most of them."""
        d, self._used = X.shape[1], None
        wide = not isinstance(X, np.ndarray) and d >= max(
            WIDE, X.size / ENTRIES_A_COLUMN
        )
        if wide and earlier is not None:
            used = np.union1d(earlier, X.indices)
            self._used = used if len(used) < d / 2 else None

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """Return log P(k) + log p(x | k): shape (n, K), in the order of ``classes_``.

        A class that finds a row impossible gives it -inf.
        """
        self._require_fitted()
        with np.errstate(over="ignore", invalid="ignore"):
            z = self._log_likelihood(self._table(self._read(X, reset=False)))
        z += self.class_log_prior_  # z_k = log π_k + log p(x | k)
        if np.isnan(z.max()):  # a distance overflowed, and inf met -inf on the way
            z[np.isnan(z)] = -np.inf
        return z

    def _scores(self, X: Any) -> Floats:
        return self._require_possible(self.predict_joint_log_proba(X))

    def _require_possible(self, z: Floats) -> Floats:
        """Refuse a row whose posterior would be 0 / 0."""
        if not (z.min() > -np.inf and z.max() < np.inf):
            impossible = np.flatnonzero(~np.isfinite(z.max(axis=1)))
            if len(impossible):
                raise ValueError(
                    f"Every class finds row {impossible[0]} of X impossible: "
                    f"{self._why_impossible}."
                )
        return z

    def _set_priors(self, n_k: Floats) -> None:
        """Take the priors from the user, or else from each class's total weight."""
        weights = n_k if self.priors is None else self._given_priors() * (n_k > 0)
        pi = weights / (weights.sum() or 1.0)  # π_k = n_k / n
        with np.errstate(divide="ignore"):
            log_pi = np.log(pi)
        self._publish(class_count_=n_k, class_prior_=pi, class_log_prior_=log_pi)

    def _in_all_columns(self, A: Floats) -> Floats:
        """Values for the model's columns, as a published attribute with all d."""
        return read_only(spread(A, self._used, self.n_features_in_).view())

    def _given_priors(self) -> Floats:
        labels = self.classes_.tolist()
        by_label = hasattr(self.priors, "keys")
        if by_label:
            given: Mapping[Any, Any] = dict(self.priors)
        elif np.shape(self.priors) == (len(labels),):
            given = dict(zip(labels, self.priors, strict=True))
        else:
            raise ValueError(
                f"priors must give one probability for each of the classes {labels}, "
                f"but it is {self.priors!r}. A dict from label to probability may "
                "also name classes that the data lacks."
            )
        for label in labels:
            if label not in given:
                raise ValueError(f"priors gives no probability for class {label!r}.")
        for label, prior in given.items():
            check_number(f"The prior of class {label!r}", prior, at_least=0)
        if abs(sum(given.values()) - 1) > PRIOR_ROUNDING:
            raise ValueError(f"priors must sum to 1, not {sum(given.values()):g}.")
        return np.array([given[label] for label in labels], dtype=np.float64)

    def _require_some_prior(self) -> None:
        if not self.class_prior_.any():
            raise ValueError(
                "priors gives probability 0 to every class that has training rows."
            )

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """Undo a fit that fails. Fits replace attributes, and never write into them."""
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise


def log_odds_if_two(rows: Floats) -> Floats:
    """Keep one row for each class; or with two, the second minus the first."""
    return rows[1:] - rows[:1] if len(rows) == 2 else rows

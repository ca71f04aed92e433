"""What every classifier shares: predictions and probabilities come from its scores."""

from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from mlclf.arrays import Floats, Integers, Labels
from mlclf.model import Model
from mlclf.probability import log_softmax, softmax

SAFE_SCORE = 1e290  # below it, no difference of two scores can overflow


def winners(z: Floats) -> Integers:
    """The position of each row's best class, for scores of shape (n, K) or (n,)."""
    return (z > 0).astype(np.intp) if z.ndim == 1 else z.argmax(axis=1)


def promote(values: Floats, best: Integers) -> Floats:
    """Where rounding hides a row's best class, put it ahead by the least possible."""
    rows = np.flatnonzero(values.argmax(axis=1) != best)
    if len(rows):
        values[rows, best[rows]] = np.nextafter(values[rows].max(axis=1), np.inf)
    return values


def per_class(z: Floats) -> Floats:
    """Scores of shape (n, K), with no +inf, that give the same probabilities as z."""
    if z.ndim == 1:
        return np.minimum(np.stack([-z, z]), 0).T
    if z.max() < SAFE_SCORE:
        return z
    top = z.max(axis=1, keepdims=True)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(z == top, 0.0, z - top)


class Classifier(ClassifierMixin, Model):
    """A model that gives each class a score and predicts the class with the largest.

    A subclass writes `fit`, which sets ``classes_`` last, and `_scores`.
    """

    classes_: Labels

    def _scores(self, X: Any) -> Floats:
        """Check X and score it: shape (n, K), or (n,) for class 1 against class 0."""
        raise NotImplementedError

    def _fitted_scores(self, X: Any) -> Floats:
        self._require_fitted()
        with np.errstate(over="ignore", invalid="ignore"):
            z = self._scores(X)
        if np.isnan(z.max()):
            raise ValueError(
                f"The score of row {np.argwhere(np.isnan(z))[0, 0]} of X is not a "
                "number. Check that its values are not far larger than in training."
            )
        return z

    def decision_function(self, X: Any) -> Floats:
        """Score each row of X.

        The shape is (n, K), in the order of ``classes_``. With two classes it is (n,),
        and a positive score means ``classes_[1]``.
        """
        z = self._fitted_scores(X)
        return z[:, 1] - z[:, 0] if z.ndim == 2 and z.shape[1] == 2 else z

    def predict(self, X: Any) -> Labels:
        """Give each row of X the class with the largest score; the first, in a tie."""
        z = self._fitted_scores(X)
        return self.classes_[winners(z)]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class ProbabilisticClassifier(Classifier):
    """A classifier whose scores are log-probabilities, up to a shift in each row."""

    def predict_proba(self, X: Any) -> Floats:
        """Return P(class | x): shape (n, K), in the order of ``classes_``."""
        z = self._fitted_scores(X)
        return promote(softmax(per_class(z)), winners(z))

    def predict_log_proba(self, X: Any) -> Floats:
        """Return log P(class | x), accurate even where the probability underflows."""
        z = self._fitted_scores(X)
        return promote(log_softmax(per_class(z)), winners(z))

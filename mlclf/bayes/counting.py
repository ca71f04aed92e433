"""What the models that count share: a pseudo-count, and scores linear in x."""

from functools import cached_property
from typing import Any

from sklearn.utils import Tags

from mlclf.arrays import Floats
from mlclf.bayes.generative import log_odds_if_two
from mlclf.bayes.linear_form import LinearForm
from mlclf.bayes.naive import NaiveBayes
from mlclf.checks.parameters import check_number
from mlclf.model import read_only


class CountingNB(NaiveBayes):
    """Naive Bayes whose sums are counts. The counts and alpha are all that it saves."""

    _prepared: tuple[str, ...] = ("_weights",)  # the caches that prediction reads

    def __init__(
        self, alpha: float = 1.0, *, priors: Any = None, class_weight: Any = None
    ) -> None:
        self.alpha = alpha
        self.priors = priors
        self.class_weight = class_weight

    def _estimate(self) -> None:
        check_number("alpha", self.alpha, at_least=0)
        self._alpha = float(self.alpha)
        self._prepare(*self._prepared)

    @property
    def _N(self) -> Floats:
        """What `_count` gave, added up over the chunks, times the class weights."""
        self._require_fitted()
        if (self._factors == 1).all():
            return self._sums
        return self._sums * self._factors[:, None]


class DocumentNB(CountingNB):
    """A model of documents, whose log-likelihood is a `LinearForm` in the words."""

    @cached_property
    def _weights(self) -> LinearForm:
        raise NotImplementedError

    @property
    def coef_(self) -> Floats:
        return self._in_all_columns(log_odds_if_two(self._weights.finite()[0]))

    @property
    def intercept_(self) -> Floats:
        b = self._weights.finite()[1] + self.class_log_prior_
        return read_only(log_odds_if_two(b))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on measurements, which are not counts
        return tags

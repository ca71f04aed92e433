"""Naive Bayes for word counts (book/laplace-smoothing.ipynb).

The chapter's three steps are `_count`, `_log_theta` and `_log_likelihood`. `naive` runs
the fit, `generative` adds log π_k, and `mlclf.base` predicts the largest score.
"""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils import Tags

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.bayes.counting import DocumentNB
from mlclf.bayes.fast.sums import Reading
from mlclf.bayes.linear_form import LinearForm
from mlclf.bayes.smoothing import log_smooth
from mlclf.checks.features import as_matrix, require_finite
from mlclf.checks.names import feature_name


class MultinomialNB(DocumentNB):
    """Naive Bayes in which a document is a series of words drawn from its class.

    Class k draws word m with probability ``theta[k, m]``, the smoothed share of that
    word among all the words of the class, and ``log p(x | k) = x @ log(theta[k])``.
    The multinomial coefficient is left out: it is the same for every class.

    For data beyond memory, `partial_fit` learns the same model from chunks of rows.

    Parameters
    ----------
    alpha : float, default 1.0
        The pseudo-count of each word in each class. With 0, a word that a class never
        used gives that class a probability of exactly 0.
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
    feature_count_ : array of shape (K, d)
        N: the times that each word occurs in each class.
    feature_log_prob_ : array of shape (K, d)
        The logarithm of ``theta = smooth(N, alpha)``.
    coef_, intercept_ : arrays of shape (K, d) and (K,)
        The scores as a linear function. With two classes, one row for the log-odds.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import MultinomialNB
    >>> model = MultinomialNB().fit([[3, 0], [1, 2]], ["good", "bad"])
    >>> np.exp(model.feature_log_prob_)
    array([[0.4, 0.6],
           [0.8, 0.2]])
    >>> print(model.predict([[2, 1], [0, 1]]))
    ['good' 'bad']
    """

    _why_impossible = (
        "for each of them it has a word that the class never used, which has "
        "probability 0 without smoothing. Set alpha above 0"
    )

    def _count(self, X: Reading, y: Integers, s: Floats, K: int) -> Floats:
        """N_km = Σ s_i x_im, over the documents i of class k."""
        return X.class_sums(y, s, K)

    @cached_property
    def _log_theta(self) -> Floats:
        """θ_km = (N_km + α) / (N_k + αV), laid out in memory word by word."""
        return log_smooth(self._N, self._alpha, V=self.n_features_in_, order="F")

    @cached_property
    def _weights(self) -> LinearForm:
        """log θᵀ, made ready for a product in which 0 log 0 is 0."""
        return LinearForm(self._log_theta)

    def _log_likelihood(self, X: Reading) -> Floats:
        """log p(x | k) = Σ_m x_m log θ_km."""
        return X @ self._weights

    @property
    def feature_count_(self) -> Floats:
        return self._in_all_columns(self._N)

    @property
    def feature_log_prob_(self) -> Floats:
        return self._in_all_columns(self._log_theta)

    def _read(self, X: Any, *, reset: bool) -> Matrix:
        return as_matrix(self, X, reset=reset)  # `_table` checks the values

    def _table(self, X: Matrix) -> Reading:
        def read(values: Any) -> Any:
            if not 0 <= values.min() <= values.max() < np.inf:
                require_finite(self, X)
                i, m = (index[0] for index in (X < 0).nonzero())
                raise ValueError(
                    f"Negative values in data: X has {X[i, m]:g} in row {i}, "
                    f"{feature_name(self, m)}, but MultinomialNB needs counts. For "
                    "measurements, use GaussianNB."
                )
            return values

        return Reading(super()._table(X), read)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags

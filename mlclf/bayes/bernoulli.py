"""Naive Bayes for the presence of words (book/event-models.ipynb)."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.bayes.counting import DocumentNB
from mlclf.bayes.fast.sums import Reading, class_totals, is_present
from mlclf.bayes.linear_form import LinearForm
from mlclf.bayes.smoothing import log_smooth
from mlclf.checks.features import as_matrix, require_finite


class BernoulliNB(DocumentNB):
    """Naive Bayes in which each word of the vocabulary is present or absent.

    A feature is present if it is above 0. A document of class k has word m with
    probability ``psi[k, m]``. Unlike the multinomial model, this one ignores repeats
    and counts an absent word as evidence.

    For data beyond memory, `partial_fit` learns the same model from chunks of rows.

    Parameters
    ----------
    alpha : float, default 1.0
        The pseudo-count of both outcomes, present and absent, so that a denominator
        gains ``2 * alpha``. With 0, an outcome that a class never had gives that class
        a probability of exactly 0.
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
        The documents of each class that contain each word.
    feature_log_prob_ : array of shape (K, d)
        The logarithm of ``psi``.
    coef_, intercept_ : arrays of shape (K, d) and (K,)
        The scores as a linear function. With two classes, one row for the log-odds.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import BernoulliNB
    >>> model = BernoulliNB().fit([[3, 0], [1, 1], [0, 1], [0, 2]], [0, 0, 1, 1])
    >>> np.exp(model.feature_log_prob_)
    array([[0.75, 0.5 ],
           [0.25, 0.75]])
    """

    _why_impossible = (
        "for each of them it has a word that the class never used, or lacks one that "
        "the class always used, which has probability 0 without smoothing. Set alpha "
        "above 0"
    )

    def _read(self, X: Any, *, reset: bool) -> Matrix:
        X = as_matrix(self, X, reset=reset)
        require_finite(self, X)
        return X

    def _table(self, X: Matrix) -> Reading:
        """o_m, which is 1 if word m is present."""
        return Reading(super()._table(X), is_present)

    def _count(self, X: Reading, y: Integers, s: Floats, K: int) -> Floats:
        """n_km, the documents of class k that have word m; and n_k - n_km."""
        present = X.class_sums(y, s, K)
        if sparse.issparse(X.X):
            # Both sums take the rows in order, so "never absent" comes to exactly 0.
            return np.array([present, class_totals(y, s, K)[:, None] - present])
        return np.array([present, Reading(X.X, lambda x: x <= 0).class_sums(y, s, K)])

    @cached_property
    def _log_psi(self) -> Floats:
        """log ψ_km and log(1 - ψ_km), where ψ_km = (n_km + α) / (n_k + 2α)."""
        N = self._N.transpose(1, 2, 0)  # the two outcomes last
        return log_smooth(N, self._alpha, V=2).transpose(2, 0, 1)

    @cached_property
    def _weights(self) -> LinearForm:
        """w_km = log ψ_km - log(1 - ψ_km), and b_k = Σ_m log(1 - ψ_km)."""
        present, absent = self._log_psi
        return LinearForm(present, replaced=absent, of_zeros=absent * self._words())

    def _words(self) -> Any:
        """How many words each of the model's columns stands for."""
        used, d = self._used, self.n_features_in_
        return 1.0 if used is None else np.append(np.ones(len(used)), d - len(used))

    def _log_likelihood(self, X: Reading) -> Floats:
        """log p(x | k) = Σ_m o_m w_km + b_k."""
        return X @ self._weights

    @property
    def feature_count_(self) -> Floats:
        return self._in_all_columns(self._N[0])

    @property
    def feature_log_prob_(self) -> Floats:
        return self._in_all_columns(self._log_psi[0])

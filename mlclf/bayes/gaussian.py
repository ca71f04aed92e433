"""Naive Bayes for measurements (book/naive-bayes.ipynb)."""

from functools import cached_property
from typing import Any

import numpy as np

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.bayes.fast.diagonal import DiagonalDistances
from mlclf.bayes.fast.moments import VARIANCE_FLOOR, Moments, class_moments, join, pool
from mlclf.bayes.naive import NaiveBayes
from mlclf.checks.parameters import check_flag, check_number


class GaussianNB(NaiveBayes):
    """Naive Bayes in which each feature is normal within each class.

    Means and variances are the maximum-likelihood ones. A feature that is the same in
    every training row says nothing about the class, and is left out.

    For data beyond memory, `partial_fit` learns the same model from chunks of rows.

    Parameters
    ----------
    shared_variance : bool, default False
        Give each feature one variance for all the classes, which makes the boundaries
        linear.
    variance_floor : float, default 1e-9
        No variance is below this share of the same feature's variance over all the
        rows. It keeps the density finite in a class where the feature is constant, and
        does so in any units.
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
    means_, var_ : arrays of shape (K, d)
        Each feature's mean and variance in each class. ``theta_`` is ``means_`` too.

    Examples
    --------
    >>> from mlclf import GaussianNB
    >>> model = GaussianNB().fit([[0], [2], [4], [8]], ["a", "a", "b", "b"])
    >>> print(model.means_.ravel(), model.var_.ravel())
    [1. 6.] [1. 4.]
    >>> print(model.predict([[2], [3]]))
    ['a' 'b']
    """

    def __init__(
        self,
        shared_variance: bool = False,
        *,
        variance_floor: float = VARIANCE_FLOOR,
        priors: Any = None,
        class_weight: Any = None,
    ) -> None:
        self.shared_variance = shared_variance
        self.variance_floor = variance_floor
        self.priors = priors
        self.class_weight = class_weight

    def _count(self, X: Matrix, y: Integers, s: Floats, K: int) -> Floats:
        """The means μ_km and the standard deviations σ_km."""
        _, mu, sigma = class_moments(X, y, s, K)
        return np.array([mu, sigma])

    def _join(self, earlier: Floats, chunk: Floats, n_chunk: Floats) -> Floats:
        first = Moments(self._n_k[:, None], *earlier)
        _, mu, sigma = join(first, Moments(n_chunk[:, None], *chunk))
        return np.array([mu, sigma])

    def _estimate(self) -> None:
        check_flag("shared_variance", self.shared_variance)
        check_number("variance_floor", self.variance_floor, above=0)
        mu, sigma = self._sums
        _, within, overall = pool(mu, sigma, self.class_count_, self._used)
        if self.shared_variance:
            sigma = np.broadcast_to(within, mu.shape)
        floor = np.sqrt(self.variance_floor) * overall
        self._sigma = np.maximum(sigma, floor, order="C")
        self._prepare("_distances", "_log_peak")

    def _log_likelihood(self, X: Matrix) -> Floats:
        """log p(x | k) = Σ_m [-(x_m - μ_km)² / (2 σ_km²) - log σ_km - ½ log 2π]."""
        z = self._distances.squared(X)
        z *= -0.5
        z += self._log_peak
        return z

    @cached_property
    def _distances(self) -> DiagonalDistances:
        return DiagonalDistances(self._sums[0], self._sigma)

    @cached_property
    def _log_peak(self) -> Floats:
        """The terms with no x in them, of the features that vary."""
        varies = self._sigma > 0
        log_sigma = np.log(np.where(varies, self._sigma, 1.0))
        return -log_sigma.sum(axis=1) - varies.sum(axis=1) * np.log(2 * np.pi) / 2

    @property
    def means_(self) -> Floats:
        self._require_fitted()
        return self._in_all_columns(self._sums[0])

    @property
    def theta_(self) -> Floats:
        return self.means_

    @property
    def var_(self) -> Floats:
        self._require_fitted()
        return self._in_all_columns(self._sigma**2)

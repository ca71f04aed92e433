"""Classes that are multivariate normal (book/gaussian-classes.ipynb)."""

from collections.abc import Iterable
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.bayes.covariance import SingularError, Whitening, correlation, deviations
from mlclf.bayes.fast.distances import BLOCK, FEWEST_ROWS, Distances
from mlclf.bayes.fast.moments import VARIANCE_FLOOR, class_moments, pool
from mlclf.bayes.fast.sums import Reading
from mlclf.bayes.generative import GenerativeClassifier, log_odds_if_two
from mlclf.checks.features import as_matrix, require_finite
from mlclf.checks.labels import check_targets
from mlclf.checks.names import feature_name
from mlclf.checks.parameters import check_number
from mlclf.model import read_only
from mlclf.numerics.blocks import stack_blocks
from mlclf.numerics.threads import own_threads
from mlclf.numerics.used import take_columns

MOST_ENTRIES = 2**28  # in all of a model's covariance matrices: 2 GB
LINEAR_UP_TO = 1e7  # a mean's squared distance; the linear form cancels such terms
MANY_FEATURES = 512  # from which a factorisation repays the threads of BLAS


class Discriminant(GenerativeClassifier):
    """What the two models share. They differ in whether the covariances are pooled.

    Covariances are kept for the features that vary, in units of those features'
    standard deviations within classes. Shrinkage is then a step towards the identity.
    """

    def __init__(
        self, shrinkage: float = 0.0, *, priors: Any = None, class_weight: Any = None
    ) -> None:
        self.shrinkage = shrinkage
        self.priors = priors
        self.class_weight = class_weight

    def _estimate(self, covariances: Iterable[Floats]) -> None:
        """Finish the fit, given each class's covariance."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Estimate each class's prior, mean and covariance by maximum likelihood.

        A row of weight k counts as k copies of that row.
        """
        check_number("shrinkage", self.shrinkage, at_least=0, at_most=1)
        with self._all_or_nothing():
            X = self._read(X, reset=True)
            targets = check_targets(y, X.shape[0], sample_weight, self.class_weight)
            X, y, s = targets.select(X), targets.y, targets.s
            self.classes_, K = targets.classes, len(targets.classes)
            self._keep_columns(X, np.zeros(0, np.intp))
            X = super()._table(X)

            n_k, mu, sigma = class_moments(X, y, s, K)
            self._set_priors(n_k.ravel())
            self._require_some_prior()
            self._mu = mu
            self._centre, within, overall = pool(
                mu, sigma, self.class_count_, self._used
            )
            self._varies = np.flatnonzero(overall)
            unit = np.maximum(within, np.sqrt(VARIANCE_FLOOR) * overall)
            self._unit = self._varying(unit)
            X, mu, sigma = map(self._varying, (X, mu, sigma))

            def covariance(k: int) -> Floats:
                """Σ_k = Σ_i s_i (x_i - μ_k)(x_i - μ_k)ᵀ / n_k, over class k."""
                rows, spread = np.flatnonzero(y == k), sigma[k] / self._unit
                scaled = correlation(X, rows, s[rows], mu[k], sigma[k])
                scaled *= spread
                scaled *= spread[:, None]
                return scaled

            with own_threads(X.shape[1] < MANY_FEATURES):
                self._estimate(map(covariance, range(K)))
        return self

    @property
    def means_(self) -> Floats:
        self._require_fitted()
        return self._in_all_columns(self._mu)

    def _table(self, X: Matrix) -> Matrix:
        return self._varying(super()._table(X))

    def _varying(self, A: Any) -> Any:
        """A without the features that were constant in training: they say nothing."""
        return take_columns(A, self._varies)

    def _require_room(self, matrices: int) -> None:
        d = len(self._varies)
        if matrices * d**2 > MOST_ENTRIES:
            raise ValueError(
                f"With {d:,} features, the covariances of {type(self).__name__} would "
                f"have {matrices * d**2:,} entries, and the limit is {MOST_ENTRIES:,}. "
                "Use fewer features, or GaussianNB, which keeps only the variances."
            )

    def _shrunk(self, scaled: Floats) -> Floats:
        """(1 - ζ) Σ + ζ Σ_diag, in place."""
        scaled *= 1 - float(self.shrinkage)
        scaled.flat[:: len(scaled) + 1] += float(self.shrinkage)
        return scaled

    def _whitening(self, scaled: Floats, where: str) -> Whitening:
        try:
            return Whitening(scaled, self._unit)
        except SingularError as error:
            name = feature_name(self, self._given_columns()[error.position])
            cause = (
                "is constant"
                if error.constant
                else "is a linear combination of other columns (as one must be, if "
                "there are too few rows for the number of columns)"
            )
            cure = "Raise shrinkage" if self.shrinkage else "Set shrinkage above 0"
            raise ValueError(
                f"The covariance is singular: within {where}, {name} {cause}. {cure}, "
                "to 0.1 for example, or drop that column."
            ) from None

    def _given_columns(self) -> Integers:
        """The positions in X of the features that vary."""
        return self._varies if self._used is None else self._used[self._varies]

    def _in_given_units(self, scaled: Floats) -> Floats:
        d, m = self.n_features_in_, self._given_columns()
        covariance = np.zeros((*scaled.shape[:-2], d, d))
        covariance[..., m[:, None], m] = scaled * np.outer(self._unit, self._unit)
        return read_only(covariance)


class LinearDiscriminant(Discriminant):
    """Normal classes that share one covariance, so the boundaries are linear.

    A feature that is the same in every training row is left out. Any other cause of a
    singular covariance is an error that names the feature.

    Parameters
    ----------
    shrinkage : float from 0 to 1, default 0.0
        Replace Σ by ``(1 - shrinkage) * Σ + shrinkage * D``, where the diagonal matrix
        D holds each feature's variance within classes, or 1e-9 of its overall variance
        if that is more. Any shrinkage above rounding error cures a singular Σ, and
        none depends on the features' units.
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
    means_ : array of shape (K, d)
        The mean of each class.
    covariance_ : array of shape (d, d)
        The shared covariance, after shrinkage.
    coef_, intercept_ : arrays of shape (K, d) and (K,)
        `decision_function` is ``X @ coef_.T + intercept_``. Row k of ``coef_`` is
        Σ⁻¹ times the difference of class k's mean from the overall mean. With two
        classes there is one row, for the log-odds.

    Examples
    --------
    >>> from mlclf import LinearDiscriminant
    >>> model = LinearDiscriminant().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> print(model.covariance_, model.coef_.round(6), model.intercept_.round(6))
    [[1.]] [[4.]] [-12.]
    """

    def _estimate(self, covariances: Iterable[Floats]) -> None:
        self._require_room(1)
        shares = self.class_count_ / self.class_count_.sum()
        pooled = reduce(np.add, map(np.multiply, shares, covariances))
        self._scaled = self._shrunk(pooled)
        self._prepare("_weights")

    @cached_property
    def _whiten(self) -> Whitening:
        return self._whitening(self._scaled, "every class")

    @cached_property
    def _white_means(self) -> Floats:
        """Everything is measured from the overall mean, so no offset is squared."""
        return self._whiten(self._varying(self._mu), self._varying(self._centre))

    @cached_property
    def _weights(self) -> tuple[Floats, Floats, bool]:
        """w_k = Σ⁻¹ μ_k and b_k = log π_k - ½ μ_kᵀ Σ⁻¹ μ_k; and if they will do."""
        self._require_fitted()
        W = np.zeros(self._mu.shape[::-1])
        W[self._varies] = (self._white_means @ self._whiten.matrix).T
        squares = (self._white_means**2).sum(axis=1)
        accurate = len(squares) == 2 or squares.max() < LINEAR_UP_TO
        return W, self.class_log_prior_ - squares / 2, accurate

    def _log_likelihood(self, X: Matrix) -> Floats:
        def measure(rows: slice) -> Floats:  # whitened rows are dense
            white = self._whiten(X[rows], self._varying(self._centre))
            return cdist(white, self._white_means, "sqeuclidean")

        squares = stack_blocks(len(self._mu), measure, X.shape, BLOCK, FEWEST_ROWS)
        return self._whiten.log_peak - squares / 2

    def _scores(self, X: Any) -> Floats:
        """The joint log-probabilities, less the quadratic term that they share."""
        W, b, accurate = self._weights
        if not accurate:
            return super()._scores(X)
        X = as_matrix(self, X, reset=False)
        if sparse.issparse(X) or self._used is not None:
            require_finite(self, X)
            X, W = self._table(X), W[self._varies]
            U, r = deviations(X, self._varying(self._centre), self._whiten.sigma)
            z = U @ W - r @ W
        else:
            z = Reading(X, lambda block: block - self._centre) @ W
            if not np.isfinite(z.sum()):  # a NaN or infinity in X shows in z
                require_finite(self, X)
        return self._require_possible(z + b)

    @property
    def coef_(self) -> Floats:
        return self._in_all_columns(log_odds_if_two(self._weights[0].T))

    @property
    def intercept_(self) -> Floats:
        W, b, _ = self._weights
        return read_only(log_odds_if_two(b - self._centre @ W))

    @property
    def covariance_(self) -> Floats:
        self._require_fitted()
        return self._in_given_units(self._scaled)


class QuadraticDiscriminant(Discriminant):
    """Normal classes with a covariance each, so the boundaries are quadratic.

    A feature that is the same in every training row is left out. Any other cause of a
    singular covariance is an error that names the class and the feature.

    Parameters
    ----------
    shrinkage : float from 0 to 1, default 0.0
        Replace Σ by ``(1 - shrinkage) * Σ + shrinkage * D``, where the diagonal matrix
        D holds each feature's variance within classes, or 1e-9 of its overall variance
        if that is more. Any shrinkage above rounding error cures a singular Σ, and
        none depends on the features' units.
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
    means_ : array of shape (K, d)
        The mean of each class.
    covariance_ : array of shape (K, d, d)
        Each class's covariance, after shrinkage.

    Examples
    --------
    >>> from mlclf import QuadraticDiscriminant
    >>> X, y = [[-1], [1], [-4], [4]], ["narrow", "narrow", "wide", "wide"]
    >>> print(QuadraticDiscriminant().fit(X, y).predict([[-3], [0], [3]]))
    ['wide' 'narrow' 'wide']
    """

    def _estimate(self, covariances: Iterable[Floats]) -> None:
        self._require_room(len(self.classes_))
        self._scaled = list(map(self._shrunk, covariances))
        self._prepare("_distances")

    @cached_property
    def _distances(self) -> Distances:
        whitenings = [
            self._whitening(scaled, f"class {label!r}")
            for scaled, label in zip(self._scaled, self.classes_.tolist(), strict=True)
        ]
        return Distances(self._varying(self._mu), whitenings)

    def _log_likelihood(self, X: Matrix) -> Floats:
        """log p(x | k) = -½ Δ_k² - ½ log det(2π Σ_k), with Mahalanobis's distance Δ."""
        z = self._distances.squared(X)
        z *= -0.5
        z += [whiten.log_peak for whiten in self._distances.whitenings]
        return z

    @property
    def covariance_(self) -> Floats:
        self._require_fitted()
        return self._in_given_units(np.array(self._scaled))

"""Firth's logistic regression (book/logistic-regression.ipynb)."""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse

from mlclf.convergence import print_progress, warn_unconverged
from mlclf.linear.collinearity import redundant_features
from mlclf.linear.diagnosis import collinearity_message
from mlclf.linear.fast.costs import MOST_EXACT
from mlclf.linear.fast.design import make_design
from mlclf.linear.jeffreys import minimise_firth
from mlclf.linear.loss import Outcomes
from mlclf.linear.regression import TwoClasses
from mlclf.numerics.threads import own_threads


class FirthRegression(TwoClasses):
    """Logistic regression whose weights stay finite when the classes are separated.

    Maximises the likelihood times Jeffreys' prior, ``√det H``, where H is the Hessian
    of the loss. That removes most of the bias of maximum likelihood in small samples.
    It has no C to choose, does not depend on the features' units, and has a
    `coefficient_table`. It draws probabilities a little towards ½.

    The objective is not always convex, so there is no duality gap: the fit is the
    maximum that Newton's method reaches from zero. It takes up to 4,096 features. One
    that is a combination of earlier ones gets the weight 0, with a warning.

    Parameters
    ----------
    fit_intercept : bool
        Whether to fit b.
    class_weight : None, "balanced" or dict
        A factor on the weight of each class's rows.
    max_iter : int
        The most Newton steps to take. About ten are usual.
    verbose : bool
        Whether to print a line at each step.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The labels, sorted.
    coef_, intercept_ : arrays of shape (1, d) and (1,)
        w and b, for the log-odds of ``classes_[1]``.
    n_iter_ : int
        The Newton steps taken.
    converged_ : bool
        Whether they went on to near rounding error. If not, the fit warns.

    Examples
    --------
    In a two-by-two table it adds ½ to each count. Here the counts are 3, 1, 0 and 4.

    >>> import numpy as np
    >>> from mlclf import FirthRegression
    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 0, 1, 1, 1, 1, 1]
    >>> odds_ratio = np.exp(FirthRegression().fit(X, y).coef_[0, 0])
    >>> print(odds_ratio.round(4), (4.5 / 0.5) / (1.5 / 3.5))
    21.0 21.0
    """

    def __init__(
        self,
        *,
        fit_intercept: bool = True,
        class_weight: Any = None,
        max_iter: int = 500,
        verbose: bool = False,
    ) -> None:
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Maximise the penalised likelihood of the examples X, with labels y.

        X may be dense or sparse, and needs no scaling. A `sample_weight` of k counts
        as k copies of a row.
        """
        X, targets = self._examples(X, y, sample_weight)
        self._layout(targets.classes)
        design = make_design(X, targets.s, bool(self.fit_intercept))
        if len(design.used) > MOST_EXACT:
            raise ValueError(
                f"FirthRegression takes up to {MOST_EXACT} features, but X has "
                f"{len(design.used)} that vary. Use LogisticRegression."
            )
        X1, n_iter, converged = design.X1, 0, True
        W1 = np.zeros((1, X1.shape[1]))
        if W1.size:
            with own_threads():
                redundant = redundant_features(design)
                kept = np.delete(np.arange(W1.size), design.column[redundant])
                X1 = X1[:, kept]
                X1 = X1.tocsr() if isinstance(X1, sparse.sparray) else X1
                progress = print_progress if self.verbose else None
                W1[0, kept], n_iter, converged = minimise_firth(
                    X1, Outcomes(targets.y, targets.s, 2), self.max_iter, progress
                )
            if len(redundant):
                cause = collinearity_message(self, design.used[redundant])
                warnings.warn(f"Some weights are set to 0: {cause}", stacklevel=2)
        W, b, _ = design.published_weights(W1)
        self._keep(W, b, design.used)
        self._publish(n_iter_=n_iter, converged_=converged)
        self._finish(X, targets, C=np.inf)
        if not converged:
            warn_unconverged(
                f"FirthRegression has not converged after {n_iter} steps. Raise "
                "max_iter, or drop features that nearly repeat others."
            )
        return self

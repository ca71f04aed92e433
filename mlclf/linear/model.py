"""What the linear classifiers share: scores that are linear in the features."""

from typing import Any

import numpy as np

from mlclf.arrays import Floats, Integers, Matrix
from mlclf.base import Classifier
from mlclf.checks.features import check_features
from mlclf.checks.labels import Targets, check_targets
from mlclf.checks.parameters import check_flag, check_number
from mlclf.model import read_only
from mlclf.numerics.used import take_columns, widened

MOST_ZEROS = 2**15  # weights of unused features that a model stores without a thought


class _BuiltOnDemand:
    """``coef_``, where a model has stored only the columns of the features it uses."""

    def __get__(self, model: Any, owner: type) -> Any:
        if model is None:
            return self
        if "_used" not in vars(model):
            raise AttributeError(f"This {owner.__name__} has no coef_ until it is fit.")
        return read_only(widened(model._used_coef, model._used, model.n_features_in_))


class LinearClassifier(Classifier):
    """Scores ``X @ coef_.T + intercept_``; one row of weights serves two classes."""

    coef_: Floats = _BuiltOnDemand()  # type: ignore[assignment]
    intercept_: Floats
    n_features_in_: int
    _used: Integers
    _used_coef: Floats

    def _examples(
        self: Any, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Matrix, Targets]:
        """Check the settings that all these models have. Give the rows that count."""
        check_number("max_iter", self.max_iter, whole=True, at_least=1)
        check_flag("fit_intercept", self.fit_intercept)
        check_flag("verbose", self.verbose)
        X = check_features(self, X, reset=True)
        targets = check_targets(y, X.shape[0], sample_weight, self.class_weight)
        return targets.select(X), targets

    def _keep(self, W: Floats, b: Floats, used: Integers) -> None:
        """Publish the weights W of the `used` features, and the intercepts b."""
        for name in ("coef_", "_used", "_used_coef"):
            self.__dict__.pop(name, None)
        d = self.n_features_in_
        if len(W) * d - W.size > max(MOST_ZEROS, W.size):
            self._publish(_used_coef=W, _used=used, intercept_=b)
        else:
            self._publish(coef_=widened(W, used, d), intercept_=b)

    def _scores(self, X: Any) -> Floats:
        return self._scores_of(check_features(self, X, reset=False))

    def _stored(self) -> tuple[Floats, Integers | None]:
        """The weights as they are kept, and their columns if those are not all."""
        if "coef_" in vars(self):
            return np.asarray(self.coef_), None
        return self._used_coef, self._used

    def _scores_of(self, X: Matrix) -> Floats:
        W, used = self._stored()
        X = take_columns(X, used)
        b = np.ravel(self.intercept_)
        if len(b) not in (1, len(W)):
            raise ValueError(
                f"intercept_ needs one number for each of the {len(W)} rows of coef_, "
                f"but it has {len(b)}."
            )
        if len(W) == 1:
            return X @ W[0] + b[0]
        # Class by class in memory, which makes the softmax of the scores faster.
        return (W @ X.T + b[:, None]).T

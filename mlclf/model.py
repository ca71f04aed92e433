"""The state of an estimator: what may be changed, what is derived, and what is saved.

An estimator's ``__dict__`` holds settings, numbers, strings, arrays, lists, dicts and
other estimators, so a saved model names no class that a later version could lose.
"""

from copy import deepcopy
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from mlclf.migration import admit_helpers, migrate

FORMAT = 2  # of saved models. Those of format 1 do not state it.


class Model(BaseEstimator):
    """An estimator whose published attributes are the model.

    Whatever is derived from them is a ``cached_property``, which is never saved, and is
    dropped when any attribute is assigned.
    """

    # A cache is derived from these, so they may be replaced but not edited in place.
    _read_only: ClassVar[tuple[str, ...]] = ()
    # These cannot be replaced either, because prediction would not follow.
    _fixed: ClassVar[tuple[str, ...]] = ()
    _caches: ClassVar[set[str]] = set()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        members = {k: v for base in cls.__mro__[::-1] for k, v in vars(base).items()}
        cls._caches = {k for k, v in members.items() if isinstance(v, cached_property)}
        admit_helpers(cls)

    def _publish(self, **attributes: Any) -> None:
        """Set what a fit has found. The arrays become the model's own, with no copy."""
        self._drop_caches()
        for name, value in attributes.items():
            guarded = name in self._read_only or name in self._fixed
            self.__dict__[name] = read_only(value) if guarded else value

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet: call fit first."
            )

    def _prepare(self, *caches: str) -> None:
        """End a fit: what cannot be derived is refused now, and not at `predict`."""
        for name in caches:
            getattr(self, name)

    def _drop_caches(self) -> None:
        for name in self._caches:
            self.__dict__.pop(name, None)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._fixed or name in self._caches:
            raise AttributeError(
                f"{name} of a {type(self).__name__} is worked out by the fit, and "
                "cannot be assigned. Change the settings or the data, and fit again."
            )
        if name in self._read_only:  # a copy, or the caller could still edit it
            value = read_only(
                np.array(value) if isinstance(value, list | tuple) else deepcopy(value)
            )
        self._drop_caches()
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        state = {k: v for k, v in vars(self).items() if k not in self._caches}
        # A sparse array goes as its parts, which outlive SciPy's private classes.
        names = [k for k, v in state.items() if isinstance(v, sparse.csr_array)]
        tables = {name: state.pop(name) for name in names}
        parts = {k: (A.data, A.indices, A.indptr, A.shape) for k, A in tables.items()}
        return state | {"_format": FORMAT} | ({"_sparse": parts} if parts else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        saved = state.pop("_format", 1)
        if saved > FORMAT:
            raise ValueError(
                f"This {type(self).__name__} was saved in format {saved}, and this "
                f"version of mlclf reads formats up to {FORMAT}. Upgrade mlclf."
            )
        for name, (*parts, shape) in state.pop("_sparse", {}).items():
            state[name] = sparse.csr_array(tuple(parts), shape=shape)
        self._publish(**(migrate(type(self), state) if saved == 1 else state))


def read_only(value: Any) -> Any:
    """Return an array, a sparse array or a list of arrays, closed to writing."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif sparse.issparse(value):
        value.sum_duplicates()  # or SciPy would later try to, in place
        read_only([value.data, value.indices, value.indptr])
    elif isinstance(value, list):
        for item in value:
            read_only(item)
    return value

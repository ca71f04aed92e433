"""Users' tables, checked and turned into what solvers need."""

import reprlib
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array

from mlclf.arrays import Matrix
from mlclf.checks.names import check_frame, check_names, feature_name
from mlclf.checks.tables import check_finite, check_sparse

NO_ROWS = "X has no rows: there are 0 samples to work with."
# What compiled loops can read: float64, float32, booleans and integers.
_NUMBERS = [np.dtype(code) for code in "df?" + np.typecodes["AllInteger"]]


def check_features(estimator: BaseEstimator, X: Any, *, reset: bool) -> Matrix:
    """Return X as a finite float64 array, or a CSR array with no repeated entries.

    With `reset`, the estimator records the number and names of the features; without
    it, X must match them. The result may share memory with X, so never write to it.
    """
    X = as_matrix(estimator, X, reset=reset).astype(np.float64, copy=False)
    require_finite(estimator, X)
    return X


def as_matrix(estimator: BaseEstimator, X: Any, *, reset: bool) -> Any:
    """`check_features` for a model that reads X only once, and looks for NaN itself.

    Booleans, integers and float32 keep their type, and nothing is checked for being
    finite: call `require_finite` on meeting a value that is not.
    """
    check_names(estimator, X, reset=reset)
    if not (type(X) is np.ndarray and X.ndim == 2 and X.dtype in _NUMBERS):
        X = _as_numbers(X)
    if not reset and X.shape[1] != getattr(estimator, "n_features_in_", 0):
        require_finite(None, X)  # scikit-learn expects this error first
    check_shape(estimator, X.shape, reset=reset)
    return X


def check_shape(estimator: Any, shape: tuple[int, ...], *, reset: bool) -> None:
    """Refuse an empty table. Record its number of features, or else compare it."""
    n, d = shape
    if n == 0:
        raise ValueError(NO_ROWS)
    if d == 0:
        raise ValueError(
            f"X has 0 feature(s) (shape={shape}) while a minimum of 1 is required."
        )
    if reset:
        estimator.n_features_in_ = d
    elif d != estimator.n_features_in_:
        raise ValueError(
            f"X has {d} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input: those it was fitted on."
        )


def sparse_if_stored_so(X: Any) -> Any:
    """A pandas frame that leaves out its zeros, as a sparse array. Otherwise, X."""
    if hasattr(X, "columns") and hasattr(X, "sparse") and X.shape[1]:
        fills = [getattr(dtype, "fill_value", None) for dtype in X.dtypes]
        if all(isinstance(fill, Real | np.bool_) and fill == 0 for fill in fills):
            return X.sparse.to_coo()
    return X


def has_mask(X: Any) -> bool:
    """Whether X, or one of its rows, hides values that NumPy would read anyway."""
    parts = X if isinstance(X, list | tuple) else [X]
    return any(isinstance(part, np.ma.MaskedArray) for part in parts)


def _as_numbers(X: Any) -> Any:
    X = sparse_if_stored_so(X)
    if sparse.issparse(X):
        X = check_sparse(X)
        if X.dtype in _NUMBERS:
            return X
    if has_mask(X):
        X = np.ma.array(X, dtype=np.float64).filled(np.nan)
    is_frame = check_frame(X)
    dtypes: list[Any] = list(X.dtypes) if is_frame else [getattr(X, "dtype", None)]
    # NumPy would read a date in a unit of its choosing, and a missing one as -9e18.
    for m, dtype in enumerate(dtypes):
        if _is_time(dtype):
            holder = f"column {list(X.columns)[m]!r}" if is_frame else "it"
            raise ValueError(
                f"X must hold numbers only, but {holder} has dates or durations. Turn "
                "them into a number, such as days since the first date."
            )
    table = X
    if is_frame and any(hasattr(dtype, "fill_value") for dtype in dtypes):
        table = X.to_numpy(na_value=np.nan, dtype=object if _objects(X) else float)
    elif _objects(X):
        # pandas casts a gap among integer categories to -9e18, and cannot cast its NA.
        table = X.astype(object).where(X.notna(), np.nan)
    try:
        return check_array(
            table,
            accept_sparse="csr",
            dtype=np.float64,
            ensure_all_finite=False,
            ensure_min_samples=0,
            input_name="X",
        )
    except (TypeError, ValueError):
        _require_numbers(table, getattr(X, "columns", None))
        raise


def _objects(X: Any) -> bool:
    """Whether X is a pandas table with a column of Python objects or categories."""
    return hasattr(X, "notna") and any(t.kind == "O" for t in np.ravel(X.dtypes))


def _require_numbers(X: Any, names: Any) -> None:
    """Raise a ValueError that locates an entry of X which is not a number."""
    if isinstance(X, list | tuple) and len({np.shape(row) for row in X}) > 1:
        raise ValueError("The rows of X must all have the same length.") from None
    table = np.atleast_1d(np.asarray(X, dtype=object))
    for m, column in enumerate(table.reshape(len(table), -1).T if table.size else ()):
        for i, value in enumerate(column):
            try:
                float(np.nan if value is None else value)
            except (TypeError, ValueError) as error:
                if names is None and isinstance(error, TypeError):
                    return  # for objects in an array, scikit-learn expects this error
                name = m if names is None else list(names)[m]
                where = f"row {i}" + (f", column {name!r}" if table.ndim > 1 else "")
                raise ValueError(
                    f"X must hold numbers only, but it has {reprlib.repr(value)} in "
                    f"{where}. Turn categories into columns with sklearn.preprocessing."
                    "OneHotEncoder, and text with mlclf.BagOfWords. If the value "
                    "stands for a gap, fill it in."
                ) from None


def _is_time(dtype: Any) -> bool:
    in_polars = hasattr(dtype, "is_temporal") and dtype.is_temporal()
    return in_polars or getattr(dtype, "kind", None) in ("m", "M")


def require_finite(estimator: Any, X: Any) -> None:
    """Refuse a NaN or an infinity in X, by the estimator's name for its column."""
    check_finite(X, "X", partial(feature_name, estimator))

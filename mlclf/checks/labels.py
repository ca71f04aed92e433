"""Users' labels and weights, checked and turned into what solvers need."""

import reprlib
import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from mlclf.arrays import Floats, Integers, Labels, unmasked
from mlclf.checks.parameters import check_number

NO_WEIGHT = "Every row has weight zero, so there is nothing to learn."
MOST_CLASSES = 10_000
_FEW_CLASSES = 20  # so few may well have a row each
_LARGEST_WEIGHT = 1e100  # so that weighted sums of squares cannot overflow


@dataclass(frozen=True)
class Targets:
    """The labels and weights of the rows that count: those of positive weight."""

    classes: Labels  # (K,) sorted
    y: Integers  # (n,) positions in `classes`
    s: Floats  # (n,) sample weight times class weight
    rows: Integers  # (n,) positions in the table as given

    def weights_of_all(self, n: int) -> Floats:
        """The weights of all n rows, with 0 for those that do not count."""
        return np.bincount(self.rows, self.s, n).astype(np.float64)

    def select(self, X: Any) -> Any:
        """The rows of X that count, with no copy if that is all of them."""
        return X if len(self.rows) == X.shape[0] else X[self.rows]


def check_labels(y: Any, n: int) -> Labels:
    """Return y as a vector of n class labels."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU"):
        y = _as_labels(y)
    if len(y) != n:
        raise ValueError(f"X has {n} rows but y has {len(y)} labels: give one a row.")
    return y


def _as_labels(given: Any) -> Labels:
    # Left to itself, NumPy would turn a NaN among strings into the class "nan".
    y = unmasked("y", given, object if isinstance(given, list | tuple) else None)
    if y.ndim == 0:
        raise ValueError(
            f"y should be a 1d array with one label a row, but it is a single "
            f"{type(given).__name__}. Pass the labels themselves, as a list, an array "
            "or a column of a table."
        )
    if y.ndim != 1 and y.shape[1:] != (1,):
        raise ValueError(
            f"y should be a 1d array with one label a row, but its shape is {y.shape}. "
            "If it is one-hot, pass y.argmax(axis=1)."
        )
    if y.ndim == 2:
        y = column_or_1d(y, warn=True)
    if y.dtype == object:
        y = _of_one_type(y)
    if y.dtype.kind == "f":
        if not np.isfinite(y).all():
            i = np.isfinite(y).argmin()
            raise ValueError(
                f"y has a missing or infinite label (NaN or inf) in row {i}."
            )
        if (y != y.round()).any():
            raise ValueError(
                f"Unknown label type: y looks continuous, with values such as "
                f"{y[y != y.round()][0]}. A classifier predicts classes: label them "
                "with whole numbers or strings."
            )
    elif y.dtype.kind not in "iubUOT":
        raise ValueError(f"Unknown label type {y.dtype}: use whole numbers or strings.")
    return y


def _of_one_type(y: Labels) -> Labels:
    """Python objects as labels: all strings, or else all numbers."""
    types = set(map(type, y))
    if all(issubclass(kind, str) for kind in types):
        return y
    if all(issubclass(kind, Real | np.bool_) for kind in types):
        return np.array(y.tolist())
    wanted = str if any(issubclass(kind, str) for kind in types) else Real | np.bool_
    i = next(i for i, label in enumerate(y) if not isinstance(label, wanted))
    raise ValueError(
        f"y has {y[i]!r} in row {i}. Drop rows whose label is missing, and make the "
        "labels all strings or all whole numbers."
    )


def encode_labels(y: Labels) -> tuple[Labels, Integers]:
    """Return the sorted classes, and each label's position among them."""
    if y.dtype != object:
        return np.unique(y, return_inverse=True)
    # Sorting n Python strings takes many times longer than looking each one up.
    classes = sorted(set(y))
    position = {label: k for k, label in enumerate(classes)}
    positions = np.fromiter(map(position.__getitem__, y), np.intp, len(y))
    return np.array(classes, dtype=object), positions


def check_class_count(K: int, n: int, new: int, most: int = MOST_CLASSES) -> None:
    """Refuse too many classes, and warn if most of n rows bring a `new` one."""
    cure = (
        "If y is an identifier or a measurement, predict another column, or group its "
        "values into classes."
    )
    if most < K:
        raise ValueError(f"y has {K:,} classes, and the limit is {most:,}. {cure}")
    if max(_FEW_CLASSES, n / 2) < new:
        message = f"y has {new:,} different labels in only {n:,} rows. {cure}"
        warnings.warn(message, UserWarning, stacklevel=4)


def check_sample_weight(sample_weight: Any, n: int) -> Floats:
    """Return n finite weights, none of them negative."""
    if sample_weight is None:
        return np.ones(n)
    if isinstance(sample_weight, str | dict):
        raise ValueError(
            "sample_weight must hold numbers only, one a row, but it is "
            f"{reprlib.repr(sample_weight)}. To weight whole classes, give the model "
            "a class_weight."
        )
    s = unmasked("sample_weight", sample_weight).copy()
    if s.ndim == 0:
        s = np.full(n, s)
    if s.shape != (n,):
        raise ValueError(
            f"sample_weight has shape {s.shape}, but X has {n} rows: give one a row."
        )
    bad = np.flatnonzero(~(np.isfinite(s) & (s >= 0)))
    if len(bad):
        raise ValueError(
            f"sample_weight must be finite and not negative, but row {bad[0]} has "
            f"{s[bad[0]]}."
        )
    if s.max(initial=0) > _LARGEST_WEIGHT:
        raise ValueError(
            f"sample_weight has {s.max():g} in row {s.argmax()}, and the limit is "
            f"{_LARGEST_WEIGHT:g}. Divide all the weights by one number."
        )
    return s


def class_factors(class_weight: Any, classes: Labels, totals: Floats) -> Floats:
    """One factor a class, given the total sample weight that each class has."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        share = totals.sum() / max(int(np.count_nonzero(totals)), 1)
        return np.divide(share, totals, out=np.zeros(len(classes)), where=totals > 0)
    if not isinstance(class_weight, dict):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict from label to weight, "
            f"but it is {class_weight!r}."
        )
    labels = classes.tolist()
    known, all_named = set(labels), all(label in class_weight for label in labels)
    for label, weight in class_weight.items():
        check_number(
            f"class_weight[{label!r}]", weight, at_least=0, at_most=_LARGEST_WEIGHT
        )
        # A fold may lack a class, so a spare key is a slip only if a label lacks one.
        if label not in known and not all_named:
            raise ValueError(
                f"class_weight names {label!r}, but the classes in y are {labels}."
            )
    return np.array([class_weight.get(label, 1.0) for label in labels], dtype=float)


def check_targets(
    y: Any,
    n: int,
    sample_weight: Any = None,
    class_weight: Any = None,
    most_classes: int = MOST_CLASSES,
) -> Targets:
    """Encode the labels of n rows, leaving out rows and classes of weight zero."""
    classes, y = encode_labels(check_labels(y, n))
    check_class_count(len(classes), n, len(classes), most_classes)
    s = check_sample_weight(sample_weight, n)
    if class_weight is not None:
        totals = np.bincount(y, weights=s).astype(np.float64)
        s *= class_factors(class_weight, classes, totals)[y]

    rows = np.flatnonzero(s)
    if len(rows) == 0:
        raise ValueError(NO_WEIGHT)
    if len(rows) < n:
        present, y = np.unique(y[rows], return_inverse=True)
        classes, s = classes[present], s[rows]
    require_two_classes(classes, weighted=len(rows) < n)
    return Targets(classes, y, s, rows)


def require_two_classes(classes: Labels, weighted: bool) -> None:
    """Refuse a single class. If `weighted`, rows of weight zero may have had others."""
    if len(classes) < 2:
        among = " among the rows of positive weight" if weighted else ""
        raise ValueError(
            f"y has only one class{among}, {classes.tolist()[0]!r}. A classifier needs "
            "examples of at least two."
        )

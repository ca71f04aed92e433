"""A fit's coefficients with their uncertainty (book/pivot-class.ipynb)."""

from html import escape
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from mlclf.checks.features import check_features
from mlclf.checks.labels import check_targets
from mlclf.checks.parameters import check_number
from mlclf.display import html_table, not_mathematics, visible
from mlclf.explanation.features import Features, through_pipeline
from mlclf.linear.firth import FirthRegression
from mlclf.linear.inference import errors_against, require_no_penalty

INTERCEPT = "(intercept)"
LEAST_P = 1e-300  # that is printed as a number


def coefficient_table(
    model: Any, X: Any, y: Any, sample_weight: Any = None, level: float = 0.95
) -> "CoefficientTable":
    """Tabulate the coefficients with their standard errors, tests and odds ratios.

    Each row is one term in the log-odds of a class against a reference class: the
    model's `pivot`, or else ``classes_[0]``. Tests and intervals are Wald's, from the
    inverse Hessian of the loss. For a level with only a few rows they are rough.

    Parameters
    ----------
    model : fitted classifier
        A `FirthRegression`, or a `LogisticRegression` or `SoftmaxRegression` with
        ``C=numpy.inf``; or a ``Pipeline`` that ends in one, whose steps name the terms.
        It must have no `class_weight`.
    X, y : table and labels
        What ``model.fit`` was given. Other data are an error.
    sample_weight : array of shape (n,), optional
        The weights that it was given, each read as a number of copies.
    level : float
        The confidence level of the intervals, between 0 and 1.

    Returns
    -------
    CoefficientTable
        It prints as text, and as HTML in a notebook. Its ``to_frame()`` is a pandas
        frame of ``term``, ``class``, ``coef``, ``se``, ``z``, ``p``, ``low``, ``high``
        and ``odds_ratio``, and ``table["se"]`` is one such column as an array. ``low``
        and ``high`` bound ``coef``, so their exponentials bound the odds ratio.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import LogisticRegression, coefficient_table
    >>> X, y = [[0]] * 40 + [[1]] * 40, [0] * 30 + [1] * 10 + [0] * 10 + [1] * 30
    >>> coefficient_table(LogisticRegression(C=np.inf).fit(X, y), X, y)
    Log-odds of 1 against 0
      coef      se      z        p  odds ratio    95% interval  term
    -1.099  0.3651  -3.01   0.0026       0.333  0.163 to 0.682  (intercept)
     2.197  0.5164   4.25  2.1e-05           9    3.27 to 24.8  x0
    Maximum likelihood on 80 rows; log-likelihood -44.99; Wald tests and intervals.
    """
    check_number("level", level, above=0, at_most=1)
    if level == 1:
        raise ValueError("level must be below 1, such as 0.95.")
    model, features = through_pipeline(model, Features(X))
    require_no_penalty(model)
    X = check_features(model, features.X, reset=False)
    names = features.known_names(model)
    names = [f"x{m}" for m in range(X.shape[1])] if names is None else names
    targets = check_targets(y, X.shape[0], sample_weight)
    labels = model.classes_.tolist()
    if targets.classes.tolist() != labels:
        raise ValueError(
            f"These are not the data that the model was fitted to: its classes are "
            f"{labels}, but y has {targets.classes.tolist()}."
        )
    X, r = targets.select(X), model._fitted_with["pivot"] or 0
    se, se0 = errors_against(r, model, X, targets.s, targets.y, names)

    W1 = np.column_stack([model.intercept_, model.coef_])
    W1 = np.vstack([0 * W1, W1]) if len(W1) == 1 else W1 - W1[r]
    others = np.delete(np.arange(len(labels)), r)
    shown = slice(0 if model._fitted_with["fit_intercept"] else 1, None)
    terms = np.array([INTERCEPT, *map(str, names)], dtype=object)[shown]
    coef = W1[others, shown].ravel()
    se = np.column_stack([se0, se])[others, shown].ravel()
    reach = -ndtri((1 - level) / 2) * se
    with np.errstate(over="ignore"):
        columns = {
            "term": np.tile(terms, len(others)),
            "class": model.classes_[others].repeat(len(terms)),
            "coef": coef,
            "se": se,
            "z": coef / se,
            "p": 2 * ndtr(-np.abs(coef / se)),
            "low": coef - reach,
            "high": coef + reach,
            "odds_ratio": np.exp(coef),
        }
    method = (
        "Firth's method" if isinstance(model, FirthRegression) else "Maximum likelihood"
    )
    footer = (
        f"{method} on {targets.s.sum():,.10g} rows; log-likelihood "
        f"{model._summarise(X, targets.s, targets.y)[-1]:.2f}; "
        "Wald tests and intervals."
    )
    return CoefficientTable(columns, labels[r], level, footer)


class CoefficientTable:
    """What `coefficient_table` returns."""

    def __init__(
        self, columns: dict[str, Any], reference: Any, level: float, footer: str
    ) -> None:
        self._columns, self._reference, self._footer = columns, reference, footer
        interval = f"{100 * level:g}% interval"
        self._heads = ["coef", "se", "z", "p", "odds ratio", interval, "term"]

    def __getitem__(self, column: str) -> Any:
        return self._columns[column]

    def to_frame(self) -> Any:
        """Return the table as a pandas frame, one row a coefficient."""
        import pandas as pd

        return pd.DataFrame(self._columns)

    def _sections(self) -> dict[str, list[list[str]]]:
        """The rows of each class as text, under its title."""
        sections: dict[str, list[list[str]]] = {}
        values = zip(
            *(column.tolist() for column in self._columns.values()), strict=True
        )
        for term, label, coef, se, z, p, low, high, ratio in values:
            with np.errstate(over="ignore"):
                interval = " to ".join(map(_ratio, np.exp([low, high])))
            p_text = f"{p:.2g}" if p >= LEAST_P else f"<{LEAST_P:g}"
            cells = [f"{coef:.4g}", f"{se:.4g}", f"{z:.2f}", p_text, _ratio(ratio)]
            title = f"Log-odds of {label!r} against {self._reference!r}"
            sections.setdefault(title, []).append([*cells, interval, visible(term)])
        return sections

    def __repr__(self) -> str:
        # Names come last, where the width of Korean or Chinese upsets no column.
        sections, lines = self._sections(), []
        every = [self._heads, *(row for rows in sections.values() for row in rows)]
        widths = [max(map(len, cells)) for cells in zip(*every, strict=True)][:-1]
        for title, rows in sections.items():
            lines.append(title)
            for *numbers, name in [self._heads, *rows]:
                lines.append("  ".join([*map(str.rjust, numbers, widths), name]))
        return "\n".join([*lines, self._footer])

    def _repr_html_(self) -> str:
        tables = "".join(
            f'<p style="margin:1.2em 0 .3em"><b>{escape(title)}</b></p>'
            + html_table(self._heads, rows)
            for title, rows in self._sections().items()
        )
        return not_mathematics(f"{tables}<p><small>{escape(self._footer)}</small></p>")


def _ratio(ratio: float) -> str:
    """Three digits; near 1, enough to show two digits of the distance from it."""
    ratio = float(f"{ratio:.10g}")  # or rounding error would choose the form of ½
    near = 0.5 < ratio < 2 and ratio != 1
    digits = int(np.clip(2 - np.log10(abs(ratio - 1)), 2, 8)) if near else 0
    return f"{ratio:.{max(digits, 2 + (ratio < 1))}f}" if near else f"{ratio:.3g}"

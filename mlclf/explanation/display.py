"""An explanation, and how it looks as text, as HTML and as a data frame."""

from collections import Counter
from html import escape
from itertools import groupby
from typing import Any

import numpy as np

from mlclf.arrays import Floats
from mlclf.display import html_table, not_mathematics, visible
from mlclf.explanation.terms import Terms
from mlclf.text.places import occurrences

CONSTANT = "(constant)"
FEATURES_SHOWN = EXPLANATIONS_SHOWN = 10
# Translucent, behind the page's own text colour, so they suit a light or a dark page.
FOR, AGAINST, DEEPEST = "40,130,240", "235,115,20", 0.5
DOCUMENT_STYLE = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9"


class Explanation:
    """Why one row got its class. `explain` makes these.

    Attributes
    ----------
    predicted, runner_up : labels
        The class with the best score, and the next.
    difference : float
        The first one's score less the second's, which is the sum of the contributions.
        For a model with probabilities of its own, it is the log of their ratio.
    """

    def __init__(
        self, predicted: Any, runner_up: Any, terms: Terms, by_vote: bool
    ) -> None:
        self.predicted, self.runner_up = predicted, runner_up
        self.difference = float(terms.contributions.sum() + terms.constant)
        self._terms, self._by_vote = terms, by_vote

    def to_frame(self) -> Any:
        """Return a pandas frame of ``feature``, ``value`` and ``contribution``.

        The largest contributions come first, and "(constant)" last. A value is what the
        classifier was given, after any scaling. Sparse input has no rows for its zeros;
        for `BernoulliNB` they count, and share the row "(absent features)".
        """
        import pandas as pd

        return pd.DataFrame(self._rows(), columns=["feature", "value", "contribution"])

    def _rows(self, most: int | None = None) -> list[tuple[str, float, float]]:
        names, values, parts, constant, _ = self._terms
        order = np.argsort(-np.abs(parts), kind="stable")
        shown = order if most is None or len(order) <= most + 1 else order[:most]
        rows = [(str(names[m]), values[m], parts[m] + 0.0) for m in shown]
        if len(rest := order[len(shown) :]):
            rows.append((f"({len(rest):,} more)", np.nan, parts[rest].sum()))
        return [*rows, (CONSTANT, 1.0, constant + 0.0)]

    def _headline(self) -> str:
        how = "on votes; their own pair scores" if self._by_vote else "by"
        choice = f"{self.predicted!r} rather than {self.runner_up!r}"
        return f"{choice}, {how} {self.difference:.4g}"

    def __repr__(self) -> str:
        # Names come last, where the width of Korean or Chinese upsets no column.
        lines = [self._headline(), "contribution      value  feature"]
        for name, value, part in self._rows(FEATURES_SHOWN):
            lines.append(f"{part:+12.4g} {_value(value):>10}  {visible(name)}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        rows = self._rows(FEATURES_SHOWN)
        scale = _scale(self._terms.contributions)
        table = html_table(
            ["value", "contribution", "feature"],
            [[_value(x), f"{part:+.4g}", visible(name)] for name, x, part in rows],
            [f";{_shade(part / scale)}" for *_, part in rows],
        )
        html = (
            f"<p><b>{escape(self._headline())}</b></p>{self._documents_html()}{table}"
        )
        return not_mathematics(html, ";margin-bottom:1.5em")

    def _shades(self) -> dict[str, Floats]:
        """For each document, what the word or character at each position adds.

        A term's is shared equally among its occurrences, and then among their units.
        """
        parts = dict(zip(self._terms.names, self._terms.contributions, strict=True))
        shades: dict[str, Floats] = {}
        for document, rules, prefix in self._terms.texts:
            found = [
                (prefix + term, list(filter(None, places)))
                for term, places in occurrences(document, rules)
                if prefix + term in parts
            ]
            times = Counter(name for name, _ in found)
            shade = shades.setdefault(document, np.zeros(len(document)))
            for name, places in found:
                for place in places:
                    shade[place.start : place.stop] += (
                        parts[name] / times[name] / len(places)
                    )
        return shades

    def _documents_html(self) -> str:
        with np.errstate(invalid="ignore"):
            shades = self._shades()
        if not any(shade.any() for shade in shades.values()):
            return ""
        scale, html = _scale(np.concatenate(list(shades.values()))), []
        for document, shade in shades.items():
            html.append(f'<p dir="auto" style="{DOCUMENT_STYLE}">')
            for part, run in groupby(zip(shade, document, strict=True), lambda p: p[0]):
                text = escape("".join(character for _, character in run))
                html.append(_span(text, part / scale, f"{part:+.3g}") if part else text)
            html.append("</p>")
        good = _span(escape(f"for {self.predicted!r}"), 1, "positive")
        bad = _span(escape(f"for {self.runner_up!r}"), -1, "negative")
        return f"{''.join(html)}<p><small>Deeper is stronger: {good} {bad}</small></p>"


class Explanations(list[Explanation]):
    """A list of explanations that shows its first few."""

    def _unshown(self) -> list[str]:
        more = len(self) - EXPLANATIONS_SHOWN
        return [f"... and {more:,} more. Index the list to see one."] * (more > 0)

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self[:EXPLANATIONS_SHOWN]), *self._unshown()])

    def _repr_html_(self) -> str:
        shown = [one._repr_html_() for one in self[:EXPLANATIONS_SHOWN]]
        return "".join([*shown, *self._unshown()])


def _value(value: float) -> str:
    return "" if np.isnan(value) else f"{value:.4g}"


def _scale(parts: Floats) -> float:
    return float(np.abs(parts[np.isfinite(parts)]).max(initial=0)) or 1.0


def _shade(strength: float) -> str:
    depth = DEEPEST * min(1, abs(strength))
    return f"background:rgba({FOR if strength > 0 else AGAINST},{depth:.2f})"


def _span(html: str, strength: float, title: str) -> str:
    # The line tells the two sides apart without colour.
    line = f"solid rgb({FOR})" if strength > 0 else f"dotted rgb({AGAINST})"
    style = _shade(strength) + (
        f";border-bottom:2px {line}" * bool(abs(strength) > 0.1)
    )
    return f'<span title="{title}" style="{style}">{html}</span>'

"""Tables for a notebook, in which users' words and names stay text."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import repeat


def visible(name: str) -> str:
    """Quote a name if a space at its end, or a control character, would be lost."""
    return name if name.isprintable() and name == name.strip() and name else repr(name)


def html_table(
    heads: Sequence[str], rows: list[list[str]], styles: Iterable[str] = repeat("")
) -> str:
    """Each row is its numbers and then its name. A style is for its last number."""

    def line(cells: Sequence[str], style: str, tag: str = "td") -> str:
        *numbers, last, name = map(escape, cells)
        start = f'<{tag} style="padding:.1em .7em;white-space:nowrap;text-align'
        rest = "".join(f'{start}:right">{text}</{tag}>' for text in numbers)
        rest += f'{start}:right{style}">{last}</{tag}>'
        return f'<tr>{start}:left"><bdi>{name}</bdi></{tag}>{rest}</tr>'

    return (
        f'<table style="width:auto;margin-left:0"><thead>{line(heads, "", "th")}'
        f"</thead><tbody>{''.join(map(line, rows, styles))}</tbody></table>"
    )


def not_mathematics(html: str, style: str = "") -> str:
    """Keep MathJax from reading users' dollar signs as mathematics."""
    style = f"overflow-x:auto{style}"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html}</div>'

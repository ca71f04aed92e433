"""Where each term lies in a document as it was typed, so that it can be shaded."""

import re
import unicodedata
from collections.abc import Iterator
from typing import TypeAlias

from mlclf.text.terms import Rules, slices
from mlclf.text.words import standardise

# A word or character, and the positions that it covers. Padding covers none.
Unit: TypeAlias = tuple[str, range]

NOWHERE = range(0)
FURTHEST_TOKEN = 200  # characters that a tokenizer may skip between two tokens


def occurrences(document: str, rules: Rules) -> Iterator[tuple[str, list[range]]]:
    """Yield each occurrence of a term, with the positions of its units."""
    gap = " " if rules.analyzer == "word" else ""
    for units in _pieces(document, rules):
        whole = [units] if rules.analyzer == "char_wb" else []  # if it is too short
        for run in slices(units, *rules.ngram_range) or whole:
            texts, places = zip(*run, strict=True)
            yield gap.join(texts), list(places)


def _pieces(document: str, rules: Rules) -> list[list[Unit]]:
    """The sequences of units within which terms are formed."""
    characters = _characters(document, rules.lowercase)
    text = "".join(character for character, _ in characters)
    if rules.analyzer != "word":
        space = (" ", NOWHERE)
        cut = [characters[m.start() : m.end()] for m in re.finditer(r"\S+", text)]
        if rules.analyzer == "char_wb":
            return [[space, *word, space] for word in cut]
        return [[unit for word in cut for unit in (space, *word)][1:]]
    units, end, stopped = [], 0, set(rules.stop_words)
    for word in next(rules.words([document])):
        reach = end + len(word) + FURTHEST_TOKEN if rules.tokenizer else len(text)
        start, place = text.find(word, end, reach), NOWHERE
        if word and start >= 0:  # a tokenizer may give a word that is not in the text
            end = start + len(word)
            place = range(characters[start][1].start, characters[end - 1][1].stop)
        if word not in stopped:
            units.append((word, place))
    return [units]


def _characters(document: str, lowercase: bool) -> list[Unit]:
    """Each character of the standard spelling, and what was typed for it."""
    starts: list[int] = []  # of the clusters, which are spelt independently
    for i, alone in enumerate(standardise(list(document), lowercase)):
        # Marks join what precedes them, as do the vowel and final of a Korean syllable.
        first = alone[:1] or "\u0301"
        joins = unicodedata.category(first)[0] == "M" or "\u1160" < first < "\u1200"
        if not (joins and starts):
            starts.append(i)
    places = list(map(range, starts, [*starts[1:], len(document)]))
    spelt = standardise([document[p.start : p.stop] for p in places], lowercase)
    return [(c, place) for text, place in zip(spelt, places, strict=True) for c in text]

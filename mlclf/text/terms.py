"""Counting the terms of a batch of documents: runs of words or characters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count, filterfalse
from typing import Any, TypeAlias

import numpy as np

from mlclf.arrays import Integers
from mlclf.text.words import code_points, standardise, words

MOST_CHARACTERS = 10**9  # in all the terms of a batch
FEW_CHARACTERS = 1000  # up to which listing the terms beats setting up arrays
NOT_TOKENS = "tokenizer must return a list of strings"

# Gives the column of each term, or -1 if it has none.
Numbering: TypeAlias = Callable[[Iterable[str]], Iterable[int]]


@dataclass(frozen=True)
class Rules:
    """How a document becomes terms. The fields are settings of `BagOfWords`."""

    analyzer: str
    ngram_range: tuple[int, int]
    tokenizer: Callable[[str], Iterable[str]] | None
    lowercase: bool
    binary: bool
    stop_words: Iterable[str] = ()

    def words(self, documents: list[str]) -> Iterator[list[str]]:
        """Yield the words of each document, stop words included."""
        if self.tokenizer is None:
            return words(documents, self.lowercase)
        return map(
            _checked, map(self.tokenizer, standardise(documents, self.lowercase))
        )

    def _kept_words(self, documents: list[str]) -> Iterator[list[str]]:
        found, is_stopped = self.words(documents), set(self.stop_words).__contains__
        if not self.stop_words:
            return found
        return (list(filterfalse(is_stopped, words)) for words in found)

    def count(
        self, documents: list[str], number: Numbering
    ) -> tuple[Integers, Integers, Integers]:
        """The counts, their columns, and how many of them each document has."""
        if len(documents) + sum(map(len, documents)) <= FEW_CHARACTERS:
            return self._count_one_by_one(documents, number)
        find = self._word_terms if self.analyzer == "word" else self._character_terms
        # An integer for each occurrence: its row, then its column. Sorting counts.
        keys = [
            (rows << 32 | columns)[columns >= 0]
            for rows, columns in find(documents, number)
        ]
        cells, counts = np.unique(
            np.concatenate([np.zeros(0, np.int64), *keys]), return_counts=True
        )
        if self.binary:
            counts.fill(1)
        lengths = np.bincount(cells >> 32, minlength=len(documents))
        return counts, cells.astype(np.int32), lengths

    def terms(self, document: str) -> list[str]:
        """Every occurrence of a term. The methods that use arrays find the same."""
        shortest, longest = self.ngram_range
        if self.analyzer == "word":
            (found,) = self._kept_words([document])
            if longest == 1:
                return found
            return list(map(" ".join, slices(found, shortest, longest)))
        cut = standardise([document], self.lowercase)[0].split()
        if self.analyzer == "char":
            return slices(" ".join(cut), shortest, longest)
        pieces = (f" {word} " for word in cut)
        return [t for p in pieces for t in slices(p, shortest, longest) or [p]]

    def _count_one_by_one(
        self, documents: list[str], number: Numbering
    ) -> tuple[Integers, Integers, Integers]:
        counts: list[Any] = []
        columns, lengths = [], []
        for document in documents:
            tally = Counter(number(self.terms(document)))
            tally.pop(-1, None)
            present = sorted(tally)
            counts += [1] * len(present) if self.binary else map(tally.get, present)
            columns += present
            lengths.append(len(present))
        return _integers(counts), np.array(columns, np.int32), _integers(lengths)

    def _word_terms(
        self, documents: list[str], number: Numbering
    ) -> Iterator[tuple[Integers, Integers]]:
        """Yield the rows and columns of the occurrences of terms made of words."""
        lengths: list[int] = []

        def keep(found: list[str]) -> list[str]:
            lengths.append(len(found))
            return found

        occurrences = chain.from_iterable(map(keep, self._kept_words(documents)))
        if self.ngram_range[1] == 1:
            columns = _integers(number(occurrences))
            yield np.arange(len(documents)).repeat(lengths), columns
            return
        distinct: dict[str, int] = defaultdict(count().__next__)
        units = _integers(map(distinct.__getitem__, occurrences))
        rows = np.arange(len(documents)).repeat(lengths)
        # With the words in order the runs are too, and the vocabulary sorts quickly.
        spellings = sorted(distinct)
        ranks = _integers(map(distinct.__getitem__, spellings)).argsort()
        runs = _runs(ranks[units], spellings, lengths, " ", *self.ngram_range)
        for starts, which, terms in runs:
            yield rows[starts], _integers(number(terms))[which]

    def _character_terms(
        self, documents: list[str], number: Numbering
    ) -> Iterator[tuple[Integers, Integers]]:
        """Yield the rows and columns of the occurrences of terms made of characters."""
        cut = list(map(str.split, standardise(documents, self.lowercase)))
        owners = np.arange(len(documents))
        if self.analyzer == "char":
            pieces = list(map(" ".join, cut))
        else:
            pieces = [f" {word} " for word in chain.from_iterable(cut)]
            owners = owners.repeat(list(map(len, cut)))
            short = [k for k, p in enumerate(pieces) if len(p) < self.ngram_range[0]]
            yield owners[short], _integers(number(pieces[k] for k in short))
        alphabet, units = np.unique(code_points("".join(pieces)), return_inverse=True)
        lengths = list(map(len, pieces))
        rows = owners.repeat(lengths)
        runs = _runs(units, list(map(chr, alphabet)), lengths, "", *self.ngram_range)
        for starts, which, terms in runs:
            yield rows[starts], _integers(number(terms))[which]


def _checked(tokens: Any) -> list[str]:
    if type(tokens) is not list:
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise ValueError(f"{NOT_TOKENS}, but it returned {tokens!r:.40}.")
        tokens = list(tokens)
    try:
        "".join(tokens)
    except TypeError as error:
        raise ValueError(f"{NOT_TOKENS} ({error}).") from None
    return list(tokens)


def _integers(numbers: Iterable[int]) -> Integers:
    return np.fromiter(numbers, np.int64)


def slices(units: Any, shortest: int, longest: int) -> list[Any]:
    """Every run of so many consecutive units: the n-grams."""
    sizes = range(shortest, min(longest, len(units)) + 1)
    return [units[i : i + n] for n in sizes for i in range(len(units) - n + 1)]


def _runs(
    units: Integers,
    spellings: list[str],
    lengths: list[int],
    gap: str,
    shortest: int,
    longest: int,
) -> Iterator[tuple[Integers, Integers, Any]]:
    """Find the runs of units that lie within pieces of the given lengths.

    For each length of run, yield where each starts, which of the distinct runs it is,
    and their text. A run is a shorter run and one more unit, so a pair of integers
    identifies it. Making a string for each occurrence would be most of the work.
    """
    room = np.cumsum(lengths, dtype=np.int64).repeat(lengths) - np.arange(len(units))
    longest = min(longest, max(lengths, default=0))
    if longest < shortest:
        return
    widths = _integers(map(len, spellings))[units] + len(gap)
    reach = np.minimum(room, longest).astype(float)
    if widths.mean() * (reach * (reach + 1) / 2).sum() > MOST_CHARACTERS:
        raise ValueError(
            f"The terms of a document add up to over {MOST_CHARACTERS:,} characters. "
            "Lower ngram_range, or split the document."
        )
    starts, which, terms = np.arange(len(units)), units, np.array(spellings, object)
    endings = np.array([gap + spelling for spelling in spellings], object)
    for n in range(1, longest + 1):
        if n > 1:
            fits = room[starts] >= n
            starts = starts[fits]
            pairs = which[fits] * len(endings) + units[starts + n - 1]
            pairs, which = np.unique(pairs, return_inverse=True)
            terms = terms[pairs // len(endings)] + endings[pairs % len(endings)]
        if n >= shortest:
            yield starts, which, terms

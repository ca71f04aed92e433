"""The bag of words (book/event-models.ipynb): its vocabulary and its counts."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import count, repeat
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from mlclf.arrays import Integers, Labels
from mlclf.checks.parameters import check_choice, check_flag, check_number
from mlclf.model import Model
from mlclf.text.terms import Numbering, Rules
from mlclf.text.words import standardise

# Documents are read in batches of at most about this many terms: only counts pile up.
BATCH = 2**20


class BagOfWords(TransformerMixin, Model, auto_wrap_output_keys=None):
    """Count the words of each document, and forget their order.

    A word is a run of letters and digits in any script, however short, with the marks
    and joiners that belong to them. Text that reads the same is spelt the same: case is
    folded (ß is ss, İ is i), ligatures and full-width or half-width letters become the
    plain ones (Unicode's NFKC), and soft hyphens and variation selectors are dropped.
    Lone Korean letters, such as ㅋㅠ, stay as typed.

    Parameters
    ----------
    analyzer : {"word", "char", "char_wb"}, default "word"
        Whether terms are made of words or of characters. With "char", a run of white
        space is one space, and none is kept at either end of a document. With
        "char_wb", no term crosses white space, and each word has a space at both ends.
    ngram_range : (int, int), default (1, 1)
        The fewest and the most consecutive words, or characters, in a term.
    tokenizer : callable, optional
        Cuts a document into a list of words, in place of the rule above. It is given
        the document after the change of case and form.
    lowercase : bool, default True
        Whether to fold capitals and small letters together.
    binary : bool, default False
        Record 1 for a term that is present, in place of its count.
    min_df : int or float, default 1
        Keep the terms that are in at least this many training documents. A float is
        a share of the documents.
    max_df : int or float, default 1.0
        Keep the terms that are in at most this many training documents. A float is a
        share of the documents.
    max_features : int, optional
        Of the terms left, keep this many: those with the largest total count, and the
        first in sorted order in a tie.
    stop_words : list of str, optional
        Words to take out before terms are formed. They go through the same rules as
        the documents, so "Don't" takes out "don" and "t".

    Attributes
    ----------
    vocabulary_ : dict
        The column of each term. Terms are in sorted order.
    rules_ : dict
        The settings with which `transform` cuts and counts, as they were at the fit.

    Examples
    --------
    >>> from mlclf import BagOfWords
    >>> bag = BagOfWords()
    >>> bag.fit_transform(["A good film.", "Good, good fun!"]).toarray()
    array([[1, 1, 0, 1],
           [0, 0, 1, 2]])
    >>> bag.vocabulary_
    {'a': 0, 'film': 1, 'fun': 2, 'good': 3}
    """

    def __init__(
        self,
        *,
        analyzer: str = "word",
        ngram_range: tuple[int, int] = (1, 1),
        tokenizer: Callable[[str], Iterable[str]] | None = None,
        lowercase: bool = True,
        binary: bool = False,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        stop_words: Collection[str] | None = None,
    ) -> None:
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.tokenizer = tokenizer
        self.lowercase = lowercase
        self.binary = binary
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.stop_words = stop_words

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Learn the vocabulary from X: a list, column or generator of documents."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> sparse.csr_array:
        """Learn the vocabulary and return the counts, reading X only once."""
        self._check_parameters()
        rules = self._rules()
        arrivals: dict[str, int] = defaultdict(count().__next__)
        N = _count(X, Rules(**rules), partial(map, arrivals.__getitem__), arrivals)
        if not arrivals:
            raise ValueError(
                "The vocabulary is empty: no document has a term. Either they hold no "
                "letters or digits, or only stop words, or they are all shorter than "
                "ngram_range asks."
            )
        terms = list(arrivals)
        kept = self._choose(N, lambda m: sorted(m.tolist(), key=terms.__getitem__))
        self._keep(rules, map(terms.__getitem__, kept.tolist()))
        return N.tocsc()[:, kept].tocsr()  # by way of columns, each row ends up sorted

    def _choose(self, N: sparse.csr_array, by_term: Callable[[Any], Any]) -> Integers:
        """The columns to keep, in the order of their terms, which `by_term` knows."""
        kept = np.asarray(by_term(self._within_limits(N)))
        if self.max_features is None:
            return kept
        commonest = np.argsort(-N.sum(axis=0)[kept], kind="stable")
        return kept[np.sort(commonest[: self.max_features])]

    def _keep(self, rules: dict[str, Any], terms: Iterable[str]) -> None:
        self.rules_, self.vocabulary_ = rules, dict(zip(terms, count()))

    def transform(self, X: Iterable[str]) -> sparse.csr_array:
        """Count the terms of the vocabulary in each document, and ignore the rest.

        The result is a sparse array of integers, with one row for each document.
        """
        self._require_fitted()
        column = self.vocabulary_.get
        return _count(
            X,
            Rules(**self.rules_),
            lambda terms: map(column, terms, repeat(-1)),
            self.vocabulary_,
        )

    def get_feature_names_out(self, input_features: Any = None) -> Labels:
        """Return the term of each column."""
        self._require_fitted()
        return np.array(
            sorted(self.vocabulary_, key=self.vocabulary_.__getitem__), object
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "vocabulary_")

    def _rules(self) -> dict[str, Any]:
        rules: dict[str, Any] = {
            "analyzer": self.analyzer,
            "ngram_range": tuple(map(int, self.ngram_range)),
            "tokenizer": self.tokenizer,
            "lowercase": bool(self.lowercase),
            "binary": bool(self.binary),
        }
        entries = _stop_list(self.stop_words)
        stopped = set(standardise(entries, self.lowercase))
        stopped.update(*Rules(**rules).words(entries))
        if stopped and self.analyzer != "word":
            message = "stop_words has no effect unless analyzer='word'."
            warnings.warn(message, stacklevel=3)
        return rules | {"stop_words": sorted(stopped)}

    def _within_limits(self, N: sparse.csr_array) -> Integers:
        """The columns whose number of documents is from min_df to max_df."""
        n, documents = N.shape[0], np.bincount(N.indices, minlength=1)

        def frequency(limit: float) -> Any:
            return documents if isinstance(limit, Integral) else documents / n

        common_enough = (frequency(self.min_df) >= self.min_df) & (documents > 0)
        if not common_enough.any():
            raise ValueError(
                f"The vocabulary is empty: min_df is {self.min_df}, but no term is in "
                f"more than {documents.max()} of the {n} documents. Lower min_df."
            )
        kept = np.flatnonzero(common_enough & (frequency(self.max_df) <= self.max_df))
        if len(kept) == 0:
            raise ValueError(
                f"The vocabulary is empty: max_df is {self.max_df}, but each term that "
                f"min_df allows is in at least {documents[common_enough].min()} of the "
                f"{n} documents. Raise max_df, or lower min_df."
            )
        return kept

    def _check_parameters(self) -> None:
        check_choice("analyzer", self.analyzer, ("word", "char", "char_wb"))
        check_flag("lowercase", self.lowercase)
        check_flag("binary", self.binary)
        for name, limit in ("min_df", self.min_df), ("max_df", self.max_df):
            if isinstance(limit, Integral):
                check_number(name, limit, at_least=0, whole=True)
            else:
                check_number(f"{name}, as a share,", limit, at_least=0, at_most=1)
        if self.max_features is not None:
            check_number("max_features", self.max_features, at_least=1, whole=True)
        if not isinstance(self.ngram_range, tuple | list) or len(self.ngram_range) != 2:
            raise ValueError(
                "ngram_range must be a pair, such as (1, 2) for words and pairs of "
                f"words, but it is {self.ngram_range!r}."
            )
        shortest, longest = self.ngram_range
        check_number("ngram_range[0]", shortest, at_least=1, whole=True)
        check_number("ngram_range[1]", longest, at_least=shortest, whole=True)
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise ValueError(
                "tokenizer must be a function such as str.split, but it is "
                f"{self.tokenizer!r}."
            )
        if self.tokenizer is not None and self.analyzer != "word":
            raise ValueError("A tokenizer finds words, so it needs analyzer='word'.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _count(
    X: Iterable[str], rules: Rules, number: Numbering, vocabulary: dict[str, int]
) -> sparse.csr_array:
    """Count terms in the columns that `number` finds in, or adds to, the vocabulary."""
    tallies = [rules.count(batch, number) for batch in _batches(X, rules)]
    if not tallies:
        raise ValueError("X has no documents. A generator can be read only once.")
    joined = map(np.concatenate, zip(*tallies, strict=True))
    counts, columns, lengths = joined if len(tallies) > 1 else tallies[0]
    if len(columns) and columns.view(np.uint32).max() >= len(vocabulary):
        raise ValueError(
            f"vocabulary_ has {len(vocabulary)} terms, so its columns must run from 0 "
            f"to {len(vocabulary) - 1}. After removing terms, number the rest again."
        )
    # Some libraries refuse 64-bit indices.
    first = np.zeros(len(lengths) + 1, np.int32 if len(counts) < 2**31 else np.int64)
    lengths.cumsum(out=first[1:])
    return sparse.csr_array((counts, columns, first), (len(lengths), len(vocabulary)))


def _batches(X: Iterable[str], rules: Rules) -> Iterator[list[str]]:
    _require_documents(X)
    batch, size, most = [], 0, BATCH // rules.ngram_range[1]
    for i, document in enumerate(X):
        if not isinstance(document, str):
            raise ValueError(_not_text(i, document))
        batch.append(document)
        size += len(document) + 1
        if size >= most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _stop_list(stop_words: Any) -> list[str]:
    if stop_words is None:
        return []
    listed = hasattr(stop_words, "__len__") and not isinstance(stop_words, str)
    if listed and all(isinstance(word, str) for word in stop_words):
        return list(stop_words)
    raise ValueError(
        "stop_words must be a list of strings, such as ['a', 'the'] or sklearn.feature_"
        f"extraction.text.ENGLISH_STOP_WORDS, but it is {stop_words!r:.60}."
    )


def _require_documents(X: Any) -> None:
    """Refuse what would iterate as something else: characters, keys, column names."""
    if type(X) is list:
        return
    if isinstance(X, str | bytes):
        raise ValueError(
            "X is a single string, but a list of documents is needed. For one "
            "document, write [text]."
        )
    if len(getattr(X, "shape", ())) > 1:
        raise ValueError(
            f"X is a table of shape {X.shape}, but one column of documents is needed. "
            "Pass frame['text'], or in a ColumnTransformer 'text' and not ['text']."
        )
    if isinstance(X, Mapping | set | frozenset) or not isinstance(X, Iterable):
        raise ValueError(
            "X must be a list, column or generator of documents, but it is of type "
            f"{type(X).__name__}."
        )


def _not_text(i: int, document: Any) -> str:
    if isinstance(document, bytes):
        return f"Document {i} is bytes, not text. Decode it: document.decode('utf-8')."
    if isinstance(document, list | tuple):
        return (
            f"Document {i} is {document!r:.40}, not a string. If it is already cut "
            "into words, join them with spaces and set tokenizer=str.split."
        )
    return (
        f"Document {i} is {document!r:.40}, not a string. If it is missing, drop it or "
        "replace it with ''."
    )

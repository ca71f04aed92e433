"""The inputs: bundled data sets, and larger corpora that are given by path."""

import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize, scale

from mlclf import datasets

CORPORA = {
    "fashion": "Fashion-MNIST: the folder with train-images-idx3-ubyte.gz",
    "news": "20 Newsgroups: a CSV file with columns label and text",
    "korean": "Naver's Korean film reviews: a CSV file likewise",
    "sms": "The SMS Spam Collection: a CSV file likewise",
    "shuttle": "Statlog's Shuttle: a CSV file of numbers, with a column label",
    "spam": "Spambase: a CSV file likewise",
}
HELD_OUT = (
    "sms",
    "sonar",
    "dna",
    "wine",
    "spam",
    "shuttle",
)  # no solver is tuned on these


class Table(NamedTuple):
    """Examples, or documents, with labels 0, 1, ..."""

    X: Any
    y: Any

    def every(self, step: int) -> "Table":
        X = self.X[::step]
        return Table(X.copy(), self.y[::step].copy())

    @property
    def shape(self) -> tuple[int, ...]:
        return getattr(self.X, "shape", (len(self.y),))

    @property
    def size(self) -> int:
        """Bytes: of the text, or of the entries as float64 with any indices."""
        if isinstance(self.X, list):
            return sum(len(text.encode()) for text in self.X)
        return 12 * self.X.nnz if sparse.issparse(self.X) else 8 * self.X.size


@dataclass(frozen=True)
class Source:
    """A data set's name, followed by those of the `STEPS` to apply to it."""

    name: str

    @property
    def origin(self) -> str:
        return self.name.split()[0]

    def load(self, paths: dict[str, Path]) -> Table:
        return _load(self.name, paths.get(self.origin))


@cache
def _load(name: str, path: Path | None) -> Table:
    earlier, _, step = name.rpartition(" ")
    if not earlier:
        X, y = _read(name, path)
        return Table(X, np.unique(y, return_inverse=True)[1])
    table = _load(earlier, path)
    if step.isdigit():
        rows = np.random.default_rng(0).permutation(len(table.y))[: int(step)]
        texts = isinstance(table.X, list)
        return Table(
            [table.X[i] for i in rows] if texts else table.X[rows], table.y[rows]
        )
    return STEPS[step](table)


def _read(name: str, path: Path | None) -> tuple[Any, Any]:
    if path is None:
        full = {"cancer": "breast_cancer", "votes": "house_votes"}.get(name, name)
        film = name in ("reviews", "sentences")
        bundled = getattr(datasets, f"load_film_{name}" if film else f"load_{full}")()
        return bundled.texts if film else bundled.X, bundled.y
    if name == "fashion":
        images, labels = (
            np.frombuffer(gzip.decompress((path / file).read_bytes()), np.uint8)
            for file in ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
        )
        return images[16:].reshape(-1, 784) / 255, labels[8:]
    frame = pd.read_csv(path, keep_default_na=False)
    y = frame.pop("label").to_numpy()
    if "text" in frame:
        return frame["text"].tolist(), y
    return np.ascontiguousarray(frame, dtype=np.float64), y


def _counts(texts: list[str]) -> Any:
    counts = CountVectorizer(dtype=np.float64).fit_transform(texts)
    counts.sort_indices()
    return counts


def _passages(table: Table) -> Table:
    """From each document, 25 overlapping passages of 200 words, of length 1."""
    analyse = CountVectorizer().build_analyzer()
    ids: dict[str, int] = {}
    rows = []
    for text in table.X:
        words = np.array([ids.setdefault(word, len(ids)) for word in analyse(text)])
        starts = np.linspace(0, len(words), 25, endpoint=False).astype(int)
        rows.append(words.take(starts[:, None] + np.arange(200), mode="wrap"))
    columns = np.concatenate(rows).ravel()
    starts = np.arange(0, len(columns) + 1, 200)
    X = sparse.csr_matrix((np.ones(len(columns)), columns, starts))
    X.sum_duplicates()
    X = normalize(X)
    X.data = X.data.round(4)
    return Table(X, table.y.repeat(25))


def _jittered(table: Table) -> Table:
    """Each row ten times, with noise of a third of each feature's spread."""
    X = table.X.repeat(10, axis=0)
    noise = np.random.default_rng(0).normal(size=X.shape) * X.std(axis=0) / 3
    return Table(X + noise, table.y.repeat(10))


def _loud(table: Table) -> Table:
    """One more column, of noise a hundred times the size of a count."""
    noise = 100 * np.random.default_rng(0).normal(size=(len(table.y), 1))
    return Table(sparse.hstack([table.X, noise], format="csr"), table.y)


STEPS: dict[str, Callable[[Table], Table]] = {
    "scaled": lambda t: Table(scale(t.X), t.y),
    "halves": lambda t: Table(t.X, (t.y > t.y.max() / 2).astype(np.intp)),
    "shirts": lambda t: Table(t.X, (t.y == 6).astype(np.intp)),
    "commonest": lambda t: Table(t.X, 1 * (t.y == np.bincount(t.y).argmax())),
    "integers": lambda t: Table((t.X - t.X.min()).astype(np.int64), t.y),
    "counts": lambda t: Table(_counts(t.X), t.y),
    "tf-idf": lambda t: Table(TfidfTransformer().fit_transform(_counts(t.X)), t.y),
    "passages": _passages,
    "thirds": lambda t: Table(t.X, t.y % 3),
    "jittered": _jittered,
    "loud": _loud,
}

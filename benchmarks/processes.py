"""Whole processes: the two commands, importing, and the first fit after installing."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.contest import OURS, Contest, entry
from benchmarks.data import Table
from benchmarks.files import data_file, new_folder
from benchmarks.peers import SKLEARN
from benchmarks.tuning import text_pipeline
from mlclf import BagOfWords

# A child starts with its parent's peak, so a small process must stand between them.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
unit = 1 if sys.platform == "darwin" else 1024
print(unit * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _python(*arguments: Any, empty_cache: bool = False) -> bytes:
    cache = {"NUMBA_CACHE_DIR": str(new_folder())} if empty_cache else {}
    # An installed package has its bytecode, so a checkout must keep its own too.
    env = os.environ | cache | {"PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.check_output([sys.executable, *arguments], env=env)


def _process(*arguments: Any, peer: Callable[[], Any] | None = None) -> Contest:
    return Contest(
        entry(OURS, partial(_python, *arguments)),
        [entry(SKLEARN, peer)] if peer else [],
        process_memory=lambda: int(_python("-c", PEAK, sys.executable, *arguments)),
    )


def _learning(table: Table) -> list[Any]:
    path = data_file(table)
    return ["-m", "mlclf", "svm-learn", path, path.with_name("model")]


def learn(table: Table) -> Contest:
    return _process(*_learning(table))


def classify(table: Table) -> Contest:
    _python(*(arguments := _learning(table)))
    path, model = arguments[-2:]
    return _process("-m", "mlclf", "svm-classify", path, model, path.with_name("out"))


def import_svm(table: Table) -> Contest:
    peer = partial(_python, "-c", "from sklearn.svm import SVC")
    return _process("-c", "from mlclf import SVM", peer=peer)


def load_and_predict(table: Table, model: str) -> Contest:
    """Start Python, load a saved text pipeline and predict one row, with no cache."""
    code = "import pickle, sys; pickle.load(open(sys.argv[1], 'rb')).predict(['A row'])"

    def arguments(words: Any, ours: bool) -> list[Any]:
        path = new_folder() / "model.pickle"
        path.write_bytes(pickle.dumps(text_pipeline(words, model, ours).fit(*table)))
        return ["-c", code, path]

    def peak(arguments: list[Any]) -> int:
        return int(_python("-c", PEAK, sys.executable, *arguments, empty_cache=True))

    ours, theirs = arguments(BagOfWords(), True), arguments(CountVectorizer(), False)
    return Contest(
        entry(OURS, partial(_python, *ours, empty_cache=True)),
        [entry(SKLEARN, partial(_python, *theirs, empty_cache=True))],
        process_memory=partial(peak, ours),
        peer_memory=partial(peak, theirs),
        cold=True,
    )


def _first(*arguments: Any) -> Contest:
    job = partial(_python, *arguments, empty_cache=True)
    return Contest(entry(OURS, job), process_memory=lambda: None, cold=True)


def first_fit(table: Table, model: str) -> Contest:
    """Start Python, import, compile and fit `model`, which is an expression."""
    path = new_folder() / "table.pickle"
    path.write_bytes(pickle.dumps(tuple(table)))
    load = "pickle.load(open(sys.argv[1], 'rb'))"
    return _first("-c", f"import mlclf, pickle, sys; mlclf.{model}.fit(*{load})", path)


def first_learn(table: Table) -> Contest:
    return _first(*_learning(table))

"""Reading and writing data files in SVMlight's format, which LIBSVM shares."""

from typing import Any

import numpy as np
from scipy import sparse

from mlclf.arrays import unmasked
from mlclf.checks.parameters import check_flag, check_number
from mlclf.checks.tables import as_table
from mlclf.svmlight.errors import FilePath, file_error
from mlclf.svmlight.files import read_blocks
from mlclf.svmlight.formatting import format_lines
from mlclf.svmlight.outputs import EXAMPLES, Output, write_files
from mlclf.svmlight.parsing import Examples, parse
from mlclf.svmlight.scanner import MAX_INDEX


def read_svmlight(
    path: FilePath, *, zero_based: bool = False, n_features: int | None = None
) -> Examples:
    r"""Read a data file: one ``target index:value ... # comment`` a line.

    Parameters
    ----------
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is decompressed, and ``"-"``
        is standard input.
    zero_based : bool
        Whether indices start at 0, not 1. It is never guessed.
    n_features : int, optional
        The number of columns, to make a test set as wide as its training set. By
        default the highest index in the file decides.

    Returns
    -------
    Examples
        With the attributes ``X`` (a sparse array), ``y`` (any numbers), ``cost``
        (1 where none is given) and ``qid`` (0 where none is given).

    Raises
    ------
    ValueError
        If the file is malformed. The message gives the file, line and token.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from mlclf import read_svmlight
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "train.dat")
    ...     _ = path.write_text("+1 1:0.5 3:2 # good\n-1 cost:4 2:1\n")
    ...     examples = read_svmlight(path)
    >>> examples.X.toarray()
    array([[0.5, 0. , 2. ],
           [0. , 1. , 0. ]])
    >>> examples.y, examples.cost
    (array([ 1., -1.]), array([1., 4.]))
    """
    check_flag("zero_based", zero_based)
    if n_features is not None:
        check_number("n_features", n_features, at_least=0, whole=True)
    first_index = 0 if zero_based else 1
    examples = parse(read_blocks(path), path, first_index)
    if n_features is not None:
        require_width(examples, n_features, path, first_index, "that n_features gives")
        examples.X.resize(len(examples.y), n_features)
    return examples


def require_width(
    examples: Examples, width: int, path: FilePath, first_index: int, source: str
) -> None:
    """Refuse the first feature beyond `width`; `source` says who set the width."""
    X = examples.X
    for entry in np.flatnonzero(X.indices >= width)[:1]:
        line = examples.lines[np.searchsorted(X.indptr, entry, side="right") - 1]
        token = b"%d:%g" % (X.indices[entry] + first_index, X.data[entry])
        problem = f"the index is beyond the {width} features {source}."
        raise file_error(path, problem, line, token)


def write_svmlight(path: FilePath, X: Any, y: Any, *, zero_based: bool = False) -> None:
    """Write a data file from which `read_svmlight` recovers X and y exactly.

    Each number gets the fewest digits that identify it. If the last column is all
    zeros, the first line gives it an explicit 0, so that the width survives. An
    existing file is replaced only once the new one is whole, and only if it holds
    examples.

    Parameters
    ----------
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is compressed, and ``"-"``
        is standard output.
    X : array, data frame or sparse array of shape (n, d)
        The features.
    y : array of shape (n,)
        Numeric targets. ``mlclf svm-learn`` needs +1 and -1.
    zero_based : bool
        Whether indices start at 0, not 1.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from mlclf import write_svmlight
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "train.dat")
    ...     write_svmlight(path, [[0, 0.1 + 0.2], [5, 6]], [1, -1])
    ...     print(path.read_text(), end="")
    1 2:0.30000000000000004
    -1 1:5 2:6
    """
    check_flag("zero_based", zero_based)
    X, y = as_rows(X), unmasked("y", y)
    n, d = X.shape
    if n == 0:
        raise ValueError("X has no rows, so there is nothing to write.")
    if y.shape != (n,):
        raise ValueError(f"X has {n} rows but y has shape {y.shape}: give one a row.")
    for i in np.flatnonzero(~np.isfinite(y))[:1]:
        raise ValueError(f"y has {y[i]} in row {i}; the format holds finite numbers.")
    if d - 1 > X.indices.max(initial=-1):
        end = X.indptr[1]
        X.data = np.insert(X.data, end, 0.0)
        X.indices = np.insert(X.indices, end, d - 1)
        X.indptr[1:] += 1
    write_files({Output(path, EXAMPLES): format_lines(y, X, 0 if zero_based else 1)})


def as_rows(X: Any) -> sparse.csr_array:
    """A copy of X that the format can hold: finite, in order, with no stored zeros."""
    X = sparse.csr_array(as_table(X), copy=True)
    if X.shape[1] > MAX_INDEX:
        raise ValueError(
            f"X has {X.shape[1]:,} columns, but the format allows {MAX_INDEX:,}."
        )
    X.eliminate_zeros()
    return X

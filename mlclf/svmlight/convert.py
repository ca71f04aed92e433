"""Saving and loading a two-class `SVM` as an SVMlight model."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mlclf.arrays import Floats
from mlclf.checks.tables import as_table
from mlclf.svm.classifier import SVM
from mlclf.svm.kernels import Kernel
from mlclf.svm.model import FittedSVM
from mlclf.svmlight.errors import FilePath
from mlclf.svmlight.examples import as_rows
from mlclf.svmlight.model import KERNELS, KernelFlags, Model, anchored, padded
from mlclf.svmlight.model_file import format_model, read_model
from mlclf.svmlight.options import MAX_DEGREE
from mlclf.svmlight.outputs import MODEL, Output, write_files

MAX_DRIFT = 1e-3  # how far saving may move a score; the margin is 1


class LoadedSVM(SVM):
    """An `SVM` from a model file: until it is refitted, it takes data of any width."""

    def _read(self, X: Any) -> Any:
        if hasattr(self, "support_"):  # it has been refitted
            return super()._read(X)
        X, width = csr_array(as_table(X)), self.support_vectors_.shape[1]
        return padded(X, max(width, X.shape[1]))

    def pair_scores(self, X: Any) -> Floats:
        svm, X = self._fitted, self._read(X)
        if not hasattr(self, "support_") and X.shape[1] > svm.vectors.shape[1]:
            wider = padded(svm.vectors, X.shape[1])
            svm = FittedSVM(svm.kernel, wider, svm.dual_coef, svm.intercept)
        return svm.scores(X)


def save_svmlight_model(model: SVM, path: FilePath) -> None:
    """Save a fitted two-class `SVM` as a model file for ``svm_classify``.

    The format holds no labels: ``classes_[1]`` becomes +1 and ``classes_[0]`` becomes
    -1. Column 0 becomes feature 1. An existing file is replaced only once the new one
    is whole, and only if it holds a model.

    Parameters
    ----------
    model : SVM
        With the linear, polynomial, RBF or sigmoid kernel.
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is compressed, and ``"-"``
        is standard output.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from mlclf import SVM, save_svmlight_model
    >>> model = SVM(C=0.25).fit([[1], [3]], ["ham", "spam"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "svm_model")
    ...     save_svmlight_model(model, path)
    ...     path.read_text().splitlines()[-2:]
    ['-0.25 1:1 #', '0.25 1:3 #']
    """
    if not isinstance(model, SVM):
        raise TypeError(
            "The first argument must be a fitted mlclf.SVM, but it is a "
            f"{type(model).__name__}."
        )
    model._require_fitted()
    if len(model.classes_) != 2:
        raise ValueError(
            f"An SVMlight model has two classes, not {len(model.classes_)}. Save each "
            "of the estimators of OneVsRest or OneVsOne, or use pickle."
        )
    saved = Model(
        _flags(model._fitted.kernel),
        as_rows(model.support_vectors_),
        model.dual_coef_[0],
        -float(model.intercept_[0]),
        model.n_examples_,
        comments={},
    )
    if model._fitted.kernel.name == "linear" and len(saved.lam_y):
        scores = model._fitted.scores(saved.vectors)[:, 0]
        saved, drift = anchored(saved, saved.vectors, scores)
        if not drift <= max(MAX_DRIFT, np.sqrt(model.tol)):
            raise ValueError(
                "An SVMlight model holds support vectors in place of weights, and "
                f"summing these would move scores by {drift:.2g}. Scale the features, "
                "or lower C or tol, and fit again."
            )
    write_files({Output(path, MODEL): format_model(saved)})


def _flags(kernel: Kernel) -> KernelFlags:
    match kernel.name:
        case "linear":
            return KernelFlags()
        case "rbf":
            return KernelFlags(KERNELS.index("rbf"), g=kernel.gamma)
        case "poly" | "sigmoid" as name if kernel.degree <= MAX_DEGREE:
            t = KERNELS.index(str(name))
            return KernelFlags(t, kernel.degree, s=kernel.gamma, r=kernel.coef0)
    raise ValueError(
        f"An SVMlight model holds the kernels {', '.join(KERNELS)}, up to degree "
        f"{MAX_DEGREE}; not a precomputed kernel or a function. Use pickle for those."
    )


def load_svmlight_model(path: FilePath, *, classes: Any = (-1, 1)) -> SVM:
    """Load a model file from ``svm_learn`` as a fitted `SVM`.

    Like ``svm_classify``, the result takes data narrower or wider than the model's,
    and counts each absent feature as 0. The file does not record C, ``support_`` or
    ``duality_gap_``: the first is left at its default, and the others are not set.

    Parameters
    ----------
    path : str or path
        A name that ends in ``.gz``, ``.bz2`` or ``.xz`` is decompressed, and ``"-"``
        is standard input.
    classes : pair of labels, default (-1, 1)
        The labels for negative and positive scores, in sorted order: for a model that
        `save_svmlight_model` wrote, its ``classes_``.

    Raises
    ------
    ValueError
        If the file is malformed or cut short. The message gives the file and line.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from mlclf import SVM, load_svmlight_model, save_svmlight_model
    >>> model = SVM().fit([[1], [3]], ["ham", "spam"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "svm_model")
    ...     save_svmlight_model(model, path)
    ...     loaded = load_svmlight_model(path, classes=model.classes_)
    >>> print(loaded.predict([[0], [4]]))
    ['ham' 'spam']
    """
    labels = np.array(classes)
    if labels.shape != (2,) or not labels[0] < labels[1]:
        raise ValueError(
            f"classes must be two labels in sorted order, not {classes!r}."
        )
    loaded = read_model(path)
    kernel = loaded.kernel.to_kernel()
    model = LoadedSVM(
        kernel=kernel.name, gamma=kernel.gamma, degree=kernel.degree, coef0=kernel.coef0
    )
    model._publish(
        _kernel_settings={k: getattr(kernel, k) for k in ("name", "degree", "coef0")},
        _weights=None,
        gamma_=kernel.gamma,
        support_vectors_=loaded.vectors,
        support_classes_=(loaded.lam_y > 0).astype(np.intp),
        dual_coef_=np.array([loaded.lam_y]),
        intercept_=np.array([-loaded.threshold]),
        constant_pairs_=[],
        n_examples_=loaded.n_examples,
        n_features_in_=loaded.vectors.shape[1],
        classes_=labels,
    )
    return model

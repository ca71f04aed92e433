"""What estimators that are made of others share: rows, weights and parallel jobs."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils import indexable

from mlclf.arrays import Integers
from mlclf.checks.features import NO_ROWS
from mlclf.checks.parameters import check_number
from mlclf.checks.tables import check_sparse
from mlclf.numerics.threads import Caller, Item, Result, map_on_threads, own_threads


def as_rows(X: Any, some: bool = True) -> Any:
    """X in a form whose rows can be taken, whatever they hold. There must be `some`."""
    if isinstance(X, str) or not (hasattr(X, "__len__") or hasattr(X, "__array__")):
        raise ValueError(
            "X must be a table or a list with one example a row, but it is a "
            f"single {type(X).__name__}."
        )
    (X,) = indexable(check_sparse(X) if sparse.issparse(X) else X)
    if some and count_rows(X) == 0:
        raise ValueError(NO_ROWS)
    return X


def count_rows(X: Any) -> int:
    """The number of examples in a table or a list."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take_rows(X: Any, rows: Integers | slice) -> Any:
    """Some examples of a table or a list, by position."""
    if hasattr(X, "shape"):
        return getattr(X, "iloc", X)[rows]
    return [X[i] for i in np.arange(len(X))[rows].tolist()]


def weight_keywords(model: Any, required: bool = True) -> list[str]:
    """The arguments of ``model.fit`` through which sample weights reach its steps."""
    if isinstance(model, Pipeline) and not get_config()["enable_metadata_routing"]:
        return [
            f"{name}__{keyword}"
            for name, step in model.steps
            if hasattr(step, "fit")
            for keyword in weight_keywords(step, required and step is model[-1])
        ]
    parameters = signature(model.fit).parameters
    passes_on = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    if "sample_weight" in parameters or (required and passes_on):
        return ["sample_weight"]
    if required:
        raise ValueError(
            f"{type(model).__name__} takes no sample_weight, so it cannot be given "
            "sample or class weights other than 0 and 1."
        )
    return []


def check_jobs(n_jobs: Any) -> None:
    """Refuse what is not a number of jobs."""
    if n_jobs is not None:
        check_number("n_jobs", n_jobs, whole=True)
    if n_jobs == 0:
        raise ValueError("n_jobs must not be 0. Give 1, or -1 for every core.")


def in_parallel(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    n_jobs: int | None,
    threads: bool = True,
    heavy: bool = False,
) -> list[Result]:
    """Do the work through joblib, whose backend the user may have chosen.

    Our solvers release the GIL, so `threads` serve them without copying X. They share
    one BLAS, which is held to one thread here; joblib limits that of its processes.
    If the user has asked for nothing, `heavy` work takes the cores that BLAS had.
    """
    job = partial(_configured, get_config(), work)
    parallel = joblib.Parallel(n_jobs, prefer="threads" if threads else None)
    if parallel.n_jobs == 1:
        return map_on_threads(job, items, heavy and n_jobs is None)
    with own_threads(), Caller() as caller:
        return parallel(joblib.delayed(caller.run)(job, item) for item in items)


def _configured(config: dict[str, Any], work: Callable[[Any], Any], item: Any) -> Any:
    with config_context(**config):  # a new thread or process starts without it
        return work(item)

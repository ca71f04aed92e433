"""Following X through a pipeline: its values, their names, and the text behind them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils.validation import check_is_fitted

from mlclf.text import BagOfWords
from mlclf.text.terms import Rules


class Text(NamedTuple):
    """A column of documents. The feature of a term is named ``prefix + term``."""

    documents: list[str]
    rules: Rules
    prefix: str = ""


class Features(NamedTuple):
    """What a step is given."""

    X: Any
    names: Any = None
    texts: tuple[Text, ...] = ()

    def known_names(self, model: Any = None) -> Any:
        """The name of each column, here or where `model` was fitted; or None."""
        if self.names is None and hasattr(self.X, "columns"):
            return np.array(list(map(str, self.X.columns)), dtype=object)
        fitted = getattr(model, "feature_names_in_", None)
        return fitted if self.names is None else self.names


def through_pipeline(model: Any, features: Features) -> tuple[Any, Features]:
    """The classifier at the end of any pipelines and searches, and what it is given."""
    check_is_fitted(model)
    if hasattr(model, "best_estimator_"):
        return through_pipeline(model.best_estimator_, features)
    if not isinstance(model, Pipeline):
        return model, features
    for step in _steps(model)[:-1]:
        X = step.transform(features.X)
        texts = (*features.texts, *_texts(step, features.X))
        features = Features(X, _names_out(step, features), texts)
    return through_pipeline(model[-1], features)


def _steps(pipeline: Pipeline) -> list[Any]:
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def _names_out(step: Any, features: Features) -> Any:
    names = None if hasattr(step, "feature_names_in_") else features.known_names()
    with suppress(AttributeError):  # the step, or one inside it, gives no names
        return step.get_feature_names_out(names)
    return None


def _texts(step: Any, X: Any) -> Iterator[Text]:
    """The documents that each bag of words within a step is given."""
    if isinstance(step, BagOfWords):
        yield Text(list(X), Rules(**step.rules_))
    elif not _holds_a_bag(step):
        return
    elif isinstance(step, Pipeline):
        for inner in _steps(step):
            if _holds_a_bag(inner):
                yield from _texts(inner, X)
                return
            X = inner.transform(X)
    else:
        for name, inner, *columns in _branches(step):
            if _holds_a_bag(inner):
                prefix = f"{name}__" if step.verbose_feature_names_out else ""
                for text in _texts(inner, _select(X, *columns) if columns else X):
                    yield text._replace(prefix=prefix + text.prefix)


def _branches(step: Any) -> list[Any]:
    if isinstance(step, ColumnTransformer):
        return step.transformers_
    if isinstance(step, FeatureUnion):
        return step.transformer_list
    return step.steps if isinstance(step, Pipeline) else []


def _holds_a_bag(step: Any) -> bool:
    inside = (_holds_a_bag(branch[1]) for branch in _branches(step))
    return isinstance(step, BagOfWords) or any(inside)


def _select(X: Any, columns: Any) -> Any:
    if np.asarray(columns).dtype.kind in "ib" or not hasattr(X, "columns"):
        table = X if hasattr(X, "shape") else np.array(X, dtype=object)
        return getattr(table, "iloc", table)[:, columns]
    return X[columns]

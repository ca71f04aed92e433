"""Choosing a classifier's settings by cross-validation.

`settings` says where to look, `search` where to look next, and `folds` how good it is.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from copy import copy
from functools import partial
from typing import Any, Self

from sklearn.base import MetaEstimatorMixin
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if

from mlclf.arrays import Floats, Labels
from mlclf.base import Classifier
from mlclf.checks.features import check_features
from mlclf.checks.labels import (
    Targets,
    check_labels,
    check_sample_weight,
    check_targets,
)
from mlclf.checks.names import check_other_names
from mlclf.checks.parameters import check_flag
from mlclf.meta import as_rows, check_jobs, count_rows, in_parallel
from mlclf.numerics.threads import own_threads
from mlclf.svm.classifier import SVM
from mlclf.tuning.fast.words import Counted
from mlclf.tuning.folds import Fold, Rows, accuracy, make_fold, neg_log_loss, quietly
from mlclf.tuning.parts import earlier_steps, fit_steps, layers, weights_for
from mlclf.tuning.search import Axis, best_of, search
from mlclf.tuning.settings import axes_of, warn_of_units
from mlclf.tuning.splits import Split, make_splits
from mlclf.tuning.trials import Progress, Trials

# Threads pay only if a fit spends longer on arithmetic than in Python.
ENTRIES_FOR_THREADS, SVM_ROWS_FOR_THREADS = 200_000, 400


def _best_has(method: str) -> Callable[[Any], bool]:
    return lambda self: hasattr(
        getattr(self, "best_estimator_", self.estimator), method
    )


class Tuned(MetaEstimatorMixin, Classifier):
    """A classifier whose settings are chosen by cross-validation, with no grid to give.

    The search starts from the scale of the data, widens until the best score is inside
    what it has tried, and then looks more closely there. In a tie the simpler model
    wins. The winner is fitted to all the rows, with its usual certificate.

    It chooses ``C`` for the regressions and the SVM, and ``gamma`` if the kernel has
    one; ``alpha`` for naive Bayes on counts or categories; ``shrinkage`` for the
    discriminants; and ``shared_variance`` for `GaussianNB`. Every other setting, such
    as ``kernel`` or ``l1_ratio``, stays as you gave it.

    It finds the best score near the data's scale. On long documents naive Bayes is so
    overconfident that an alpha large enough to drown every count can have a lower log
    loss still; that model is no better than guessing, and is not sought.

    Parameters
    ----------
    estimator : classifier
        One of ours, a reduction of one, or a ``Pipeline`` that ends in either. Earlier
        steps are fitted once for each fold, to its training rows alone.
    cv : int, splitter or list of (train, test) rows, default 5
        A number asks for stratified folds, unshuffled, or for fewer if no class has
        that many rows. A class with one row is only ever trained on. With any cv, a
        test row is not scored if its fold has no training row of its class.
    scoring : str or callable, optional
        A scorer of scikit-learn's, such as "roc_auc"; higher is better. By default,
        minus the log loss if the model gives probabilities and otherwise accuracy,
        with the rows weighted by its ``class_weight``. A callable is given the model
        without its earlier steps, and the rows as those leave them.
    n_jobs : int, optional
        How many folds joblib works on at once; -1 means one for each core. By default
        large folds share the cores on threads, unless ``joblib.parallel_config`` has
        chosen a backend, such as Dask.
    verbose : bool, default False
        Print each setting and its score. Otherwise a search in a terminal or a notebook
        shows a count of its fits after 15 seconds, unless ``TQDM_DISABLE`` is set.

    Attributes
    ----------
    best_estimator_ : classifier
        A copy of `estimator` with the best settings, fitted to all the rows. It makes
        the predictions.
    best_params_ : dict
        Those settings, named as ``estimator.set_params`` takes them.
    best_score_ : float
        Their mean score over the folds. Having been chosen as the best, it flatters
        the model: report a score on rows that the search never saw.
    cv_results_ : dict
        A table for ``pandas.DataFrame``, with a row for each setting tried, simplest
        first: ``params``, ``param_<name>``, ``split<i>_test_score``, and ``mean_``,
        ``std_`` and ``rank_test_score``. A setting that cannot be fitted scores NaN.
        These fits are looser than the final one, so the last digits are not exact.
    best_index_ : int
        The row of the best settings in that table.
    n_splits_ : int
        The number of folds.
    classes_ : ndarray of shape (K,)
        The labels, sorted.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.preprocessing import StandardScaler
    >>> from mlclf import LogisticRegression, Tuned, datasets
    >>> sonar = datasets.load_sonar()
    >>> model = Tuned(make_pipeline(StandardScaler(), LogisticRegression()))
    >>> _ = model.fit(sonar.X, sonar.y)
    >>> round(model.best_params_["logisticregression__C"], 2)
    0.01
    >>> model.best_estimator_[-1].duality_gap_ <= 1e-6
    True
    """

    _fixed = ("classes_",)
    best_estimator_: Any

    def __init__(
        self,
        estimator: Any,
        *,
        cv: Any = 5,
        scoring: str | Callable[..., float] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        """Choose the settings, and fit with them.

        A `sample_weight` counts in the fits, in every step that takes one, and in the
        scores. Rows with the same value in `groups`, such as one patient's, stay in
        one fold; if `cv` is a splitter, the groups go to it.
        """
        self._check_parameters()
        X = list(X) if isinstance(X, Iterator) else X
        given, table = X, self._read(X)
        y = check_labels(y, count_rows(table))
        s = check_sample_weight(sample_weight, len(y))
        with quietly():
            targets = self._targets(y, s)
        splits = make_splits(self.cv, table, y, groups, s, targets)

        counted = Counted(self.estimator, table)
        best, X = counted.model, X if counted.X is table else counted.X
        rows = Rows(counted.X, y, None if (s == 1).all() else s)
        weights = weights_for(best, rows.s)
        try:
            with quietly(), own_threads(), closing(Progress(not self.verbose)) as shown:
                found = self._search(best, rows, targets, splits, shown)
        except ValueError as error:
            failure = error
        else:
            best.set_params(**found["best_params_"]).fit(X, y, **weights)
            best = counted.restored()
            self._publish(**found, best_estimator_=best, classes_=best.classes_.copy())
            self._record_columns(given)
            warn_of_units(best)
            return self
        with quietly():  # if all the rows fail too, that error counts them as given
            best.fit(X, y, **weights)
        failure.add_note(
            "This arose in a fold of the cross-validation, which learns from only some "
            "rows, and numbers only those. If a rare category is the cause, give the "
            "encoder handle_unknown='ignore'."
        )
        raise failure

    def _search(
        self,
        whole: Any,
        rows: Rows,
        targets: Targets,
        splits: list[Split],
        progress: Progress,
    ) -> dict[str, Any]:
        steps, model = earlier_steps(whole)
        scorer, test_weights = self._scorer(), rows.s
        s = targets.weights_of_all(len(rows.y))  # with the class weights
        if self.scoring is None:
            test_weights = None if (s == 1).all() else s
        prepare = partial(make_fold, steps, model, rows, test_weights, scorer)
        folds = in_parallel(prepare, splits, self.n_jobs)

        axes, heavy = _survey(folds[0], s[splits[0][0]], len(targets.classes))
        run = partial(in_parallel, n_jobs=self.n_jobs, heavy=heavy)
        trials = Trials(folds, axes, run, progress, bool(self.verbose))
        scores = search(axes, trials, smooth=scorer is neg_log_loss)
        best = best_of(scores)
        prefix = next(p for p, layer in layers(whole) if layer is model)
        return {
            "best_params_": trials.settings(best, prefix),
            "best_score_": scores[best],
            "best_index_": sorted(scores).index(best),
            "cv_results_": trials.results(prefix),
            "n_splits_": len(folds),
        }

    def _check_parameters(self) -> None:
        *_, (_, last) = layers(self.estimator)
        if not isinstance(last, Classifier) or isinstance(last, Tuned):
            raise ValueError(
                "estimator must be a classifier of mlclf, such as LogisticRegression() "
                "with its brackets, or a Pipeline or a reduction that ends in one, but "
                f"it ends in {last!r}. For other models, use GridSearchCV."
            )
        check_jobs(self.n_jobs)
        check_flag("verbose", self.verbose)
        self._scorer()

    def _scorer(self) -> Callable[..., float]:
        scoring, probable = self.scoring, hasattr(self.estimator, "predict_proba")
        if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
            raise ValueError(
                f"scoring must be one name or one scorer, but it is {scoring!r}."
            )
        if scoring == "neg_log_loss" and not probable:
            raise ValueError(
                "scoring='neg_log_loss' needs probabilities, and this model gives none."
            )
        if scoring in (None, "neg_log_loss") and probable:
            return neg_log_loss
        return accuracy if scoring in (None, "accuracy") else get_scorer(scoring)

    def _read(self, X: Any) -> Any:
        """X in a form whose rows can be taken, as numbers if the model starts so."""
        *_, (_, last) = chain = list(layers(self.estimator))
        kind = get_tags(self.estimator).input_tags
        piped = any(isinstance(layer, Pipeline) for _, layer in chain)
        own_kernel = callable(getattr(last, "kernel", None))
        if kind.pairwise or not (
            piped or own_kernel or kind.string or kind.categorical
        ):
            return check_features(copy(last), X, reset=True)
        return as_rows(X)

    def _targets(self, y: Labels, s: Floats) -> Targets:
        """The rows that count, with the class weights of the model as well."""
        targets = check_targets(y, len(y), s)
        for _, layer in layers(self.estimator):
            if getattr(layer, "class_weight", None) is not None:
                s = targets.weights_of_all(len(y))
                targets = check_targets(y, len(y), s, layer.class_weight)
        return targets

    def _record_columns(self, X: Any) -> None:
        check_other_names(self, X, reset=True)
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
            if hasattr(self.best_estimator_, name):
                setattr(self, name, getattr(self.best_estimator_, name))

    def _best(self, X: Any) -> Any:
        self._require_fitted()
        check_other_names(self, X, reset=False)  # the estimator checks the usual ones
        return self.best_estimator_

    def predict(self, X: Any) -> Labels:
        """Return the class that ``best_estimator_`` gives each row of X."""
        return self._best(X).predict(X)

    def decision_function(self, X: Any) -> Floats:
        """Return the scores of ``best_estimator_``."""
        return self._best(X).decision_function(X)

    @available_if(_best_has("predict_proba"))
    def predict_proba(self, X: Any) -> Floats:
        """Return the probabilities of ``best_estimator_``, if it has them."""
        return self._best(X).predict_proba(X)

    @available_if(_best_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithm of `predict_proba`, without underflow."""
        return self._best(X).predict_log_proba(X)

    @available_if(_best_has("pair_scores"))
    def pair_scores(self, X: Any) -> Floats:
        """Return the score of each pair of classes, if ``best_estimator_`` has them."""
        return self._best(X).pair_scores(X)

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags = inner.input_tags
        tags.classifier_tags = inner.classifier_tags or tags.classifier_tags
        return tags


def _survey(fold: Fold, s: Floats, K: int) -> tuple[list[Axis], bool]:
    """The settings to try, judged from one fold, and whether its fits repay threads."""
    X, y = fold.train.X, fold.train.y
    *outer, (prefix, classifier) = layers(fold.model)
    for _, layer in outer:
        if isinstance(layer, Pipeline):
            steps = [step for _, step in layer.steps[:-1] if hasattr(step, "transform")]
            _, X = fit_steps(steps, X, y, fold.train.s)
    axes = axes_of(copy(classifier), X, s)
    heavy = getattr(X, "size", 0) * K > ENTRIES_FOR_THREADS
    heavy |= isinstance(classifier, SVM) and len(y) > SVM_ROWS_FOR_THREADS
    return [axis._replace(name=prefix + axis.name) for axis in axes], heavy

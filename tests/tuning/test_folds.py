"""Folds keep their test rows unseen, however the rows and the work are divided."""

import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from functools import partial
from unittest import SkipTest

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import estimator_checks as checks

from mlclf import (
    SVM,
    BagOfWords,
    GaussianNB,
    LogisticRegression,
    MultinomialNB,
    OneVsRest,
    QuadraticDiscriminant,
    SoftmaxRegression,
    Tuned,
    explain,
)
from mlclf.linear.regression import Penalised
from mlclf.text import bag
from mlclf.tuning import trials
from tests.tuning.test_choice import table


def documents(n=40):
    rng, y = np.random.default_rng(0), np.arange(n) % 2
    words = rng.geometric(0.15, (n, 6)) + 2 * y[:, None]
    return [" ".join(f"w{m}" for m in row) for row in words], y


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(a) or real(*a, **k))
    return calls


class Spy(TransformerMixin, BaseEstimator):
    """It drops the first column, which numbers the rows."""

    def fit(self, X, y, sample_weight=None):
        self.note(set(X[:, 0].astype(int)), sample_weight)
        self.fitted_ = True
        return self

    def note(self, rows, weights):
        pass

    def transform(self, X):
        return X[:, 1:]


def test_earlier_steps_are_fitted_once_a_fold_to_its_weighted_training_rows(
    monkeypatch,
):
    X, y = table(n=30)
    calls, s = counting(monkeypatch, Spy, "note"), np.arange(1.0, 31)
    model = make_pipeline(Spy(), "passthrough", make_pipeline(LogisticRegression()))
    Tuned(model, cv=KFold(3)).fit(np.column_stack([np.arange(30), X]), y, s)
    expected = [train for train, _ in KFold(3).split(X)] + [np.arange(30)]
    assert [rows for _, rows, _ in calls] == list(map(set, expected))
    assert [list(w) for *_, w in calls] == [list(s[rows]) for rows in expected]


def test_selecting_features_from_noise_shows_no_skill():
    X, y = np.random.default_rng(0).normal(size=(60, 2000)), np.arange(60) % 2
    honest = Tuned(make_pipeline(SelectKBest(k=20), LogisticRegression())).fit(X, y)
    leaky = Tuned(LogisticRegression()).fit(SelectKBest(k=20).fit_transform(X, y), y)
    assert honest.best_score_ < -0.6 < -0.3 < leaky.best_score_


@pytest.mark.parametrize(
    "limits", [{}, {"min_df": 0}, {"min_df": 3, "max_df": 0.4}, {"max_features": 7}]
)
def test_reading_once_equals_reading_in_every_fold(limits, monkeypatch):
    texts, y = documents()
    words = BagOfWords(ngram_range=(1, 2), **limits)
    slow = Tuned(make_pipeline("passthrough", words, MultinomialNB())).fit(texts, y)
    readings = counting(monkeypatch, bag, "_count")
    quick = Tuned(make_pipeline(words, MultinomialNB())).fit(iter(texts), y)
    assert len(readings) == 1
    assert quick.best_params_ == slow.best_params_
    assert_allclose(*(m.cv_results_["mean_test_score"] for m in (quick, slow)))
    assert vars(quick.best_estimator_[0]) == vars(slow.best_estimator_[1])
    assert_allclose(quick.predict_proba(texts), slow.predict_proba(texts))
    assert not hasattr(words, "vocabulary_")


def test_a_fold_prepares_once_and_an_svm_without_slack_is_not_refitted(monkeypatch):
    X, y = table(n=30)
    designs = counting(monkeypatch, Penalised, "_set_up")
    Tuned(LogisticRegression(), cv=3).fit(X, y)
    counts = counting(monkeypatch, MultinomialNB, "_count")
    Tuned(MultinomialNB(), cv=3).fit(abs(X), y)
    assert len(designs) == len(counts) == 3 + 1
    fits = counting(monkeypatch, SVM, "_fit")
    tuned = Tuned(SVM(), cv=3).fit(X + 5 * y[:, None], y)
    assert len(fits) < 3 * len(tuned.cv_results_["params"])


@pytest.mark.parametrize(
    ("kind", "fit"), [(LogisticRegression, "_solve"), (SVM, "_fit")]
)
def test_only_the_final_fit_is_held_to_tol(kind, fit, monkeypatch):
    calls = counting(monkeypatch, kind, fit)
    Tuned(kind(), cv=3).fit(*table(n=30))
    *loose, final = (model.tol for model, *_ in calls)
    assert min(loose) >= 100 * final == 100 * kind().tol


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_a_group_stays_in_one_fold(cv):
    """Each row comes four times, with a label that only its copies could reveal."""
    X, groups = np.random.default_rng(0).normal(size=(40, 5)), np.arange(160) % 40
    X, y = X[groups], groups % 2
    assert Tuned(SVM(kernel="rbf"), cv=cv).fit(X, y, groups=groups).best_score_ < 0.8
    assert Tuned(SVM(kernel="rbf"), cv=4).fit(X, y).best_score_ == 1


@pytest.mark.filterwarnings("ignore:The SVM ignores its features")
@pytest.mark.parametrize("cv", [5, TimeSeriesSplit(3)])
@pytest.mark.parametrize("model", [SoftmaxRegression(), SVM(), GaussianNB()], ids=str)
def test_classes_of_one_or_two_rows_are_kept(model, cv):
    X, y = table(n=40, d=3)
    y[-3:] = 2, 3, 3
    tuned = Tuned(model, cv=cv).fit(X, y)
    assert tuned.classes_.tolist() == [0, 1, 2, 3]
    assert np.isfinite(tuned.cv_results_["mean_test_score"]).all()


def test_a_tiny_table_gets_fewer_folds():
    tuned = Tuned(LogisticRegression()).fit([[0], [1], [5], [6]], list("aabb"))
    assert (tuned.n_splits_, tuned.predict([[0], [6]]).tolist()) == (2, ["a", "b"])


def test_a_setting_that_cannot_be_fitted_is_passed_over():
    tuned = Tuned(QuadraticDiscriminant()).fit(*table(n=20, d=12))
    assert np.isnan(tuned.cv_results_["mean_test_score"][-1])
    assert tuned.best_params_["shrinkage"] > 0


X20, Y20 = table(n=20, d=2)
GAP = np.where(np.arange(20)[:, None] == 17, np.nan, X20)
RARE = np.arange(20) < 2


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        (Tuned(SVM), (X20, Y20), "with its brackets"),
        (Tuned(StandardScaler()), (X20, Y20), "classifier of mlclf"),
        (Tuned(SVM(), cv=1), (X20, Y20), "at least 2"),
        (Tuned(SVM(), cv=iter([])), (X20, Y20), "gives no fold"),
        (Tuned(SVM(), cv=KFold(2)), (X20, np.sort(Y20)), "fewer than two classes"),
        (Tuned(SVM(), n_jobs=0), (X20, Y20), "must not be 0"),
        (Tuned(SVM(), scoring="neg_log_loss"), (X20, Y20), "needs probabilities"),
        (Tuned(SVM(), scoring=["f1"]), (X20, Y20), "one name or one scorer"),
        (Tuned(SVM(), scoring="roc_auc"), (X20, RARE), "no more folds than"),
        (Tuned(SVM(kernel="cubic")), (X20, Y20), "kernel must be one of"),
        (Tuned(SVM(tol="small")), (X20, Y20), "tol must be"),
        (Tuned(SVM()), (X20[:2], Y20[:2]), "too few rows"),
        (Tuned(SVM()), (X20, Y20, None, Y20), "too few groups"),
        (Tuned(SVM()), (X20, Y20, None, [1]), "groups has shape"),
        (Tuned(SVM()), (GAP, Y20), "row 17"),
        (Tuned(make_pipeline(StandardScaler(), SVM())), (GAP, Y20), "row 17"),
        (Tuned(LogisticRegression()), table(K=3), "Only binary"),
    ],
)
def test_bad_input_is_named(model, data, words):
    with pytest.raises(ValueError, match=words):
        model.fit(*data)


def test_a_frame_with_a_rare_level():
    frame = pd.DataFrame({"x": X20[:, 0], "town": ["a"] * 19 + ["b"]}, index=[0] * 20)

    def tuned(**options):
        columns = (OneHotEncoder(**options), ["town"]), ("passthrough", ["x"])
        model = make_pipeline(make_column_transformer(*columns), LogisticRegression())
        return Tuned(model).fit(frame, pd.Series(Y20))

    with pytest.raises(ValueError, match="handle_unknown='ignore'"):
        tuned()
    assert tuned(handle_unknown="ignore").feature_names_in_.tolist() == ["x", "town"]


def test_reordered_columns_and_new_classes_are_refused():
    frame = pd.DataFrame(X20)
    tuned = Tuned(make_pipeline(StandardScaler(), LogisticRegression())).fit(frame, Y20)
    assert_array_equal(tuned.predict(frame), tuned.predict(X20))
    with pytest.raises(ValueError, match="same order"):
        tuned.predict(frame[[1, 0]])
    with pytest.raises(AttributeError, match="cannot be assigned"):
        tuned.classes_ = np.array([5, 6])


def test_a_feature_that_swamps_the_kernel_is_named():
    frame = pd.DataFrame(table(n=40)[0], columns=list("abcdefgh"))
    frame["t"] = 1.7e9 + 1e6 * np.arange(40)
    with pytest.warns(UserWarning, match="'t' swamps the rest"):
        Tuned(SVM(kernel="rbf"), cv=2).fit(frame, np.arange(40) // 20)


def test_a_reduction_tunes_each_of_its_text_models():
    texts, y = documents(30)
    each = Tuned(make_pipeline(BagOfWords(), MultinomialNB()), cv=2)
    model = OneVsRest(each).fit(texts, y + (np.arange(30) > 20))
    assert model.predict_proba(texts).shape == (30, 3)


def test_a_saved_text_model_predicts_and_explains():
    skops = pytest.importorskip("skops.io")
    texts, y = documents()
    steps = BagOfWords(), TfidfTransformer(), OneVsRest(LogisticRegression())
    tuned = Tuned(make_pipeline(*steps), cv=2).fit(texts, y)
    stored = skops.dumps(tuned)
    types = skops.get_untrusted_types(data=stored)
    ours = {name.split(".")[-1] for name in types if name.startswith("mlclf")}
    assert ours == {"Tuned", "BagOfWords", "OneVsRest", "LogisticRegression"}
    for loaded in pickle.loads(pickle.dumps(tuned)), skops.loads(stored, trusted=types):
        assert_array_equal(loaded.predict_proba(texts), tuned.predict_proba(texts))
        parts = explain(loaded, texts[:1])[0].to_frame()["contribution"]
        assert parts.sum() == pytest.approx(abs(tuned.decision_function(texts[:1])[0]))


@pytest.mark.large
@pytest.mark.parametrize("backend", ["threading", "loky", "dask"])
def test_folds_go_to_the_backend_chosen(backend, request):
    if backend == "dask":
        distributed = pytest.importorskip("distributed")
        options = {
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},  # a status server
            "host": "127.0.0.1",
            "protocol": "tcp",
        }
        cluster = distributed.LocalCluster(processes=False, **options)
        request.addfinalizer(cluster.close)
        request.addfinalizer(distributed.Client(cluster).close)
    X, y = table(n=60)
    here = os.getpid(), threading.get_ident()

    def elsewhere(model, X, y):
        assert (os.getpid(), threading.get_ident()) != here
        return model.predict_log_proba(X)[np.arange(len(y)), y].mean()

    with joblib.parallel_config(backend, n_jobs=2):
        tuned = Tuned(LogisticRegression(), scoring=elsewhere).fit(X, y)
    alone = Tuned(LogisticRegression()).fit(X, y)
    assert tuned.best_score_ == pytest.approx(alone.best_score_, rel=5e-3)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_an_interrupt_stops_the_search_and_keeps_the_earlier_model(n_jobs, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    tuned = Tuned(LogisticRegression(), n_jobs=n_jobs).fit(X20, Y20)
    earlier, once = tuned.best_estimator_, iter([True])

    def interrupt(model, X, y):
        if next(once, False):
            signal.raise_signal(signal.SIGINT)
        return 0.0

    with pytest.raises(KeyboardInterrupt):
        tuned.set_params(scoring=interrupt).fit(X20, Y20)
    assert tuned.best_estimator_ is earlier


def test_progress_is_shown_on_request_or_when_long(capsys, monkeypatch):
    monkeypatch.setattr(trials, "tqdm", partial(trials.tqdm, disable=False))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    Tuned(LogisticRegression()).fit(X20, Y20)
    assert capsys.readouterr() == ("", "")
    tuned = Tuned(LogisticRegression(), verbose=True).fit(X20, Y20)
    assert capsys.readouterr().err.count("C=") == len(tuned.cv_results_["params"])
    monkeypatch.setattr(trials, "LONG", 0)
    Tuned(LogisticRegression()).fit(X20, Y20)
    assert "Tuning" in capsys.readouterr().err


@pytest.mark.large
@pytest.mark.filterwarnings("ignore:The SVM ignores its features")
@pytest.mark.parametrize("inner", [SoftmaxRegression(), GaussianNB(), SVM()], ids=str)
def test_estimator_checks(inner, subtests):
    for model, check in checks.estimator_checks_generator(Tuned(inner, cv=2)):
        name = getattr(check, "func", check).__name__
        if "weight_equivalence" in name and hasattr(inner, "tol"):  # to seven digits
            model = Tuned(type(inner)(tol=1e-12), cv=2)
        with subtests.test(name), suppress(SkipTest):
            check(model)

"""Contributions against the models' own scores, and how they are shown."""

import tracemalloc
import unicodedata
from collections import Counter
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import mlclf
from mlclf import (
    SVM,
    BagOfWords,
    BernoulliNB,
    MultinomialNB,
    OneVsOne,
    OneVsRest,
    SoftmaxRegression,
    explain,
)
from mlclf.multiclass import class_pairs
from mlclf.text.places import occurrences
from mlclf.text.terms import Rules

ANY_CLASSES = [
    SoftmaxRegression(),
    SVM(),
    mlclf.LinearDiscriminant(),
    MultinomialNB(),
    BernoulliNB(),
]
TWO_CLASSES = [mlclf.LogisticRegression(), mlclf.Perceptron()]
REDUCTIONS = [
    reduction
    for model in (mlclf.LogisticRegression(), SVM(), BernoulliNB())
    for reduction in (OneVsRest(model), OneVsOne(model), OneVsOne(model, "sum"))
]
DOCUMENTS = ["good fun", "good film", "dull film", "not good", "odd film", "odd odd"]
LABELS = ["pos", "pos", "neg", "neg", "odd", "odd"]


def assert_sums_to_the_difference(model, X):
    labels, z = model.classes_.tolist(), model.decision_function(X)
    explanations = explain(model, X)
    assert [e.predicted for e in explanations] == model.predict(X).tolist()
    votes = hasattr(model, "pair_scores") and getattr(model, "rule", "vote") == "vote"
    for i, e in enumerate(explanations):
        k, c = labels.index(e.predicted), labels.index(e.runner_up)
        if z.ndim == 1:
            expected = abs(z[i])
        else:
            assert z[i, c] == np.delete(z[i], k).max()
            expected = z[i, k] - z[i, c]
            if votes:
                p = class_pairs(len(labels)).index((min(k, c), max(k, c)))
                expected = np.sign(k - c) * model.pair_scores(X)[i, p]
        frame = e.to_frame()
        assert (frame.feature == "(constant)").sum() == 1
        assert frame.contribution.sum(skipna=False) == pytest.approx(expected, abs=1e-9)
        assert e.difference == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("model", "K"),
    [(m, 2) for m in TWO_CLASSES]
    + [(m, K) for m in ANY_CLASSES + REDUCTIONS for K in (2, 4)],
    ids=str,
)
def test_contributions_sum_to_the_difference_of_scores(model, K, form):
    rng = np.random.default_rng(K)
    y = np.arange(40) % K
    X = rng.poisson(0.7, (40, 6)) + 5 * np.eye(6)[y]
    model = clone(model).fit(form(X), np.array(list("abcd"))[y])
    assert_sums_to_the_difference(model, form(rng.poisson(1, (12, 6))))


def test_naive_bayes_by_hand():
    X, y = np.array([[3, 0], [1, 1], [0, 1], [0, 2]]), [0, 0, 1, 1]
    model = BernoulliNB().fit(X, y)  # psi is (3/4, 1/2) and (1/4, 3/4)
    for row, name in (
        ([[2, 0]], "x1"),
        (sparse.csr_array([[2, 0]]), "(absent features)"),
    ):
        frame = explain(model, row)[0].to_frame()
        assert frame.feature.tolist() == ["x0", name, "(constant)"]
        assert frame.contribution.tolist() == pytest.approx(np.log([3, 2, 1]))


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("model", [MultinomialNB(alpha=0), BernoulliNB(alpha=0)])
def test_an_unsmoothed_model_can_win_by_infinity(model, form):
    X = form([[1, 1, 0, 0], [1, 0, 0, 0], [1, 0, 1, 0], [1, 1, 1, 0]])
    assert_sums_to_the_difference(model.fit(X, [0, 0, 1, 1]), X)
    assert "+inf" in explain(model, X)._repr_html_()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda m: m,
        OneVsRest,
        OneVsOne,
        lambda m: OneVsOne(m, "sum"),
        lambda m: GridSearchCV(m, {"bagofwords__binary": [True]}, cv=2),
    ],
)
def test_text_pipelines(wrap):
    model = wrap(
        make_pipeline(BagOfWords(), TfidfTransformer(), "passthrough", MultinomialNB())
    )
    model.fit(DOCUMENTS, LABELS)
    assert_sums_to_the_difference(model, ["good odd", "dull fun", "", "unseen"])
    (one,) = explain(model, iter(["Good fun"]))
    assert set(one.to_frame().feature) == {"good", "fun", "(constant)"}
    assert set(shaded(one)) == {"Good", "fun"}


def shaded(explanation):
    document = fromstring(explanation._repr_html_()).find("p[@dir]")
    return {span.text: float(span.get("title")) for span in document}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_names_pass_through_a_column_transformer(frame):
    X = frame({"note": DOCUMENTS, "age": [1, 2, 3, 4, 5, 9], "town": list("xyxyxy")})
    columns = make_column_transformer(
        (make_pipeline(BagOfWords(), TfidfTransformer()), "note"),
        (StandardScaler(), ["age"]),
        (OneHotEncoder(), ["town"]),
    )
    model = make_pipeline(columns, SoftmaxRegression()).fit(X, LABELS)
    assert_sums_to_the_difference(model, X)
    one = explain(model, X)[0]
    values = one.to_frame().set_index("feature").value
    assert values["standardscaler__age"] == pytest.approx(
        -3 / np.std([1, 2, 3, 4, 5, 9])
    )
    assert values["onehotencoder__town_x"] == 1
    assert set(shaded(one)) == {"good", "fun"}


def test_a_step_that_gives_no_names_leaves_positions():
    model = make_pipeline(FunctionTransformer(np.fliplr), SVM()).fit(np.eye(2), [0, 1])
    assert set(explain(model, np.eye(2))[0].to_frame().feature) == {
        "x0",
        "x1",
        "(constant)",
    }


def test_a_pairs_contribution_is_shared_between_its_words():
    model = make_pipeline(BagOfWords(ngram_range=(1, 2)), MultinomialNB())
    (one,) = explain(model.fit(DOCUMENTS, LABELS), ["NOT, Good; unseen"])
    part = one.to_frame().set_index("feature").contribution
    expected = {
        word: part[word.lower()] + part["not good"] / 2 for word in ("NOT", "Good")
    }
    assert shaded(one) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_korean_characters_are_shaded_where_they_were_typed(form):
    bags = make_union(BagOfWords(), BagOfWords(analyzer="char", ngram_range=(2, 2)))
    model = make_pipeline(bags, MultinomialNB()).fit(["재미 있다", "지루 하다"], [1, 0])
    (one,) = explain(model, [unicodedata.normalize(form, "영화가 재미있어요")])
    assert "".join(shaded(one)) == unicodedata.normalize(form, "재미")


@pytest.mark.parametrize("ngrams", [(1, 1), (1, 3), (4, 5)])
@pytest.mark.parametrize(
    "options",
    [
        {"stop_words": ["a"]},
        {"tokenizer": str.split},
        {"analyzer": "char"},
        {"analyzer": "char_wb"},
    ],
)
def test_the_places_are_those_of_the_terms_counted(options, ngrams):
    rng = np.random.default_rng(0)
    alphabet = [
        *"aAb  \n,İßﬁｶﾞㅋ❤\ufe0f\xad\u200c\u0301",
        *unicodedata.normalize("NFD", "한"),
    ]
    for _ in range(20):
        document = "".join(rng.choice(alphabet, 40)) + " b b b b"
        bag = BagOfWords(ngram_range=ngrams, **options)
        counts = bag.fit_transform([document]).toarray()[0]
        found = list(occurrences(document, Rules(**bag.rules_)))
        assert Counter(term for term, _ in found) == dict(
            zip(bag.vocabulary_, counts, strict=True)
        )
        assert all(all(places) for _, places in found) or "analyzer" in options


def test_users_text_stays_text():
    words = ["<b>bold</b>", 'a&b"', "<i>"]
    model = make_pipeline(BagOfWords(tokenizer=str.split), MultinomialNB())
    document = " ".join(words) + " <u>"
    page = fromstring(explain(model.fit(words, words), [document])._repr_html_())
    assert "".join(page.find("p[@dir]").itertext()) == document
    assert {cell.text for cell in page.iterfind(".//td/bdi")} == {*words, "(constant)"}
    assert "<" in page.find("p/b").text
    X = pd.DataFrame({"<i>\n": [0, 1]})
    explanations = explain(SVM().fit(X, [0, 1]), X)
    assert (
        fromstring(explanations[0]._repr_html_()).find(".//td/bdi").text == r"'<i>\n'"
    )
    assert len(repr(explanations[0]).splitlines()) == 4


def test_long_tables_and_lists_are_cut_but_still_add_up():
    X = np.random.default_rng(0).normal(size=(30, 25))
    explanations = explain(SoftmaxRegression().fit(X, X[:, 0] > 0), X)
    lines = repr(explanations[0]).splitlines()
    assert lines[-2].endswith("(15 more)")
    total = sum(float(line.split()[0]) for line in lines[2:])
    assert total == pytest.approx(explanations[0].difference, abs=0.01)
    assert "and 20 more" in repr(explanations)


@pytest.mark.parametrize("K", [2, 10])
@pytest.mark.parametrize(
    "model",
    [
        SoftmaxRegression(),
        mlclf.Perceptron(),
        mlclf.LinearDiscriminant(shrinkage=0.5),
        MultinomialNB(),
        BernoulliNB(),
        OneVsRest(mlclf.LogisticRegression()),
    ],
    ids=repr,
)
def test_memory_follows_the_entries_of_a_wide_table(model, K):
    rng = np.random.default_rng(0)
    entries = np.arange(120) // 3, rng.choice(2**22, 120, replace=False)
    X = sparse.csr_array((rng.uniform(1, 2, 120), entries), shape=(40, 2**22))
    model = clone(model).fit(X[:33], np.arange(33) % K)
    new = X[:7] + X[33:]  # each row has columns that the fit never saw
    z = model.decision_function(new)
    tracemalloc.start()
    explanations = explain(model, new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    lead = abs(z) if K == 2 else np.diff(np.sort(z))[:, -1]
    assert [one.difference for one in explanations] == pytest.approx(lead, abs=1e-6)
    assert peak < 1e6


def test_sparse_input_stays_sparse():
    X = sparse.eye_array(400, 100_000, format="csr")
    model = BernoulliNB().fit(X, np.arange(400) % 2)
    model.predict(X)
    tracemalloc.start()
    explanations = explain(model, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(explanations[0].to_frame()) == 3
    assert peak < 20e6


@pytest.mark.parametrize(
    "model",
    [
        SVM(kernel="rbf"),
        mlclf.GaussianNB(),
        mlclf.QuadraticDiscriminant(),
        mlclf.CategoricalNB(),
        OneVsRest(SVM(kernel="poly")),
    ],
)
def test_other_models_are_refused(model):
    X, y = [[0], [1], [3], [5]], [0, 0, 1, 1]
    with pytest.raises(NotFittedError):
        explain(model, X)
    with pytest.raises(ValueError, match="linear scores"):
        explain(model.fit(X, y), X)


def test_bad_input_gets_the_models_own_error():
    model = make_pipeline(BagOfWords(), MultinomialNB()).fit(DOCUMENTS, LABELS)
    with pytest.raises(ValueError, match="single string"):
        explain(model, "good")
    with pytest.raises(ValueError, match="features"):
        explain(model[-1], [[1, 2]])


@pytest.mark.parametrize("model", REDUCTIONS, ids=repr)
def test_a_reduction_names_a_frames_columns_without_a_warning(model):
    X = pd.DataFrame(np.eye(3).repeat(2, axis=0), columns=["a", "b", "c"])
    model = clone(model).fit(X, LABELS)
    assert_sums_to_the_difference(model, X)
    assert {"a", "b", "c"} <= set(explain(model, X)[0].to_frame().feature)

import pickle
import subprocess
import sys
import unicodedata
from collections import Counter
from itertools import groupby
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import (
    ENGLISH_STOP_WORDS,
    CountVectorizer,
    TfidfTransformer,
)
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from mlclf import BagOfWords, MultinomialNB, datasets
from mlclf.text import words as spelt
from mlclf.text.terms import Rules
from mlclf.text.upgrade import upgrade_state
from mlclf.text.words import words

DOCUMENTS = ["Good, good fun.", "A good film", "", "Dull film", "dull, dull", "bad"]
LABELS = [1, 1, 1, 0, 0, 0]


def vocabulary(*documents, **options):
    return BagOfWords(**options).fit(documents).get_feature_names_out().tolist()


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("물 과 불 그리고 돈", ["과", "그리고", "돈", "물", "불"]),
        ("vitamin C or D", ["c", "d", "or", "vitamin"]),
        ("किताब पानी", ["किताब", "पानी"]),
        ("학교 " + unicodedata.normalize("NFD", "학교"), ["학교"]),
        ("CAFE\u0301 caf\u00e9", ["caf\u00e9"]),
        ("snake_case don't R2-D2", ["case", "d2", "don", "r2", "snake", "t"]),
        ("a\0b\ud800c😀𠮷\U0010ffff", ["a", "b", "c", "𠮷"]),
        ("❤\ufe0flove it", ["it", "love"]),
        ("㊗\ufe0fwin 🈵full", ["full", "win"]),
        ("\u0301a ☺\ufe0eb 1\ufe0f\u20e3c \u093fd don\u00b4t", [*"1abcd", "don", "t"]),
        ("👩\u200d💻code \u2139\ufe0finfo\u200d", ["code", "info"]),
        ("کتاب\u200cها \u200cو\u200c", ["و", "کتاب\u200cها"]),
        ("ශ්\u200dරී", ["ශ්\u200dරී"]),
        ("ภาษา\u200bไทย a\u3164b", ["a", "b", "ภาษา", "ไทย"]),
        ("ㅋㅠ ㅋㅋㅠㅠ 가ㄱ", ["ㅋㅋㅠㅠ", "ㅋㅠ", "가ㄱ"]),
        ("Acme™ 1½", ["1½", "acme"]),
    ],
)
def test_what_a_word_is(text, terms):
    assert vocabulary(text) == terms


@pytest.mark.parametrize("analyzer", ["word", "char", "char_wb"])
@pytest.mark.parametrize(
    ("plain", "others"),
    [
        ("iyi", ["İyi", "İYİ", "I\u0307yi"]),
        ("カメラ", ["ｶﾒﾗ"]),
        ("ガス", ["ｶﾞｽ"]),
        ("ㅋㅠ", ["\uffbb\uffd7"]),
        (
            "office",
            [
                "oﬃce",
                "ＯＦＦＩＣＥ",
                "𝐎𝐟𝐟𝐢𝐜𝐞",
                "of\xadfice",
                "\ufeffof\u2060fice\u200e",
            ],
        ),
        ("strasse", ["Straße", "STRAẞE", "STRASSE"]),
        ("οδοσ", ["ΟΔΟΣ", "οδος"]),
        ("葛城", ["葛\U000e0100城"]),
        ("سلام", ["\ufeb3\ufefc\ufee1"]),
    ],
)
def test_what_reads_the_same_is_one_term(analyzer, plain, others):
    assert vocabulary(*others) == [plain]
    options = {"analyzer": analyzer, "ngram_range": (1, 3)}
    assert vocabulary(*others, **options) == vocabulary(plain, **options)


@pytest.mark.parametrize("lowercase", [True, False])
def test_long_texts_are_cut_as_short_ones_and_a_word_is_its_own_spelling(lowercase):
    rng = np.random.default_rng(0)
    pool = [*range(0x3400), *range(0xD7F0, 0xD810), *range(0xFB00, 0x10000)]
    codes = rng.choice(pool + [32, 10, 0x200C, 0x301] * 400, (3000, 20))
    documents = ["".join(map(chr, row)) for row in codes]
    together = list(words(documents, lowercase))
    assert together == [next(words([text], lowercase)) for text in documents]
    assert list(words(list(map(" ".join, together)), lowercase)) == together


def plain_counts(document, analyzer, tokenizer, shortest, longest):
    text = unicodedata.normalize("NFC", document.lower())
    if tokenizer:
        units = tokenizer(text)
    elif analyzer == "char":
        units = " ".join(text.split())
    else:
        runs = groupby(text, lambda c: unicodedata.category(c)[0] in "LMN")
        units = ["".join(run).lstrip("\u0301") for is_word, run in runs if is_word]
        units = list(filter(None, units))
    return Counter(
        ("" if analyzer == "char" else " ").join(units[i : i + n])
        for n in range(shortest, longest + 1)
        for i in range(len(units) - n + 1)
    )


texts = st.lists(
    st.text("aAb \n,\u0301한") | st.text(st.characters(max_codepoint=0x7F)),
    min_size=1,
    max_size=6,
)


@pytest.mark.parametrize(
    ("analyzer", "tokenizer"),
    [("word", None), ("char", None), ("word", lambda text: text.split(","))],
)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    train=texts,
    test=texts,
    ngrams=st.sampled_from([(1, 1), (1, 2), (2, 2), (2, 4), (3, 50)]),
    batch=st.sampled_from([1, 10, 1000]),
)
def test_counts_match_plain_python(analyzer, tokenizer, train, test, ngrams, batch):
    train = [*train, "a,b,a,b"]
    counts = {t: plain_counts(t, analyzer, tokenizer, *ngrams) for t in train + test}
    terms = sorted({term for text in train for term in counts[text]})
    bag = BagOfWords(analyzer=analyzer, tokenizer=tokenizer, ngram_range=ngrams)
    with patch("mlclf.text.bag.BATCH", batch):
        results = (bag.fit_transform(train), train), (bag.transform(test), test)
    assert bag.vocabulary_ == {term: m for m, term in enumerate(terms)}
    for N, documents in results:
        assert N.has_canonical_format
        assert N.data.all()
        assert_array_equal(
            N.toarray(), [[counts[t][w] for w in terms] for t in documents]
        )


@pytest.mark.large
def test_film_sentences_match_scikit_learn():
    sentences = datasets.load_film_sentences().texts
    options = {"tokenizer": str.split, "ngram_range": (1, 2), "min_df": 2}
    ours, theirs = BagOfWords(**options), CountVectorizer(token_pattern=None, **options)
    assert (ours.fit_transform(sentences) != theirs.fit_transform(sentences)).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_


@pytest.mark.parametrize(
    "options",
    [
        {"stop_words": ["the", "a", "of"], "ngram_range": (1, 3)},
        {"stop_words": sorted(ENGLISH_STOP_WORDS)},
        {"max_df": 0.05, "min_df": 2},
        {"max_df": 3, "binary": True},
        {"analyzer": "char_wb", "ngram_range": (1, 4)},
        {"analyzer": "char_wb", "ngram_range": (5, 7)},
        {"analyzer": "char_wb", "ngram_range": (50, 50)},
    ],
)
def test_options_match_scikit_learn(options):
    texts = [text for text in datasets.load_film_sentences().texts if text.isascii()]
    pattern = None if "analyzer" in options else r"[^\W_]+"
    ours = BagOfWords(**options)
    theirs = CountVectorizer(
        **options, **({"token_pattern": pattern} if pattern else {})
    )
    assert (
        ours.fit_transform(texts[:200]) != theirs.fit_transform(texts[:200])
    ).nnz == 0
    assert ours.vocabulary_ == theirs.vocabulary_
    assert (ours.transform(texts[-50:]) != theirs.transform(texts[-50:])).nnz == 0


def test_max_features_keeps_the_commonest_that_the_other_limits_allow():
    documents = ["z z z z y b", "y x b", "y x a"]
    for options in (
        {},
        {"binary": True, "max_features": 3},
        {"max_df": 2, "max_features": 3},
    ):
        options = {"max_features": 2} | options
        theirs = CountVectorizer(token_pattern=r"\w", **options).fit(documents)
        assert BagOfWords(**options).fit(documents).vocabulary_ == theirs.vocabulary_
    assert vocabulary(*documents, max_features=3) == ["b", "y", "z"]  # b ties with x


def test_stop_words_follow_the_word_rules():
    stop = ["Don't", "ＴＨＥ", unicodedata.normalize("NFD", "그리고")]
    assert vocabulary("the cat don't 그리고 개", stop_words=stop) == ["cat", "개"]
    assert vocabulary("don't don", stop_words=stop, tokenizer=str.split) == ["don"]
    with pytest.warns(UserWarning, match="no effect"):
        vocabulary("the", stop_words=stop, analyzer="char")


def test_a_fitted_bag_keeps_its_fitted_settings():
    stop = ["fun"]
    bag = BagOfWords(stop_words=stop, ngram_range=(1, 2))
    expected = bag.fit_transform(DOCUMENTS).toarray()
    stop.append("good")
    bag.set_params(analyzer="char", binary=True, lowercase=False, ngram_range=(3, 3))
    assert_array_equal(bag.transform(DOCUMENTS).toarray(), expected)


def test_a_stored_vocabulary_is_respelt_and_keeps_its_columns():
    terms = ["i\u0307yi", "love", "straße", "\ufe0f", "\ufe0flove", "カメラ", "ｶﾒﾗ"]
    old = {"analyzer": "word", "ngram_range": (1, 1), "tokenizer": None, "min_df": 1}
    old |= {"lowercase": True, "binary": False, "_lexicon": None}
    old["vocabulary_"] = {term: m for m, term in enumerate(terms)}
    bag = BagOfWords()
    vars(bag).update(upgrade_state(old))
    N = bag.transform(["İyi iyi ❤\ufe0flove Straße ｶﾒﾗ カメラ"])
    assert N.toarray().tolist() == [[2, 1, 1, 0, 0, 2, 0]]
    assert bag.get_feature_names_out().tolist() == [
        "iyi",
        "love",
        "strasse",
        *terms[3:],
    ]


def test_counting_needs_no_compiler():
    script = "import mlclf, sys; mlclf.BagOfWords().fit([chr(233)]).transform(['a'])"
    script += "; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_run_is_spelt_out_once_however_often_it_occurs():
    asked = []
    rules = Rules("char", (3, 3), tokenizer=None, lowercase=True, binary=False)
    counts, *_ = rules.count(["ab" * 500], lambda t: asked.extend(t) or range(len(t)))
    assert (asked, counts.tolist()) == (["aba", "bab"], [499, 499])


@pytest.mark.parametrize(
    ("document", "step", "calls"),
    [
        ("Good fun", "_undot", 0),
        ("Très bon", "code_points", 0),
        ("Très " * 10**4, "code_points", 1),
    ],
    ids=["ASCII", "short", "long"],
)
def test_each_text_is_translated_its_own_way(document, step, calls):
    with patch.object(spelt, step, wraps=getattr(spelt, step)) as spy:
        (found,) = words([document], lowercase=True)
    assert (found, spy.call_count) == (document.lower().split(), calls)


def test_min_df_counts_documents():
    assert vocabulary(*DOCUMENTS, min_df=2) == ["dull", "film", "good"]
    assert vocabulary("a a a b", "b", min_df=1.0) == ["b"]
    assert vocabulary(*["a b"] * 7, *["b"] * 93, min_df=0.07) == ["a", "b"]


def test_binary_and_case():
    bag = BagOfWords(binary=True, lowercase=False)
    assert_array_equal(bag.fit_transform(["a a A", "a"]).toarray(), [[1, 1], [0, 1]])
    assert_array_equal(bag.transform(["A A"]).toarray(), [[1, 0]])


def test_an_ngram_range_beyond_the_documents_costs_nothing():
    assert vocabulary("a b", ngram_range=(1, 10**30)) == ["a", "a b", "b"]


def test_too_many_terms_are_refused():
    with pytest.raises(ValueError, match="Lower ngram_range"):
        vocabulary("ab" * 50_000, analyzer="char", ngram_range=(1, 10**6))


@pytest.mark.parametrize("form", [tuple, iter, np.array, pd.Series, pl.Series])
def test_any_sequence_of_strings(form):
    bag, expected = BagOfWords(), BagOfWords().fit_transform(DOCUMENTS).toarray()
    N = bag.fit_transform(form(DOCUMENTS))
    assert isinstance(N, sparse.csr_array)
    assert_array_equal(N.toarray(), expected)
    copy = pickle.loads(pickle.dumps(bag))
    assert_array_equal(copy.transform(form(DOCUMENTS)).toarray(), expected)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one string", "single string"),
        (["a", None], "Document 1 is None"),
        (pd.Series(["a", None]), "Document 1 is .*missing"),
        (pl.Series(["a", None]), "Document 1 is None"),
        ([b"a"], "Decode it"),
        ([["a", "b"]], "not a string"),
        (pd.DataFrame({"text": ["a"]}), "one column of documents"),
        (pl.DataFrame({"text": ["a"]}), "one column of documents"),
        ({"text": "a"}, "of type dict"),
        (None, "of type NoneType"),
        ([], "no documents"),
    ],
)
def test_bad_documents(documents, message):
    for method in BagOfWords().fit, BagOfWords().fit(DOCUMENTS).transform:
        with pytest.raises(ValueError, match=message):
            method(documents)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ngram_range": (9, 9)}, "vocabulary is empty"),
        ({"min_df": 3}, "more than 2 of the 6 documents"),
        ({"min_df": 2.0}, "min_df"),
        ({"min_df": -1}, "min_df"),
        ({"min_df": 2, "max_df": 1}, "Raise max_df"),
        ({"max_df": 1.5}, "max_df"),
        ({"max_features": 0}, "max_features"),
        ({"stop_words": "the"}, "list of strings"),
        ({"stop_words": iter(["the"])}, "list of strings"),
        ({"ngram_range": 2}, "must be a pair"),
        ({"ngram_range": (0, 1)}, "at least 1"),
        ({"ngram_range": (2, 1)}, "at least 2"),
        ({"analyzer": "words"}, "one of 'word', 'char'"),
        ({"binary": "no"}, "True or False"),
        ({"tokenizer": "split"}, "must be a function"),
        ({"tokenizer": str.strip}, "list of strings"),
        ({"tokenizer": lambda text: [len(text)]}, "list of strings"),
        ({"tokenizer": str.split, "analyzer": "char"}, "needs analyzer='word'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        BagOfWords(**options).fit(DOCUMENTS)


def test_no_words_and_no_fit():
    with pytest.raises(ValueError, match="vocabulary is empty"):
        BagOfWords().fit(["", "?!"])
    with pytest.raises(NotFittedError):
        BagOfWords().transform(DOCUMENTS)


def test_among_scikit_learns_tools():
    pipeline = make_pipeline(BagOfWords(), MultinomialNB())
    search = GridSearchCV(pipeline, {"bagofwords__binary": [False, True]}, cv=2)
    assert search.fit(DOCUMENTS, LABELS).predict(["good", "dull"]).tolist() == [1, 0]
    svc = make_pipeline(BagOfWords(), TfidfTransformer(), SVC()).fit(DOCUMENTS, LABELS)
    assert svc.predict(["good", "dull"]).tolist() == [1, 0]

    frame = pd.DataFrame({"text": DOCUMENTS, "year": range(6)})
    columns = ColumnTransformer(
        [("words", BagOfWords(), "text")], remainder="passthrough"
    )
    assert columns.fit_transform(frame).shape == (6, 7)
    assert columns.get_feature_names_out()[0] == "words__a"


def test_documents_cut_into_words_are_told_the_cure():
    with pytest.raises(ValueError, match=r"Document 0 .* join them with spaces"):
        BagOfWords().fit([["a", "doc"], ["b"]])


@pytest.mark.parametrize("ngram_range", [(1, 1), (1, 3), (4, 5)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stop_words": ["a"]},
        {"binary": True},
        {"tokenizer": str.split},
        {"analyzer": "char"},
        {"analyzer": "char_wb"},
    ],
)
def test_a_document_is_counted_alone_as_it_is_among_many(options, ngram_range):
    rng = np.random.default_rng(0)
    letters = list("aabÉß,ｶ\u200d   \n")
    documents = ["".join(rng.choice(letters, n)) for n in range(80)]
    bag = BagOfWords(ngram_range=ngram_range, **options).fit(documents[::2])
    together = bag.transform(documents)
    with patch("numpy.unique", side_effect=AssertionError("arrays were set up")):
        alone = [bag.transform([document]) for document in documents]
    assert_array_equal(sparse.vstack(alone).toarray(), together.toarray())
    assert all(row.has_canonical_format for row in alone)


@pytest.mark.parametrize("copies", [1, 1000])
def test_an_edited_vocabulary_cannot_count_outside_the_table(copies):
    bag = BagOfWords().fit(["a b c"])
    del bag.vocabulary_["a"]
    with pytest.raises(ValueError, match="number the rest again"):
        bag.transform(["b c"] * copies)
    bag.vocabulary_ = {"c": 0, "b": 1}
    assert bag.transform(["a b c c"] * copies).toarray().tolist() == [[2, 1]] * copies

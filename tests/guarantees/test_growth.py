"""At ten times the classes or the columns, memory grows no faster than the job."""

import pickle

import numpy as np
import pytest
from scipy import sparse

from mlclf import LogisticRegression, OneVsOne, multiclass
from tests.guarantees.catalogue import each
from tests.memory import peak

pytestmark = pytest.mark.large
MB = 2**20


def make(entry):
    changes = {"shrinkage": 0.5} if entry.has("full") else {}
    return entry.make(**changes, **({"max_iter": 3} if entry.has("online") else {}))


def costs(entry, X, y):
    """The peak bytes of fitting and of predicting, and the bytes of a pickle."""
    make(entry).fit(X, y).predict(X)  # compile outside the measurement
    model = make(entry)
    fit, predict = peak(lambda: model.fit(X, y)), peak(lambda: model.predict(X))
    return np.array([fit, predict, len(pickle.dumps(model))])


@each()
def test_empty_columns_cost_next_to_nothing(entry):
    rng = np.random.default_rng(0)
    y = np.arange(200) % (2 if entry.has("binary") else 5)
    columns = np.column_stack([y, rng.integers(5, 60, (200, 3))]).ravel()

    counts = rng.integers(1, 4, 800).astype(float)  # ones alone would be collinear

    def hashed(d):
        places = np.arange(200).repeat(4), columns * (d // 60)
        return sparse.csr_array((counts, places), shape=(200, d))

    narrow = costs(entry, hashed(2**17), y)
    wide = costs(entry, hashed(10 * 2**17), y)
    assert (wide < 1.5 * narrow + MB).all()  # one value a column would be 160 MB
    assert wide[2] < MB


@each(but="binary")
def test_classes_cost_in_proportion_to_the_models(entry):
    rng = np.random.default_rng(0)

    def drawn(K):
        y = np.arange(600) % K
        return rng.poisson(rng.uniform(1, 30, (K, 5))[y]).astype(float), y

    few, many = costs(entry, *drawn(2)), costs(entry, *drawn(20))
    by_pairs = hasattr(entry.make(), "pair_scores")
    assert (many < (190 if by_pairs else 10) * few + [MB, MB, 0]).all()


def test_one_vs_one_never_holds_a_score_for_every_row_and_pair(monkeypatch):
    rng = np.random.default_rng(0)
    y = np.arange(100) % 20
    model = OneVsOne(LogisticRegression()).fit(rng.normal(size=(100, 2)), y)
    X = rng.normal(size=(10_001, 2))  # 15 MB of scores
    expected = multiclass.combine_pair_scores(model.pair_scores(X), 20)
    monkeypatch.setattr(multiclass, "SCORES_AT_ONCE", 2**16)
    assert peak(lambda: model.predict(X)) < 5 * MB
    np.testing.assert_allclose(model.decision_function(X), expected)

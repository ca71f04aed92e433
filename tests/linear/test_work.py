"""Each trick in `fast` saves counted work. Budgets are about a quarter above need."""

from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from mlclf import LogisticRegression, SoftmaxRegression, datasets
from mlclf.linear import newton, objective
from mlclf.linear.fast import active_set, coordinates, direction, head_start
from mlclf.linear.fast.design import make_design
from tests.linear.reference import blobs, model_for


@pytest.fixture
def work(monkeypatch):
    """Fit, and return a count of what the fit did."""
    counts = Counter()

    def count(owner, name, key):
        real = getattr(owner, name)

        def counted(*arguments):
            counts[key(*arguments) if callable(key) else key] += 1
            return real(*arguments)

        monkeypatch.setattr(owner, name, counted)

    product = objective.Hessian.product

    def counted_product(H, dtype=np.float64):
        multiply, key = product(H, dtype), np.dtype(dtype).name
        return lambda v: counts.update(["products", key]) or multiply(v)

    monkeypatch.setattr(objective.Hessian, "product", counted_product)
    count(objective.Hessian, "in_pivot_form", "hessians")
    count(objective, "softmax_gradient", "gradients")
    count(objective, "softmax_objective", "values")
    count(newton, "lower_bound", "proofs")
    count(coordinates.AsColumns, "times", "column products")
    count(coordinates.AsMatrix, "solve", "solves")
    count(active_set, "quadratic_for", lambda point, ks, *_: ("weights", len(ks)))

    def fit(model, X, y):
        counts.clear()
        counts["steps"] = model.fit(X, y).n_iter_
        return counts.copy()

    return fit


def table(name):
    data = getattr(datasets, f"load_{name}")()
    return data.X, np.unique(data.y, return_inverse=True)[1]


def texts(name, stride):
    films = getattr(datasets, f"load_film_{name}")()
    return CountVectorizer().fit_transform(films.texts[::stride]), films.y[::stride]


@pytest.mark.parametrize("name", ["breast_cancer", "iris"])
def test_a_small_fit_is_the_chapter_s_gradient_and_hessian_once_a_step(name, work):
    X, y = table(name)
    used = work(model_for(y, 1), X, y)
    assert used["gradients"] == used["hessians"] == used["steps"] <= 7
    assert (used["products"], used["proofs"]) == (0, 1)


def test_doubling_the_step_saves_steps_where_the_loss_flattens(work, monkeypatch):
    X, y, _ = blobs(0, 100, 3, 2, spread=5)
    steps = work(LogisticRegression(1e6), X, y)["steps"]
    monkeypatch.setattr(newton, "FLATTENING", np.inf)
    assert steps < 0.7 * work(LogisticRegression(1e6), X, y)["steps"]


def test_damping_saves_steps_where_the_penalty_is_weak(work, monkeypatch):
    X, y = table("letter")
    used = work(SoftmaxRegression(1e6), X[::40], y[::40])
    monkeypatch.setattr("mlclf.linear.fast.steering.LEAST_ETA", 1.0)  # adds none
    assert used["steps"] < work(SoftmaxRegression(1e6), X[::40], y[::40])["steps"]


def test_class_blocks_tame_correlated_features(work):
    used = work(SoftmaxRegression(), *table("satellite"))
    assert used["float32"] == used["products"] <= 49
    assert used["hessians"] == 0


@pytest.mark.parametrize(("name", "budget"), [("reviews", 81), ("sentences", 36)])
def test_text_needs_few_products(name, budget, work):
    """This guards the centred diagonal, the block of common words and rough steps."""
    used = work(LogisticRegression(), *texts(name, 2))
    assert used["float32"] == used["products"] <= budget
    assert used["proofs"] <= 2


def test_the_last_solve_stops_early(work, monkeypatch):
    X, y = texts("sentences", 2)
    early = work(LogisticRegression(), X, y)["products"]
    monkeypatch.setattr(direction, "REACH", 0)
    assert early < work(LogisticRegression(), X, y)["products"]


def test_a_head_start_halves_the_steps_over_all_the_rows(work, monkeypatch):
    X, y, _ = blobs(0, 12_000, 4, 3)
    steps = work(SoftmaxRegression(), X, y)["steps"]
    monkeypatch.setattr(head_start, "FEWEST_ROWS", np.inf)
    assert steps <= work(SoftmaxRegression(), X, y)["steps"] / 2


def test_merging_rare_words_nearly_halves_the_unknowns():
    X = sparse.csr_array(texts("sentences", 4)[0], dtype=float)
    X1 = make_design(X, np.ones(X.shape[0]), True, merge=True).X1
    assert X1.shape[1] < 0.7 * X.shape[1]


@pytest.mark.parametrize(("d", "by_columns"), [(20, True), (200, False)])
def test_only_a_narrow_design_lies_column_by_column(d, by_columns):
    X1 = make_design(blobs(0, 300, d, 2)[0], np.ones(300), True).X1
    assert X1.flags.f_contiguous == by_columns


def test_a_lasso_on_raw_features_needs_few_solves(work):
    used = work(LogisticRegression(l1_ratio=1), *table("breast_cancer"))
    assert used["steps"] <= 10
    assert 0 < used["solves"] <= 8


@pytest.mark.large
def test_a_kept_factor_saves_products_where_the_lasso_is_weak(work, monkeypatch):
    model, data = LogisticRegression(100, l1_ratio=1), texts("sentences", 10)
    kept = work(model, *data)["column products"]
    monkeypatch.setattr(coordinates.AsColumns, "_price", lambda *_: np.inf)
    assert kept < 0.7 * work(model, *data)["column products"]


@pytest.mark.large
def test_a_lasso_on_text_works_on_few_weights(work):
    X, y = texts("reviews", 1)
    used = work(LogisticRegression(l1_ratio=1), X, y)
    assert max(key[1] for key in used if key[0] == "weights") < X.shape[1] / 20
    assert used["column products"] <= 260
    assert used["steps"] <= 11

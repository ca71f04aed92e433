"""Coefficient tables against statsmodels, and their refusal of other data."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from mlclf import (
    FirthRegression,
    LogisticRegression,
    SoftmaxRegression,
    coefficient_table,
    standard_errors,
)
from mlclf.linear.table import _ratio
from tests.linear.reference import blobs, model_for

COLUMNS = ["term", "class", "coef", "se", "z", "p", "low", "high", "odds_ratio"]


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("K", [2, 4])
def test_it_agrees_with_statsmodels(K, fit_intercept, container):
    X, y, rng = blobs(0, 150, 3, K, spread=0.5)
    X, s = X * [1, 50, 0.01] + [0, 200, 0], rng.integers(0, 3, len(y))
    X1 = sm.add_constant(X) if fit_intercept else X
    theirs = sm.MNLogit(y.repeat(s), X1.repeat(s, axis=0)).fit(disp=0)
    model = model_for(y, np.inf, fit_intercept=fit_intercept).fit(container(X), y, s)
    table = coefficient_table(model, container(X), y, s, level=0.9)
    ours = table.to_frame()
    assert list(ours) == COLUMNS
    assert list(ours["class"]) == list(np.arange(1, K).repeat(X1.shape[1]))
    expected = [theirs.params, theirs.bse, theirs.tvalues, theirs.pvalues]
    assert_allclose(ours[COLUMNS[2:6]].T, [v.T.ravel() for v in expected], rtol=1e-6)
    assert_allclose(ours[["low", "high"]], theirs.conf_int(0.1).reshape(-1, 2), 1e-6)
    assert_allclose(table["odds_ratio"], np.exp(theirs.params.T.ravel()), rtol=1e-6)
    assert f"log-likelihood {theirs.llf:.2f}" in str(table)


def test_the_pivot_of_the_fit_is_the_reference():
    X, y, _ = blobs(0, 150, 2, 3, spread=0.5)
    model = SoftmaxRegression(np.inf, pivot=1).fit(X, y).set_params(pivot=2, C=1)
    table = coefficient_table(model, X, y)
    theirs = sm.MNLogit(np.array([1, 0, 2])[y], sm.add_constant(X)).fit(disp=0)
    assert_allclose(table["se"], theirs.bse.T.ravel(), rtol=1e-6)
    assert "Log-odds of 2 against 1" in str(table)


def test_firth_s_errors_come_from_the_information_at_its_fit():
    X, y, s = [[0], [0], [1]], [0, 1, 1], [3, 1, 4]
    table = coefficient_table(FirthRegression().fit(X, y, s), X, y, s)
    variances = [1 / (4 * p * (1 - p)) for p in (1.5 / 5, 4.5 / 5)]
    assert_allclose(table["se"] ** 2, np.cumsum(variances))


def test_a_pipeline_names_the_terms_and_they_stay_text():
    X, y, rng = blobs(0, 90, 1, 2, spread=0.3)
    frame = pd.DataFrame({"<b>": X[:, 0], "job": rng.choice(["a", "<img src=x>"], 90)})
    y = np.array(["<i>", "<script>"])[y]
    encode = make_column_transformer(
        (OneHotEncoder(drop=["a"]), ["job"]),
        remainder="passthrough",
        verbose_feature_names_out=False,
    )
    table = coefficient_table(
        make_pipeline(encode, FirthRegression()).fit(frame, y), frame, y
    )
    assert list(table["term"]) == ["(intercept)", "job_<img src=x>", "<b>"]
    html = table._repr_html_()
    assert "job_&lt;img src=x&gt;" in html
    assert not any(tag in html for tag in ("<img", "<script", "<i>", "<bdi><b>"))


@pytest.mark.parametrize("model", [LogisticRegression(np.inf), FirthRegression()])
def test_other_data_than_the_fitted_are_refused(model):
    X, y, rng = blobs(0, 200, 2, 2, spread=0.5)
    s = rng.uniform(0.5, 1.5, 200)
    s *= 200 / s.sum()
    se = standard_errors(model.fit(X, y, s), X, s)
    assert_allclose(standard_errors(model, X[::-1], s[::-1])[0], se[0])
    for other in [(X * 1.001, s), (X, None), (X[1:], s[1:]), (X[:, ::-1], s), (-X, s)]:
        with pytest.raises(ValueError, match="not the data"):
            standard_errors(model, *other)
    for labels in [y[::-1], y + 1]:
        with pytest.raises(ValueError, match="not the data"):
            coefficient_table(model, X, labels, s)
    model.coef_ *= 2
    with pytest.raises(ValueError, match="have been changed"):
        standard_errors(model, X, s)


def test_what_has_no_table_says_what_has():
    X, y, _ = blobs(0, 50, 2, 2, spread=0.3)
    with pytest.raises(ValueError, match=r"penalised.*FirthRegression"):
        coefficient_table(LogisticRegression().fit(X, y).set_params(C=np.inf), X, y)
    model = LogisticRegression(np.inf).fit(X, y)
    for level in [0, 1, 95]:
        with pytest.raises(ValueError, match="level"):
            coefficient_table(model, X, y, level=level)
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(site=7)
    with pytest.raises(ValueError, match="Column 'site' is constant"):
        coefficient_table(model.fit(frame, y), frame, y)


@pytest.mark.parametrize(("ratio", "text"), [(0.5, "0.5"), (1, "1"), (2, "2")])
@pytest.mark.parametrize("error", [-1e-14, 0, 1e-14])
def test_rounding_error_does_not_change_how_a_ratio_is_written(ratio, text, error):
    assert _ratio(ratio + error) == text

"""The shared arithmetic, against NumPy's dense versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from mlclf.numerics.columns import shifted
from mlclf.numerics.gram import weighted_gram
from mlclf.numerics.solving import cholesky, cholesky_solve
from mlclf.numerics.used import take_columns, without_empty_columns


@pytest.mark.parametrize("roundings", [0, 32])
def test_collinear_columns_have_a_factor_in_any_units(roundings):
    X = np.random.default_rng(0).normal(size=(20, 3))[:, [0, 1, 2, 2]]
    X *= [1e-9, 1, 1e9, 1e9]
    H = X.T @ X
    U = cholesky(H, roundings=roundings)
    assert_allclose(U.T @ U, H, rtol=1e-10)
    assert_allclose(H @ cholesky_solve(U, H[1]), H[1], rtol=1e-8)


@pytest.mark.parametrize("density", [0.002, 0.2])
def test_sparse_tables_agree_with_dense(density):
    rng = np.random.default_rng(0)
    X = sparse.csr_array(rng.normal(size=(40, 90)) * (rng.random((40, 90)) < density))
    A, c, used = X.toarray(), rng.random(40), np.arange(0, 80, 2)
    for table in X, A:
        assert_allclose(weighted_gram(table, c), (A.T * c) @ A, atol=1e-13)
    assert_array_equal(take_columns(X, used).toarray(), A[:, used])
    assert_array_equal(shifted(X, A[0]).toarray(), A - A[0])
    narrow, used = without_empty_columns(X)
    assert_array_equal(used, np.flatnonzero(A.any(axis=0)))
    assert_array_equal(narrow.toarray(), A[:, used])

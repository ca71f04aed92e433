"""Covariance matrices: estimating them, and measuring distances with them.

Chapter: book/gaussian-classes.ipynb. They are estimated and factorised for features
divided by their standard deviations, so that neither rounding nor the test for a
singular matrix depends on units.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from mlclf.arrays import Floats, Matrix
from mlclf.numerics.blocks import sum_blocks
from mlclf.numerics.columns import shifted
from mlclf.numerics.gram import weighted_gram

# A feature is a combination of the others if they leave less than this share of its
# variance unexplained. Rounding leaves an exact combination about 1e-15.
SINGULAR = 1e-11
BLOCK, FEWEST_ROWS = 2**16, 2048  # the entries and rows that are copied at once
PANEL = 96  # rows of a triangular matrix that are multiplied at once


class SingularError(ArithmeticError):
    """A covariance has no inverse, because of the feature at `position`."""

    def __init__(self, position: int, constant: bool) -> None:
        self.position, self.constant = position, constant


def deviations(X: Any, mu: Floats, sigma: Floats) -> tuple[Any, Floats]:
    """For a sparse X, return a sparse U and a vector r with ``U - r == X - mu``.

    Subtracting the means would fill the matrix, so they are left in r for later. That
    cancels digits only where a mean is large beside sigma. Such a column is mostly
    non-zero already, and has its mean subtracted now.
    """
    far = np.abs(mu) > sigma
    return shifted(X, mu * far), mu * ~far


def correlation(X: Matrix, rows: Any, s: Floats, mu: Floats, sigma: Floats) -> Floats:
    """The correlations of ``X[rows]``, which has weights s and moments mu and sigma."""
    d, unit = len(mu), np.where(sigma > 0, sigma, 1.0)
    weighted = s.min() < s.max()
    s = s / s.max()

    def scatter(part: slice) -> Floats:
        U, c = X[rows[part]], s[part]
        if sparse.issparse(U):
            U, r = deviations(U, mu, sigma)
            U.data /= unit[U.indices]
            return weighted_gram(U, c) - np.outer(c.sum() * (r / unit), r / unit)
        U -= mu
        U /= unit
        return weighted_gram(U, c) if weighted else U.T @ U

    # So many rows store as many entries as their scatter matrix has, and so repay it.
    width = max(X.size // X.shape[0], 1)
    enough = max(1 + d * d // width, FEWEST_ROWS)
    total = sum_blocks(scatter, (len(rows), width), BLOCK, enough)
    total /= s.sum()
    return total


class Whitening:
    """The linear map that turns a normal's covariance into the identity.

    The covariance is ``scaled * outer(unit, unit)``. With L the Cholesky factor of its
    correlation matrix, the map is x ↦ L⁻¹ (x / sigma), and the squared length of the
    result is xᵀ Σ⁻¹ x.
    """

    def __init__(self, scaled: Floats, unit: Floats) -> None:
        spread = np.sqrt(scaled.diagonal())
        if not spread.all():
            raise SingularError(int(spread.argmin()), constant=True)
        self.sigma = spread * unit
        inverse = _inverse_factor(scaled / spread / spread[:, None])
        self.matrix = inverse / self.sigma
        # The density at the mean: -log of det(2π Σ)^½, and Σ's factor is triangular.
        self.log_peak = np.log(self.matrix.diagonal()).sum()
        self.log_peak -= len(unit) * np.log(2 * np.pi) / 2

    def __call__(self, X: Matrix, mu: Floats) -> Floats:
        """Whiten each row of ``X - mu``."""
        if sparse.issparse(X):
            U, r = deviations(X, mu, self.sigma)
            return U @ self.matrix.T - self.matrix @ r
        columns, white = (X - mu).T, np.empty(X.shape[::-1])
        # Each panel stops at the diagonal, which saves up to half of the work.
        for start in range(0, len(white), PANEL):
            end = start + PANEL
            np.matmul(self.matrix[start:end, :end], columns[:end], out=white[start:end])
        return white.T


def _inverse_factor(correlations: Floats) -> Floats:
    """Return L⁻¹, where L Lᵀ is the matrix and L is lower triangular."""
    if correlations.size == 0:
        return correlations
    L, failed_at = lapack.dpotrf(correlations.T, lower=1, overwrite_a=1)
    if failed_at:
        raise SingularError(failed_at - 1, constant=False)
    inverse, _ = lapack.dtrtri(L, lower=1, overwrite_c=1)
    # The diagonal of the matrix's inverse is 1 / (share of variance unexplained).
    inflation = np.einsum("jm,jm->m", inverse, inverse)
    redundant = np.flatnonzero(~(inflation < 1 / SINGULAR))
    if len(redundant):
        raise SingularError(int(redundant[-1]), constant=False)
    return inverse

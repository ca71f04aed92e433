"""Kernels and Gram matrices (``book/kernels.ipynb``). Each kernel is one class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from mlclf.arrays import EPS, Floats, Integers, Matrix, unmasked
from mlclf.checks.parameters import check_choice, check_number
from mlclf.checks.tables import as_table
from mlclf.numerics.columns import (
    dense,
    exact_centre,
    most_entries,
    shifted,
    squared_lengths,
    summarise,
    variances,
)
from mlclf.numerics.wide import EXP_ERROR, Wide, wide_lengths, wide_product
from mlclf.svm.fast.gram import FEWEST_ROWS, Against, Distances, Products

KERNELS: dict[str, type["Kernel"]] = {}  # every subclass that has a name


@dataclass
class Kernel:
    """A kernel kappa(x, z). A new one needs only a `name` and `values`."""

    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    name: ClassVar[str] = ""
    skips_empty_columns: ClassVar[bool] = False  # it sees only x.z, |x| and |z|

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            KERNELS[cls.name] = cls

    def values(self, X: Any, Z: Any) -> Floats:
        """The kernel between each row of X and each row of Z."""
        return self.against(Z)(X)

    def valid(self) -> bool | None:
        """Whether it is positive semi-definite. If None, a fit tests its matrix."""
        return None

    def spread(self, X: Matrix, s: Floats) -> Floats | None:
        """Each column's part of 1 / gamma, for gamma="scale"; None if it has none."""
        return None

    def diagonal(self, X: Any) -> Floats:
        """The kernel between each row and itself."""
        step = FEWEST_ROWS[1]
        blocks = (X[i : i + step] for i in range(0, X.shape[0], step))
        return np.concatenate([self.values(B, B).diagonal() for B in blocks])

    def against(self, Z: Any) -> Against:
        """`values` with Z fixed. Override it if something of Z can be prepared."""
        return Against(self.values, Z)

    def wide_values(self, X: Any, Z: Any) -> tuple[Wide, Floats | float]:
        """`values` to twice the digits, and a bound like `Against.error`.

        Unless this is overridden, the kernel is what `values` returns, by definition.
        """
        return Wide(self.values(X, Z)), 0.0

    def examples(self, X: Any, rows: Integers) -> Any:
        """Some training examples, as the second argument of `values`."""
        return X[rows]

    def take(self, X: Any, rows: Integers) -> Any:
        """The training data of some examples, ascending."""
        return X if len(rows) == X.shape[0] else X[rows]


class _OfDotProduct(Kernel):
    """A function of x.z alone."""

    skips_empty_columns = True

    def finish(self, G: Floats) -> Floats:
        """Turn a matrix of dot products into kernel values, in place."""
        return G

    def spread(self, X: Matrix, s: Floats) -> Floats | None:
        return summarise(X, s).mean_square

    def diagonal(self, X: Matrix) -> Floats:
        return self.finish(squared_lengths(X)[None])[0]

    def against(self, Z: Matrix) -> Against:
        return Products(self.finish, Z, self.degree)


class Linear(_OfDotProduct):
    """x.z. Its weights can be written down, so its fits make few kernel values."""

    name = "linear"

    def valid(self) -> bool:
        return True

    def spread(self, X: Matrix, s: Floats) -> None:
        return None


class Polynomial(_OfDotProduct):
    """(gamma x.z + coef0) ** degree."""

    name = "poly"

    def finish(self, G: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            G *= self.gamma if self.degree else 0.0
            G += self.coef0 if self.degree else 1.0
            base = G.copy()
            for bit in f"{self.degree:b}"[1:]:  # squaring is far quicker than np.power
                G *= G
                if bit == "1":
                    G *= base
        if not np.isfinite(G).all():
            raise ValueError(
                "The polynomial kernel overflows on these rows. Lower gamma or degree, "
                "or scale the features."
            )
        return G

    def valid(self) -> bool:
        return self.gamma >= 0 and self.coef0 >= 0

    def wide_values(self, X: Matrix, Z: Matrix) -> tuple[Wide, float]:
        base = wide_product(X, Z.T) * float(self.gamma) + float(self.coef0)
        return base**self.degree, self.degree * ((most_entries(X) + 4) * EPS) ** 2


class RBF(Kernel):
    """exp(-gamma |x - z|**2)."""

    name = "rbf"
    skips_empty_columns = True

    def valid(self) -> bool:
        return self.gamma >= 0

    def spread(self, X: Matrix, s: Floats) -> Floats:
        return variances(X, s)

    def diagonal(self, X: Matrix) -> Floats:
        return np.ones(X.shape[0])

    def against(self, Z: Matrix) -> Against:
        return Distances(self.gamma, Z)

    def wide_values(self, X: Matrix, Z: Matrix) -> tuple[Wide, Floats]:
        origin = exact_centre(X, Z)
        X, Z = shifted(X, origin), shifted(Z, origin)
        own, terms = wide_lengths(X), max(most_entries(X), most_entries(Z))
        squares = wide_product(X, Z.T) * -2.0 + own + wide_lengths(Z)[None, :, 0]
        error = ((terms + 4) * EPS) ** 2 * (8 * self.gamma * own.high[:, 0] + 3)
        return (squares * -float(self.gamma)).exp(), error + EXP_ERROR


class Sigmoid(_OfDotProduct):
    """tanh(gamma x.z + coef0), which is not a valid kernel."""

    name = "sigmoid"

    def finish(self, G: Floats) -> Floats:
        return np.tanh(self.gamma * G + self.coef0, out=G)

    def valid(self) -> bool:
        return False


@dataclass
class Precomputed(Kernel):
    """Each row holds its kernel values, so a training example is known by position."""

    known_valid: bool | None = None  # True, from the matrix's maker, spares the test

    name = "precomputed"

    def values(self, X: Matrix, Z: Integers) -> Floats:
        return dense(X[:, Z])

    def valid(self) -> bool | None:
        return self.known_valid

    def examples(self, X: Matrix, rows: Integers) -> Integers:
        return rows

    def take(self, X: Matrix, rows: Integers) -> Matrix:
        return X if len(rows) == X.shape[0] else X[np.ix_(rows, rows)]


@dataclass
class Function(Kernel):
    """The user's own function of two collections of examples."""

    function: Any = None

    def values(self, X: Any, Z: Any) -> Floats:
        G, shape = self.function(X, Z), (X.shape[0], Z.shape[0])
        G = unmasked("The kernel", G.toarray() if sparse.issparse(G) else G).copy()
        if G.shape != shape:
            raise ValueError(
                "A kernel function takes two tables and returns a value for each pair "
                f"of their rows: shape {shape} here, but it returned {G.shape}."
            )
        if not np.isfinite(G).all():
            raise ValueError("The kernel function returned NaN or infinity.")
        return G


def make_kernel(
    name: str | Callable[[Any, Any], Any] = "linear",
    gamma: float = 1.0,
    degree: int = 3,
    coef0: float = 0.0,
) -> Kernel:
    """The kernel of that name, or of that function, with its parameters checked."""
    check_number("gamma", gamma)
    check_number("degree", degree, at_least=0, whole=True)
    check_number("coef0", coef0)
    if callable(name):
        return Function(gamma, degree, coef0, name)
    check_choice("kernel", name, KERNELS)
    return KERNELS[name](gamma, degree, coef0)


def gram_matrix(
    X: Any,
    X2: Any = None,
    kernel: str | Callable[[Any, Any], Any] = "linear",
    gamma: float = 1.0,
    degree: int = 3,
    coef0: float = 0.0,
) -> Floats:
    """Return the kernel between each row of X and each row of X2.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
        One example a row.
    X2 : array or sparse matrix of shape (n2, d), optional
        X itself, unless given.
    kernel : {"linear", "poly", "rbf", "sigmoid"} or callable
        In that order: ``x @ z``, ``(gamma * x @ z + coef0) ** degree``,
        ``exp(-gamma * |x - z|**2)`` and ``tanh(gamma * x @ z + coef0)``. A callable
        takes two tables and returns this matrix for them.
    gamma, degree, coef0 : float, int, float
        The kernel's parameters.

    Returns
    -------
    ndarray of shape (n, n2)

    Examples
    --------
    >>> from mlclf import gram_matrix
    >>> gram_matrix([[1, 0], [1, 2]], kernel="poly", degree=2, coef0=1.0)
    array([[ 4.,  4.],
           [ 4., 36.]])
    """
    if not callable(kernel):
        check_choice("kernel", kernel, [k for k in KERNELS if k != Precomputed.name])
    check_number("gamma", gamma, at_least=0)
    X = as_table(X)
    X2 = X if X2 is None else as_table(X2, "X2")
    if X.shape[1] != X2.shape[1]:
        raise ValueError(f"X has {X.shape[1]} features but X2 has {X2.shape[1]}.")
    return make_kernel(kernel, gamma, degree, coef0).against(X2)(X)

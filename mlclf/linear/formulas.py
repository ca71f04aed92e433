"""The functions of `objective`, which a fit calls, for arrays of your own."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlclf.arrays import Floats, unmasked
from mlclf.checks.parameters import check_number
from mlclf.linear import objective
from mlclf.linear.fast.products import Products, with_ones
from mlclf.linear.loss import CrossEntropy, Outcomes
from mlclf.linear.objective import Point, Problem
from mlclf.linear.penalty import Ridge
from mlclf.linear.rescaled import Rescaled


def _point(
    W: ArrayLike, b: ArrayLike, X: Any, y: ArrayLike, C: float, sample_weight: Any
) -> Point:
    check_number("C", C, above=0, allow_inf=True)
    W, b, y = unmasked("W", W), unmasked("b", b), unmasked("y", y, None)
    X = sparse.csr_array(X) if sparse.issparse(X) else unmasked("X", X)
    s = np.ones(y.shape) if sample_weight is None else sample_weight
    s = unmasked("sample_weight", s)
    if not (
        W.ndim == X.ndim == 2
        and W.shape[1] == X.shape[1]
        and b.shape == W.shape[:1]
        and y.shape == s.shape == X.shape[:1]
    ):
        raise ValueError(
            "W, b, X, y and sample_weight must have shapes (K, d), (K,), (n, d), (n,) "
            f"and (n,), but have {W.shape}, {b.shape}, {X.shape}, {y.shape} and "
            f"{s.shape}."
        )
    if not np.isin(y, np.arange(len(W))).all():
        raise ValueError(
            f"y must hold class positions from 0 to {len(W) - 1}. Get them from labels "
            "with numpy.unique(labels, return_inverse=True)."
        )
    # With C among the examples' weights, the objective is J itself and not J / C.
    factor, Cs = (0.0, s) if np.isinf(C) else (1.0, C * s)
    penalty = Rescaled(Ridge(), np.ones(W.shape[1]), factor, has_intercept=True)
    outcomes = Outcomes(y.astype(np.intp), Cs, len(W))
    problem = Problem(Products(with_ones(X), len(W)), outcomes, CrossEntropy, penalty)
    return Point(problem, np.column_stack([W, b]))


def softmax_objective(
    W: ArrayLike,
    b: ArrayLike,
    X: Any,
    y: ArrayLike,
    C: float = 1.0,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Return ``J = ½‖W‖² + C E``, where E is the total cross-entropy.

    Parameters
    ----------
    W, b : arrays of shape (K, d) and (K,)
        The weights and intercept of each class.
    X : array or sparse matrix of shape (n, d)
        The examples.
    y : array of shape (n,)
        Their classes, as positions from 0 to K - 1.
    C : float
        The regularisation parameter. With ``numpy.inf``, J is E alone.
    sample_weight : array of shape (n,), optional
        A factor on each example's loss.

    Examples
    --------
    With no weights each of three classes has probability 1/3, so the loss is log 3.

    >>> import numpy as np
    >>> from mlclf import softmax_objective
    >>> round(softmax_objective(np.zeros((3, 1)), np.zeros(3), [[2.0]], [0]), 4)
    1.0986
    """
    return objective.softmax_objective(_point(W, b, X, y, C, sample_weight))


def softmax_gradient(
    W: ArrayLike,
    b: ArrayLike,
    X: Any,
    y: ArrayLike,
    C: float = 1.0,
    sample_weight: ArrayLike | None = None,
) -> tuple[Floats, Floats]:
    """Return the gradient of `softmax_objective` as ``(dW, db)``, shaped like W and b.

    With unit weights it is ``W + C (P - Y)ᵀ X`` and ``C (P - Y)ᵀ 1``.

    Parameters
    ----------
    W, b : arrays of shape (K, d) and (K,)
        The weights and intercept of each class.
    X : array or sparse matrix of shape (n, d)
        The examples.
    y : array of shape (n,)
        Their classes, as positions from 0 to K - 1.
    C : float
        The regularisation parameter. With ``numpy.inf``, J is E alone.
    sample_weight : array of shape (n,), optional
        A factor on each example's loss.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import softmax_gradient
    >>> dW, db = softmax_gradient(np.zeros((2, 1)), np.zeros(2), [[2.0]], [0])
    >>> dW.ravel(), db
    (array([-1.,  1.]), array([-0.5,  0.5]))
    """
    g = objective.softmax_gradient(_point(W, b, X, y, C, sample_weight))
    return g[:, :-1], g[:, -1]


def softmax_hessian(
    W: ArrayLike,
    b: ArrayLike,
    X: Any,
    y: ArrayLike,
    C: float = 1.0,
    sample_weight: ArrayLike | None = None,
) -> Floats:
    """Return the Hessian of `softmax_objective`, a square matrix of side K (d + 1).

    The parameters are ordered class by class, with each class's intercept last.

    Parameters
    ----------
    W, b : arrays of shape (K, d) and (K,)
        The weights and intercept of each class.
    X : array or sparse matrix of shape (n, d)
        The examples.
    y : array of shape (n,)
        Their classes, as positions from 0 to K - 1.
    C : float
        The regularisation parameter. With ``numpy.inf``, J is E alone.
    sample_weight : array of shape (n,), optional
        A factor on each example's loss.

    Examples
    --------
    >>> import numpy as np
    >>> from mlclf import softmax_hessian
    >>> softmax_hessian(np.zeros((2, 1)), np.zeros(2), [[2.0]], [0], C=np.inf)
    array([[ 1.  ,  0.5 , -1.  , -0.5 ],
           [ 0.5 ,  0.25, -0.5 , -0.25],
           [-1.  , -0.5 ,  1.  ,  0.5 ],
           [-0.5 , -0.25,  0.5 ,  0.25]])
    """
    point = _point(W, b, X, y, C, sample_weight)
    K, problem = len(point.W1), point.problem
    H = point.loss.hessian(problem.data.X1, np.arange(K))
    return H + np.diag(np.tile(problem.penalty.ridge, K))

"""Chapter 13: measuring what floating point has done to a formula."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
lazy import mpmath
lazy import sympy as sp

from lossbook.core.arrays import Array

# Enough for 1 + e⁻⁷⁴⁵, the sum of 1 and the least float64, to keep 70 digits of the small term.
WORKING_DIGITS = 400


def exact(formula: sp.Expr, points: ArrayLike) -> Array:
    """A formula in one symbol, worked out to 400 digits at each point and then rounded.

    >>> z = sp.Symbol("z")
    >>> exact(sp.log(1 + sp.exp(z)), [-50, 1000])
    array([1.92874985e-22, 1.00000000e+03])
    """
    (variable,) = formula.free_symbols
    function = sp.lambdify(variable, formula, "mpmath")
    with mpmath.workdps(WORKING_DIGITS):
        return np.array([float(function(mpmath.mpf(float(x)))) for x in np.ravel(points)])


def correct_digits(computed: ArrayLike, truth: ArrayLike) -> Array:
    """How many significant decimal digits are right: from 0 up to all that the type holds.

    >>> correct_digits([3.1416, 0.0, np.nan], [np.pi, 1e-20, 1.0]).round(1)
    array([5.6, 0. , 0. ])
    """
    computed, truth = np.asarray(computed), np.asarray(truth, dtype=float)
    with np.errstate(all="ignore"):
        error = np.where(computed == truth, 0, np.abs((computed - truth) / truth))
    error = np.clip(np.nan_to_num(error, nan=1), np.finfo(computed.dtype).eps / 2, 1)
    return np.log10(1 / error)


def central_differences(function: Callable[[Array], float], w: ArrayLike, h: float = 1e-5) -> Array:
    """Estimate a function's slope in each entry of `w`, from its values a step to either side.

    >>> central_differences(lambda w: np.sum(w**3), [1.0, 2.0]).round(6)
    array([ 3., 12.])
    """
    w = np.asarray(w, dtype=float)
    slopes = np.empty_like(w)
    for j in np.ndindex(w.shape):
        step = np.zeros_like(w)
        step[j] = h
        slopes[j] = (function(w + step) - function(w - step)) / (2 * h)
    return slopes

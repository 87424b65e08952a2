"""Evaluate a formula with as many digits as it takes, in mpmath."""

import math
import threading
from collections.abc import Callable, Mapping
from typing import Any

import mpmath
import sympy as sp

from lossbook.symbolic.stable.code import INNER, F, Y
from lossbook.symbolic.stable.functions import Where

type Values = Mapping[sp.Symbol, sp.Expr]

# mpmath has one precision for the whole process, and a loss works on its blocks in threads.
_PRECISION = threading.Lock()


def _saturating(function: Callable) -> Callable:
    """Treat an argument of over 3,000 digits as infinite, so that exp(exp(exp(800))) returns."""
    return lambda u: function(u * mpmath.inf if mpmath.mag(u) > 10_000 else u)


_exp = _saturating(mpmath.exp)
_FUNCTIONS: dict[str, Callable] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": mpmath.power,
    "exp": _exp,
    "sinh": _saturating(mpmath.sinh),
    "cosh": _saturating(mpmath.cosh),
    "Sigmoid": lambda u: 1 / (1 + _exp(-u)),
    "Softplus": lambda u: max(u, 0) + mpmath.log1p(_exp(-abs(u))),
    "LogCosh": lambda u: mpmath.log(mpmath.cosh(u)),
    "LogNormalCdf": lambda u: mpmath.log(mpmath.ncdf(u)),
    "Log1p": mpmath.log1p,
    "Expm1": _saturating(mpmath.expm1),
    "ExpExcess": lambda u: _exp(u) - 1 - u,
    "LogDeficit": lambda u: u - mpmath.log1p(u),
    "Pow1pm1": lambda u, a: (1 + u) ** a - 1,
    "NearestZero": lambda left, right: sorted([left, mpmath.mpf(0), right])[1],
    "polygamma": lambda order, u: mpmath.psi(int(order), u),
}


class NotReal(ArithmeticError):
    """The formula takes a logarithm or a root of a negative number."""


def precise(expr: sp.Expr, values: Values, y: Any, f: Any, digits: int) -> Any:
    """The value at (y, f), as an mpmath number. It is NaN after a division by zero."""

    def evaluate(node: sp.Expr) -> Any:
        if node not in known:
            known[node] = result = compute(node)
            if isinstance(result, mpmath.mpc):
                raise NotReal
        return known[node]

    def compute(node: sp.Expr) -> Any:
        if node.is_Symbol:
            return evaluate(INNER[node] if node in INNER else values[node])
        if node.is_Rational:
            return mpmath.mpf(node.p) / node.q
        if not node.args:
            return mpmath.mpf(node.evalf(digits)) if node.is_extended_real else mpmath.nan
        if isinstance(node, Where):
            switch, above, otherwise = node.args
            return evaluate(above if evaluate(switch) > 0 else otherwise)
        name = type(node).__name__
        return (_FUNCTIONS.get(name) or getattr(mpmath, name))(*map(evaluate, node.args))

    with _PRECISION, mpmath.workdps(digits):
        known = {Y: mpmath.mpf(y), F: mpmath.mpf(f)}
        try:
            return evaluate(expr)
        except ZeroDivisionError, ValueError, OverflowError:  # ValueError: a pole of gamma.
            return mpmath.nan


def limit(expr: sp.Expr, values: Values, y: float, f: float) -> float:
    """The value where floating point gave NaN: the exact one, or else the limit in f.

    It is NaN if the formula has neither.
    """
    with _PRECISION, mpmath.workdps(2000):
        far, farther = mpmath.mpf(10) ** 400, mpmath.mpf(10) ** 800
        if math.isinf(f):
            paths = [(far, farther) if f > 0 else (-far, -farther)]
        else:
            paths = [(f, f), (f + 1 / far, f + 1 / farther), (f - 1 / far, f - 1 / farther)]
    for path in paths:
        digits = 400 if path[0] == f else 2000
        try:
            near, nearer = (float(precise(expr, values, y, point, digits)) for point in path)
        except NotReal:
            continue
        if near == nearer:
            return nearer
        if abs(nearer) > 1.5 * abs(near):
            return math.copysign(math.inf, nearer)
    return math.nan

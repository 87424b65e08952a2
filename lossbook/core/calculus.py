"""Symbols, and derivatives of formulas that have kinks."""

from numbers import Integral

lazy import sympy as sp

type Vector = tuple[sp.Expr, ...]


def symbol(name: str) -> sp.Symbol:
    """A real symbol. One with any other assumption would be a different symbol to SymPy."""
    return sp.Symbol(name, real=True)


def vector(name: str, size: int) -> tuple[sp.Symbol, ...]:
    """The real symbols name_0, name_1 and so on."""
    return tuple(symbol(f"{name}_{k}") for k in range(size))


def differentiate(formula: sp.Expr, variable: sp.Symbol, order: int = 1) -> sp.Expr:
    """The derivative on each smooth piece of a formula.

    >>> x = symbol("x")
    >>> differentiate(sp.Max(0, x), x)
    Piecewise((0, x <= 0), (1, True))
    """
    if not isinstance(order, Integral) or order < 0:
        raise ValueError(f"order must be a whole number, 0 or more, not {order!r}.")
    result = formula
    for _ in range(order):
        result = result.rewrite([sp.Max, sp.Min, sp.Heaviside], sp.Piecewise).diff(variable)
        result = result.replace(sp.DiracDelta, lambda *_: sp.S.Zero)
    return sp.piecewise_fold(result) if len(result.atoms(sp.Piecewise)) <= 2 else result


def partials(formula: sp.Expr, variables: tuple[sp.Symbol, ...], order: int) -> sp.Expr:
    """The derivative by one variable, or a column of the derivatives by each of several."""
    column = [differentiate(formula, variable, order) for variable in variables]
    return column[0] if len(column) == 1 else sp.ImmutableMatrix(column)

"""A loss at one target, as a function of the prediction alone, cut into smooth spans."""

import itertools
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import sympy
from sympy import Expr

from lossbook.symbolic import symbols
from lossbook.symbolic.algebra import is_undefined
from lossbook.symbolic.pieces import pieces
from lossbook.symbolic.regions import POSITIVE, Region, Undecided, sign_of_number

y, f, eta = symbols("y f eta")


class Span(NamedTuple):
    """An open interval of predictions, and the smooth formula that holds on it."""

    low: Expr
    high: Expr
    piece: Expr

    @property
    def region(self) -> Region:
        return between(Region(), f, self.low, self.high)

    @property
    def slope(self) -> Span:
        return self._replace(piece=self.piece.diff(f))

    @property
    def ends(self) -> tuple[Expr, Expr]:
        """The formula's limits at the two ends."""
        return limit(self.piece, f, self.low, "+"), limit(self.piece, f, self.high, "-")

    def sign(self) -> int | None:
        """The one sign that the formula is proved to have throughout, if there is one."""
        region = self.region
        if region.is_zero(self.piece):
            return 0
        signs = region.signs(self.piece)
        return min(signs) if len(signs) == 1 else None


class Curve:
    """The loss at one target. Its methods raise Undecided if a knot cannot be found exactly."""

    def __init__(self, formula: Expr, target: Expr, low: Expr, high: Expr) -> None:
        self.formula = formula.subs(y, target)
        self.target, self.low, self.high = target, low, high

    @cached_property
    def knots(self) -> list[Expr]:
        parts = list(pieces(self.formula, between(Region(), f, self.low, self.high), poles=True))
        if any(is_undefined(part.restrict(piece)) for part, piece in parts):
            raise Undecided("the loss is undefined at some predictions")
        return roots(part for part, _ in parts)

    def spans(self, extra: Iterable[Expr] = ()) -> list[Span]:
        """The smooth spans, cut also at some extra points."""
        edges = [self.low, *sorted({*self.knots, *extra}), self.high]
        return [
            Span(low, high, self._piece(inside(low, high)))
            for low, high in itertools.pairwise(edges)
        ]

    def __call__(self, point: Expr) -> Expr:
        return self._piece(point).subs(f, point)

    def _piece(self, point: Expr) -> Expr:
        return next(pieces(self.formula, Region((), {f: point})))[1]


def between(region: Region, symbol: sympy.Symbol, low: Expr, high: Expr) -> Region:
    """The region, with a further symbol held strictly between two numbers."""
    gaps = [gap for gap in (symbol - low, high - symbol) if not is_undefined(gap)]
    return Region([*region.facts, *((gap, POSITIVE) for gap in gaps)], region.solved)


def inside(low: Expr, high: Expr) -> Expr:
    """A point of an open interval."""
    if low.is_finite and high.is_finite:
        return (low + high) / 2
    return low + 1 if low.is_finite else high - 1 if high.is_finite else sympy.S.Zero


def roots(parts: Iterable[Region]) -> list[Expr]:
    """The predictions at which some of these parts of the line are single points."""
    points = [part.solved.get(f) for part in parts if part.equations]
    if None in points:
        raise Undecided("an equation for the prediction could not be solved")
    return sorted(set(points))  # type: ignore[type-var]


@cache
def limit(expression: Expr, symbol: sympy.Symbol, point: Expr, side: str) -> Expr:
    """A one-sided limit of a smooth expression. It may be infinite."""
    value = expression.subs(symbol, point) if point.is_finite else sympy.nan
    if is_undefined(value):
        value = sympy.limit(expression, symbol, point, side)
    if value.has(sympy.Limit, sympy.AccumBounds, sympy.nan, sympy.zoo, sympy.I):
        raise Undecided("a limit could not be found")
    return value


def compare(a: Expr, b: Expr) -> int:
    """The sign of a - b, for exact numbers that may be infinite."""
    if a.is_infinite or b.is_infinite:
        return 0 if a == b else int(sympy.sign(a - b))
    sign = 0 if Region().is_zero(a - b) else sign_of_number(a - b)
    if sign is None:
        raise Undecided("two numbers could not be told apart")
    return sign

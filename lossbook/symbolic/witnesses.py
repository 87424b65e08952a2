"""Simple points of a region, at which to look for a counter-example."""

import itertools
from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, Rational

from lossbook.symbolic import linear
from lossbook.symbolic.algebra import is_undefined
from lossbook.symbolic.regions import Region, search_order, sign_of_number, substituted

type Point = dict[sympy.Symbol, Expr]

NUMBERS = "0 1 -1 2 -2 3 -3 1/2 -1/2 1/4 3/4 5 -5 1/10 9/10 10 -10 100 -100"
SIMPLE = [Rational(text) for text in NUMBERS.split()]


def _simple(symbol: sympy.Symbol) -> list[Expr]:
    """For a parameter, 1 is a more natural value than 0."""
    is_parameter = search_order(symbol)[0] == 0
    return [SIMPLE[1], SIMPLE[0], *SIMPLE[2:]] if is_parameter else SIMPLE


def complexity(point: Point) -> tuple:
    """A sort key that puts small whole numbers first, and simple targets before predictions."""
    ranks = [
        _simple(x).index(point[x]) if point[x] in SIMPLE else len(SIMPLE) + len(str(point[x]))
        for x in sorted(point, key=search_order)
    ]
    return sum(ranks), ranks


def points(region: Region, symbols: Sequence[sympy.Symbol], effort: int) -> Iterator[Point]:
    """Up to `effort` exact points of the region, roughly the simplest first."""
    free = sorted(set(symbols) - set(region.solved), key=search_order)
    options: dict[tuple, list[Expr]] = {}

    def extend(point: Point, ranks: int) -> Iterator[Point]:
        """Complete the point with choices whose places in their lists add up to `ranks`."""
        if len(point) == len(free):
            yield from [point] * (ranks == 0)
            return
        symbol, key = free[len(point)], tuple(point.values())
        if key not in options:
            options[key] = _choices(region, point, symbol)
        for rank, value in enumerate(options[key][: ranks + 1]):
            yield from extend(point | {symbol: value}, ranks - rank)

    candidates = (point for ranks in range(len(SIMPLE)) for point in extend({}, ranks))
    for point in itertools.islice(
        filter(lambda x: _inside(region, x), itertools.islice(candidates, 20 * effort)), effort
    ):
        point = point | {x: substituted(value, point) for x, value in region.solved.items()}
        if all(value.is_number and not is_undefined(value) for value in point.values()):
            yield point


def _inside(region: Region, point: Point) -> bool:
    return all(
        (value := substituted(fact, point)).is_number and sign_of_number(value) in signs
        for fact, signs in region.facts
    )


def _choices(region: Region, point: Point, symbol: sympy.Symbol) -> list[Expr]:
    """Values for one more symbol that the facts do not rule out."""
    facts = [(substituted(fact, point), signs) for fact, signs in region.facts]
    if any(is_undefined(fact) for fact, _ in facts):
        return []
    ends = linear.bounds([row for fact in facts for row in linear.rows_for(*fact)], symbol)
    if ends is None:
        return []
    own = Region(fact for fact in facts if fact[0].free_symbols == {symbol})
    marks = {end for end in ends if end.is_finite}
    for fact, _ in own.facts:
        if (polynomial := fact.as_poly(symbol)) and polynomial.degree() == 1:
            marks.add(-polynomial.TC() / polynomial.LC())
        elif polynomial and polynomial.domain.is_Numerical and polynomial.degree() <= 4:
            marks.update(sympy.real_roots(polynomial))
    edges = sorted(marks, key=lambda mark: mark.evalf(80))
    near = [sympy.floor(x) + 1 for x in edges[-1:]] + [sympy.ceiling(x) - 1 for x in edges[:1]]
    for low, high in itertools.pairwise(edges):
        near += [(low + high) / 2, (3 * low + high) / 4, (low + 3 * high) / 4]
    values = dict.fromkeys([*_simple(symbol), *near, *edges])
    return [x for x in values if ends[0] <= x <= ends[1] and _inside(own, {symbol: x})]

"""Cut an expression at its knots into smooth pieces.

SymPy's own derivatives and limits of a Piecewise can be wrong at a branch point, so nothing that
has a knot is ever differentiated here: it is cut first. A knot is a piece of its own.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy
from sympy import Expr

from lossbook.symbolic.algebra import Signs
from lossbook.symbolic.notation import exact, spelled_out
from lossbook.symbolic.regions import ANY, NEGATIVE, POSITIVE, ZERO, Region, Undecided

type Pieces = Iterator[tuple[Region, Any]]
type Split = Callable[[Region, Expr], Iterator[tuple[Region, int | None]]]

KNOTTED = (
    sympy.Abs,
    sympy.sign,
    sympy.Max,
    sympy.Min,
    sympy.Piecewise,
    sympy.Heaviside,
    sympy.DiracDelta,
)
SMOOTH = (sympy.exp, sympy.log, sympy.erf, sympy.atan, sympy.sin, sympy.cos)
RELATIONS: dict[str, Signs] = {
    ">": POSITIVE, ">=": POSITIVE | ZERO, "==": ZERO,
    "<": NEGATIVE, "<=": NEGATIVE | ZERO, "!=": ANY - ZERO,
}  # fmt: skip

STEP = sympy.Dummy("h", real=True)
# At a kink a slope is left + BLEND * (right - left), for any BLEND from 0 to 1.
BLEND = sympy.Dummy("t", real=True)


class Slope(sympy.Function):
    """Slope(body, order): the derivative of `body` with respect to STEP, at STEP = 0."""

    is_real = True

    @classmethod
    def of(cls, expression: Expr, variable: Any, order: int) -> Expr:
        """The derivative of an expression that may have knots. A tuple of variables rise as one."""
        expression = spelled_out(expression)
        if expression.has(cls, sympy.floor, sympy.ceiling, sympy.Mod, sympy.frac, sympy.Sum):
            raise Undecided(f"the derivative of {expression} cannot be taken piece by piece")
        if isinstance(variable, tuple):
            return cls(expression.xreplace({x: x + STEP for x in variable}), order)
        if not expression.has(*KNOTTED):
            return expression.diff(variable, order)
        return cls(expression.subs(variable, variable + STEP), order)


def regions_where(conditions: Iterable[Any]) -> list[Region]:
    """Regions that together make up the inputs at which every condition holds."""
    regions = [Region()]
    for condition in conditions:
        for part in sympy.ordered(sympy.And.make_args(spelled_out(exact(condition)))):
            regions = [new for region in regions for new in _where(part, region)]
        if not regions:
            raise ValueError(f"The assumption {condition} cannot hold along with the others.")
    return regions


def _where(condition: Any, region: Region) -> Iterator[Region]:
    if condition.is_Relational and condition.rel_op in (">=", "<="):
        gap = condition.lhs - condition.rhs
        if gap.is_polynomial() and not gap.has(*KNOTTED):  # no need to cut off the boundary
            yield from filter(None, [region.assuming(gap, RELATIONS[condition.rel_op])])
            return
    yield from (part for part, holds in _truth(condition, region, _here) if holds)


def pieces(expression: Expr, region: Region, poles: bool = False) -> Pieces:
    """Parts of the region, each with the smooth expression that holds there (NaN if none does).

    With `poles`, the places where a denominator is zero are parts of their own, too.
    """
    return _cut(expression, region, _here, poles)


def sides(body: Expr, region: Region) -> Iterator[tuple[Region, Expr, Expr, Expr]]:
    """Parts of the region, with the pieces that hold just below, at and just above STEP = 0."""
    for at_part, at in _cut(body, region, _here):
        for left_part, left in _cut(body, at_part, _nudged(-1)):
            for part, right in _cut(body, left_part, _nudged(1)):
                yield part, left, at, right


def at_step_zero(piece: Expr, order: int, region: Region) -> Expr:
    """A smooth piece's derivative of some order, at STEP = 0."""
    derivative = piece.diff(STEP, int(order))
    if any(not power.exp.is_Rational for power in derivative.atoms(sympy.Pow)):
        derivative = sympy.powsimp(derivative, combine="exp")  # x**p / x has no value at 0
    derivative = region.restrict(derivative.subs(STEP, 0))
    return derivative.replace(
        lambda x: x.is_Pow and x.base == 0 and region.signs(x.exp) == POSITIVE,
        lambda x: sympy.S.Zero,
    )


def _here(region: Region, knot: Expr) -> Iterator[tuple[Region, int | None]]:
    return region.split(knot.xreplace({STEP: sympy.S.Zero}))


def _nudged(direction: int) -> Split:
    """The sign of a knot just to one side: that of the first term of its Taylor series."""

    def split(region: Region, knot: Expr, order: int = 0) -> Iterator[tuple[Region, int | None]]:
        for part, sign in _here(region, knot):
            if sign is None and order:
                raise Undecided("the condition that makes a knot is not smooth there")
            if sign != 0 or not knot.has(STEP) or part.is_zero(knot):
                yield part, sign
            elif order == 4:
                raise Undecided("it is not clear which piece lies on each side of a knot")
            else:
                yield from split(part, direction * knot.diff(STEP), order + 1)

    return split


def _cut(expression: Any, region: Region, split: Split, poles: bool = False) -> Pieces:
    if (
        expression.is_Atom
        or expression.is_comparable
        or isinstance(
            expression, sympy.Derivative | sympy.Integral | sympy.Subs | sympy.Sum | sympy.Limit
        )
    ):
        yield region, expression
    elif isinstance(expression, Slope):
        for part, left, at, right in sides(expression.args[0], region):
            # At the edge of its domain, a function has only one side.
            left, right = (
                (right if left is sympy.nan else left),
                (left if right is sympy.nan else right),
            )
            left, right = (at_step_zero(x, expression.args[1], part) for x in (left, right))
            yield part, sympy.nan if at is sympy.nan else left + BLEND * (right - left)
    elif isinstance(expression, sympy.Piecewise):
        yield from _branch(expression.args, region, split, poles)
    else:
        for part, arguments in _cut_each(expression.args, region, split, poles):
            if sympy.nan in arguments:
                yield part, sympy.nan
            else:
                yield from _apply(expression.func, arguments, part, split, poles)


def _cut_each(expressions: tuple, region: Region, split: Split, poles: bool) -> Pieces:
    if not expressions:
        yield region, ()
        return
    for part, first in _cut(expressions[0], region, split, poles):
        if first is sympy.nan:
            yield part, (first,)
        else:
            for smaller, rest in _cut_each(expressions[1:], part, split, poles):
                yield smaller, (first, *rest)


def _apply(function: Any, arguments: tuple, region: Region, split: Split, poles: bool) -> Pieces:
    """The pieces of one function of smooth arguments."""
    x, nan, one, zero = arguments[0], sympy.nan, sympy.S.One, sympy.S.Zero
    if function in (sympy.Max, sympy.Min):
        if len(arguments) == 1:
            yield region, x
            return
        for part, sign in split(region, x - arguments[1]):
            first_wins = sign == (1 if function is sympy.Max else -1)
            best = x if first_wins else arguments[1]
            rest = (nan,) if sign is None else (best, *arguments[2:])
            yield from _apply(function, rest, part, split, poles)
        return
    # What the function is where x is negative, zero and positive.
    if function is sympy.Abs:
        values = (-x, zero, x)
    elif function is sympy.sign:
        values = (-one, zero, one)
    elif function is sympy.Heaviside:
        values = (zero, arguments[1], one)
    elif function is sympy.DiracDelta:
        values = (zero, nan, zero)
    elif function is sympy.log:
        values = (nan, nan, sympy.log(x))
    elif function is sympy.Pow and not arguments[1].is_Integer:
        yield from _real_power(x, arguments[1], region, split)
        return
    elif function is sympy.Pow and poles and arguments[1] < 0:
        values = (x ** arguments[1], nan, x ** arguments[1])
    else:
        if poles and function not in (sympy.Add, sympy.Mul, sympy.Pow, *SMOOTH):
            raise Undecided(f"it is not known where {function.__name__} is defined")
        yield region, function(*arguments)
        return
    for part, sign in split(region, x):
        yield part, nan if sign is None else values[sign + 1]


def _real_power(base: Expr, power: Expr, region: Region, split: Split) -> Pieces:
    value = base**power
    if value.has(*KNOTTED):  # SymPy has turned the root of a square into a new knot
        yield from _cut(value, region, split)
        return
    powers_of_zero: dict[int | None, Expr] = {1: sympy.S.Zero, 0: sympy.S.One}
    for part, sign in split(region, base):
        if sign == 0:
            for smaller, power_sign in split(part, power):
                yield smaller, powers_of_zero.get(power_sign, sympy.nan)
        elif sign == 1 or sign == -1 and part.restrict(power).is_Integer:
            yield part, value
        else:
            yield part, sympy.nan


def _branch(branches: tuple, region: Region, split: Split, poles: bool) -> Pieces:
    if not branches:
        yield region, sympy.nan
        return
    value, condition = branches[0]
    for part, holds in _truth(condition, region, split):
        if holds is None:
            yield part, sympy.nan
        elif holds:
            yield from _cut(value, part, split, poles)
        else:
            yield from _branch(branches[1:], part, split, poles)


def _truth(condition: Any, region: Region, split: Split) -> Pieces:
    """Parts of the region, with whether the condition holds on each (None: undefined)."""
    if condition in (sympy.true, sympy.false):
        yield region, bool(condition)
    elif condition.is_Relational:
        for part, gap in _cut(condition.lhs - condition.rhs, region, split, poles=False):
            if gap in (sympy.oo, -sympy.oo):
                yield part, int(sympy.sign(gap)) in RELATIONS[condition.rel_op]
                continue
            for smaller, sign in split(part, gap):
                yield smaller, None if sign is None else sign in RELATIONS[condition.rel_op]
    elif isinstance(condition, sympy.And | sympy.Or):
        first, *rest = sorted(condition.args, key=sympy.default_sort_key)
        for part, holds in _truth(first, region, split):
            if holds is isinstance(condition, sympy.And):
                yield from _truth(condition.func(*rest), part, split)
            else:
                yield part, holds
    elif isinstance(condition, sympy.Contains):
        yield from _truth(condition.args[1].as_relational(condition.args[0]), region, split)
    elif isinstance(condition, sympy.Not | sympy.ITE | sympy.Xor | sympy.Implies):
        yield from _truth(condition.to_nnf(), region, split)
    else:
        raise TypeError(f"Expected a condition such as delta > 0, but got {condition}.")

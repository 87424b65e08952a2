"""A region of the inputs, and what can be proved there about an expression's sign."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property

import sympy
from sympy import Expr

from lossbook.symbolic import algebra, linear
from lossbook.symbolic.algebra import Factors, Signs

POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
ANY = POSITIVE | ZERO | NEGATIVE


class Undecided(Exception):
    """The question is beyond these methods."""


def sign_of_number(number: Expr) -> int | None:
    """The sign of a real number, or None if it is undefined or cannot be told from zero."""
    if number.is_Rational:
        return (number.p > 0) - (number.p < 0)
    # Rounding noise changes with the precision. A true value does not.
    rough, fine = number.evalf(20, maxn=150), number.evalf(40, maxn=300)
    if rough.is_Float and fine.is_Float and abs(rough - fine) < abs(fine) / 10**15:
        return 1 if fine > 0 else -1
    return None


class Region:
    """The inputs at which some expressions have stated signs.

    An equation is solved for one of its symbols where possible, and kept in `solved`.
    """

    def __init__(
        self, facts: Iterable[tuple[Expr, Signs]] = (), solved: dict[Expr, Expr] | None = None
    ) -> None:
        self.facts = tuple(facts)
        self.solved = solved or {}
        self._known: dict[Expr, Signs] = {}
        self._parts: dict[tuple[Expr, Signs], Region | None] = {}

    @property
    def equations(self) -> int:
        """How many equations hold here: each one takes a dimension from the region."""
        return len(self.solved) + sum(signs == ZERO for _, signs in self.facts)

    def restrict(self, expression: Expr) -> Expr:
        """The expression, with the region's equations put in."""
        return substituted(expression, self.solved) if self.solved else expression

    def is_zero(self, expression: Expr) -> bool:
        """Whether the expression is proved zero throughout, wherever it is defined."""
        return algebra.is_zero(self.restrict(expression), self.signs)

    def signs(self, expression: Expr) -> Signs:
        """Every sign that the expression might take here. It takes no other."""
        if expression not in self._known:
            self._known[expression] = ANY  # what a question that leads back to itself is told
            restricted, found = self.restrict(expression), ANY
            methods = (self._by_shape, self._by_elimination, self._by_factors, self._by_bounds)
            for method in () if algebra.is_undefined(restricted) else methods:
                self._known[expression] = found = found & method(restricted)
                if len(found) <= 1:
                    break
        return self._known[expression]

    def split(self, expression: Expr) -> Iterator[tuple[Region, int | None]]:
        """Parts of the region, each with the expression's one sign there (None: undefined)."""
        restricted = self.restrict(expression)
        if algebra.is_undefined(restricted):
            yield self, None
        elif len(signs := self.signs(restricted)) <= 1:
            yield from ((self, sign) for sign in signs)
        else:
            open_factors = [x for x, _ in self.factors(restricted) if len(self.signs(x)) > 1]
            if not open_factors or len(self.facts) > 60:
                raise Undecided(f"the sign of {expression} could not be settled")
            for sign in sorted(self.signs(open_factors[0]), key=lambda sign: (sign == 0, -sign)):
                if part := self.assuming(open_factors[0], frozenset({sign})):
                    yield from part.split(expression)

    def assuming(self, expression: Expr, signs: Signs) -> Region | None:
        """The part where the expression has one of these signs, or None if there is none."""
        if (expression, signs) not in self._parts:
            self._parts[expression, signs] = self._part(self.restrict(expression), signs)
        return self._parts[expression, signs]

    def _part(self, expression: Expr, signs: Signs) -> Region | None:
        if algebra.is_undefined(expression):
            return self
        possible = self.signs(expression)
        if possible <= signs:
            return self if possible else None
        if not (signs := signs & possible):
            return None
        solution = self._solve(expression) if signs == ZERO else None
        if solution is None:
            return Region((*self.facts, (expression, signs)), self.solved)
        return self.fixing(solution)

    def fixing(self, solution: dict[Expr, Expr]) -> Region | None:
        """The part where a symbol has this value, or None if there is none."""
        solved = {x: substituted(value, solution) for x, value in self.solved.items()} | solution
        region: Region | None = Region((), solved)
        for fact in self.facts:
            region = region and region.assuming(*fact)
        return region

    def factors(self, expression: Expr) -> Factors:
        """Factors, as simple as can be found, whose product has the expression's sign."""
        found: list[tuple[Expr, int]] = []
        for factor, power in algebra.factorised(algebra.normalised(expression, self.signs)):
            simpler = self._without_exp_or_log(factor)
            parts = _with_roots(factor) if simpler is None else self.factors(simpler)
            found += [(part, power * k) for part, k in parts]
        return tuple(found)

    @cached_property
    def rows(self) -> list[linear.Row]:
        """The facts, as linear inequalities."""
        return [row for fact in self.facts for row in linear.rows_for(*fact)]

    def _solve(self, expression: Expr) -> dict[Expr, Expr] | None:
        for symbol in sorted(expression.free_symbols, key=search_order, reverse=True):
            slope = expression.diff(symbol)
            is_linear = expression.is_polynomial(symbol) and not slope.has(symbol)
            if is_linear and 0 not in self.signs(slope):
                return {symbol: sympy.expand(-expression.subs(symbol, 0) / slope, log=False)}
        return None

    def _without_exp_or_log(self, factor: Expr) -> Expr | None:
        """Something simpler of the same sign. Both exp and log are increasing."""
        if factor.is_number:
            return None
        if factor.is_Add and len(factor.args) == 2 and factor.has(sympy.exp):
            for a, b in (factor.args, factor.args[::-1]):
                if self.signs(a) == POSITIVE and self.signs(b) == NEGATIVE:
                    simpler = algebra.normalised(sympy.log(a) - sympy.log(-b), self.signs)
                    if all(x.is_number for x in simpler.atoms(sympy.exp, sympy.log)):
                        return simpler
        constant, rest = factor.as_independent(*factor.free_symbols, as_Add=True)
        terms = [term.as_coeff_Mul() for term in sympy.Add.make_args(rest)]
        if all(isinstance(x, sympy.log) and k.is_Integer and abs(k) < 5 for k, x in terms):
            return sympy.Mul(*(x.args[0] ** k for k, x in terms)) - sympy.exp(-constant)
        return None

    def _by_shape(self, expression: Expr) -> Signs:
        """Signs read from the form: a square, an exponential, a sum of positive terms."""
        if expression.is_number:
            sign = sign_of_number(expression)
            return ANY if sign is None else frozenset({sign})
        if expression.is_Mul:
            return sign_of_product(self.signs(factor) for factor in expression.args)
        if expression.is_Add:
            terms = [self.signs(term) for term in expression.args]
            seen = frozenset().union(*terms)
            if {1, -1} <= seen:
                return ANY
            return seen if all(0 in signs for signs in terms) else seen - ZERO
        if expression.is_Pow:
            return _raised(self.signs(expression.base), expression.exp)
        if isinstance(expression, sympy.exp):
            return POSITIVE
        if isinstance(expression, sympy.Abs):
            return frozenset(map(abs, self.signs(expression.args[0])))
        if isinstance(expression, sympy.log):
            return self.signs(expression.args[0] - 1)
        if isinstance(expression, sympy.erf | sympy.atan):
            return self.signs(expression.args[0])
        return ANY

    def _by_elimination(self, expression: Expr) -> Signs:
        """The signs that do not contradict the facts, read as linear inequalities."""
        rows = list(self.rows)
        terms = {term for row in rows for term in row.terms} | set(linear.terms_of(expression))
        for term in sorted(terms - {linear.ONE}, key=sympy.default_sort_key):
            if term.is_number and (value := term.evalf(60)).is_Float and sign_of_number(term):
                middle = sympy.Rational(value)
                rows += linear.rows_for(term - middle + abs(middle) / 10**50, POSITIVE)
                rows += linear.rows_for(term - middle - abs(middle) / 10**50, NEGATIVE)
            elif isinstance(term, sympy.erf):
                rows += linear.rows_for(1 - term, POSITIVE) + linear.rows_for(1 + term, POSITIVE)
            elif not term.is_Symbol and term in linear.terms_of(expression):
                rows += linear.rows_for(term, self._by_shape(term))
        return frozenset(
            sign
            for sign in ANY
            if linear.eliminate(rows + linear.rows_for(expression, frozenset({sign}))) is not None
        )

    def _by_factors(self, expression: Expr) -> Signs:
        if expression.is_Symbol:
            return ANY
        return sign_of_product(
            _raised(self.signs(x), sympy.S(k)) for x, k in self.factors(expression)
        )

    def _by_bounds(self, expression: Expr) -> Signs:
        """For a polynomial: a quadratic with no root, or a line that has one sign at both ends."""
        if not expression.is_Add or all(x.is_Atom for x in linear.terms_of(expression)):
            return ANY
        found = ANY
        for symbol in sorted(expression.free_symbols, key=search_order):
            polynomial = expression.as_poly(symbol)
            if polynomial is None or len(found) <= 1:
                continue
            if polynomial.degree() == 2:
                a, b, c = polynomial.all_coeffs()
                # Without its constant factor, the same question is recognised when it comes again.
                if self.signs(sympy.expand(b**2 - 4 * a * c).primitive()[1]) == NEGATIVE:
                    found &= self.signs(a) - ZERO
            elif polynomial.degree() == 1 and (ends := linear.bounds(self.rows, symbol)):
                low, high = ends
                if low.is_finite and high.is_finite and low < high:
                    found &= self._by_shape(
                        (high - symbol) * expression.subs(symbol, low)
                        + (symbol - low) * expression.subs(symbol, high)
                    )
        return found


def search_order(symbol: sympy.Symbol) -> tuple[int, str]:
    """Parameters first, then targets, then predictions, which equations are solved for."""
    head = symbol.name.split("_")[0]
    return (2 if head in ("f", "z", "r", "m") else 1 if head == "y" else 0), symbol.name


def _with_roots(factor: Expr) -> Factors:
    """A quadratic in one symbol, cut at its roots. Any other factor is left whole."""
    if len(factor.free_symbols) == 1 and (quadratic := factor.as_poly(*factor.free_symbols)):
        rational = quadratic.domain.is_ZZ or quadratic.domain.is_QQ
        if rational and quadratic.degree() == 2 and (roots := quadratic.real_roots()):
            return ((quadratic.LC(), 1), *((quadratic.gen - root, 1) for root in roots))
    return ((factor, 1),)


def substituted(expression: Expr, values: dict) -> Expr:
    """The expression at some values. The quick way is wrong for a variable that is bound."""
    binds = expression.has(sympy.Derivative, sympy.Integral, sympy.Subs, sympy.Sum, sympy.Limit)
    return expression.subs(values) if binds else expression.xreplace(values)


def sign_of_product(factors: Iterable[Signs]) -> Signs:
    """The signs that a product can take, given those that its factors can."""
    found = POSITIVE
    for signs in factors:
        found = frozenset(a * b for a, b in itertools.product(found, signs))
    return found


def _raised(base: Signs, power: Expr) -> Signs:
    """The signs of a power, wherever it is defined."""
    if power.is_negative and base != ZERO:
        base -= ZERO
    if power.is_Integer:
        return frozenset(sign ** abs(int(power)) for sign in base)
    if -1 in base and not power.is_Rational:
        return ANY
    return POSITIVE if 0 not in base else POSITIVE | ZERO

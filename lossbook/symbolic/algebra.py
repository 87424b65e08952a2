"""Exact algebra on smooth expressions: a normal form, factors, and a test for zero.

An expression is treated as a ratio of polynomials in its symbols, exponentials and logarithms.
If the numerator is the zero polynomial, the expression is zero. No number is ever sampled.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import sympy
from sympy import Expr

type Signs = frozenset[int]
type SignsOf = Callable[[Expr], Signs]
type Factors = tuple[tuple[Expr, int], ...]


def is_undefined(expression: Expr) -> bool:
    """Whether the expression is plainly not a finite real number."""
    return expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I)


def is_zero(expression: Expr, signs: SignsOf) -> bool:
    """True if the expression is zero wherever it is defined. False means only 'not shown'."""
    if expression == 0:
        return True
    if is_undefined(expression):
        return False
    top, bottom, atoms = _polynomials(normalised(expression, signs))
    if bottom == 0:
        return False
    if top != 0 and any(atom.is_Pow for atom in atoms.values()):
        # As an unknown, a root has forgotten what its square is. Multiplying out reminds it.
        top = _polynomials(top.as_expr().xreplace(atoms).expand(log=False))[0]
    return bool(top == 0)


def normalised(expression: Expr, signs: SignsOf) -> Expr:
    """Split logarithms and powers of products, as far as the factors' signs are known."""
    if expression.is_Atom or isinstance(expression, sympy.Derivative | sympy.Integral | sympy.Subs):
        return expression
    if not all(isinstance(argument, Expr) for argument in expression.args):
        return expression
    arguments = [normalised(argument, signs) for argument in expression.args]
    if isinstance(expression, sympy.log):
        return sympy.Add(*(k * _log(x) for x, k in _positive_factors(arguments[0], signs)))
    if isinstance(expression, sympy.exp):
        return sympy.Mul(*(_power(sympy.E, term) for term in _terms(arguments[0])))
    if expression.is_Pow and not expression.exp.is_Integer:
        factors = _positive_factors(arguments[0], signs)
        if any(signs(x) != {1} for x, _ in factors) and not expression.exp.is_Rational:
            return sympy.Pow(*arguments)
        return sympy.Mul(*(_power(x, t) for x, k in factors for t in _terms(k * arguments[1])))
    if expression.is_Function:
        arguments = [sympy.expand(argument, log=False) for argument in arguments]
    return expression.func(*arguments)


@lru_cache(maxsize=4096)
def factorised(expression: Expr) -> Factors:
    """Irreducible factors with their powers, negative in the denominator. The first is a number."""
    top, bottom, atoms = _polynomials(expression)
    if top == 0 or bottom == 0:
        return ((sympy.S.Zero if bottom != 0 else sympy.nan, 1),)
    number = sympy.S.One
    powers: dict[Expr, int] = {}
    for polynomial, side in ((top, 1), (bottom, -1)):
        constant, factors = polynomial.factor_list()
        number *= sympy.QQ.to_sympy(constant) ** side
        for factor, power in factors:
            factor = factor.as_expr().xreplace(atoms)
            if factor.could_extract_minus_sign():
                factor, number = -factor, number * (-1) ** power
            powers[factor] = powers.get(factor, 0) + side * power
    ordered = sorted(powers, key=sympy.default_sort_key)
    return ((number, 1), *((factor, powers[factor]) for factor in ordered if powers[factor]))


def _positive_factors(expression: Expr, signs: SignsOf) -> Factors:
    """Factors whose product is the expression. All but the last are positive."""
    (rest, _), *factors = factorised(expression)
    if not rest.is_Rational or rest == 0:
        return ((rest, 1),)
    primes = sympy.factorrat(abs(rest), limit=1000)
    known = [(sympy.Integer(prime), power) for prime, power in primes.items()]
    rest = sympy.sign(rest)
    for factor, power in factors:
        if (found := signs(factor)) in ({1}, {-1}):
            (sign,) = found
            known.append((sign * factor, power))
            rest *= sympy.Integer(sign) ** power
        else:
            rest *= factor**power
    return (*known, (rest, 1)) if rest != 1 else tuple(known)


def _log(x: Expr) -> Expr:
    if isinstance(x, sympy.exp):
        return x.args[0]
    if x.is_Pow and not x.exp.is_Integer:  # a real power, so its base is not negative
        return x.exp * sympy.log(x.base)
    return sympy.log(x)


def _power(base: Expr, term: Expr) -> Expr:
    """base ** term, with exp(a*log(x)) and x**a written the same way."""
    logs = [x for x in sympy.Mul.make_args(term) if isinstance(x, sympy.log)]
    if base is sympy.E and len(logs) == 1:
        return logs[0].args[0] ** (term / logs[0])
    return base**term


def _terms(expression: Expr) -> tuple[Expr, ...]:
    if not expression.is_polynomial():
        expression = sympy.Mul(*(x**k for x, k in factorised(expression)))
    return sympy.Add.make_args(expression.expand(log=False))


def _polynomials(expression: Expr) -> tuple:
    """Numerator and denominator as polynomials, and the meaning of each stand-in unknown."""
    powers: dict[tuple[Expr, Expr], dict[Expr, Expr]] = {}

    def collect(part: Expr) -> None:
        if part.is_Add or part.is_Mul or part.is_Pow and part.exp.is_Integer:
            for argument in part.args:
                collect(argument)
        elif not part.is_Rational:
            base, exponent = part.as_base_exp()
            multiple, unit = exponent.as_coeff_Mul(rational=True)
            powers.setdefault((base, unit), {})[part] = multiple

    collect(expression)
    # exp(z), exp(-z) and exp(z/2) must all be powers of one unknown.
    stand_ins: dict[Expr, Expr] = {}
    atoms = {}
    for i, (base, unit) in enumerate(sorted(powers, key=sympy.default_sort_key)):
        parts, unknown = powers[base, unit], sympy.Symbol(f"unknown {i}")
        step = sympy.Rational(
            math.gcd(*(k.p for k in parts.values())), math.lcm(*(k.q for k in parts.values()))
        )
        atoms[unknown] = base ** (unit * step)
        stand_ins |= {part: unknown ** (multiple / step) for part, multiple in parts.items()}
    ring = sympy.ring(list(atoms) or "unknown", sympy.QQ)[0]

    def ratio(part: Expr) -> tuple:
        if part in stand_ins:
            unknown, power = stand_ins[part].as_base_exp()
            return raised((ring(unknown), ring.one), power)
        if part.is_Rational:
            return ring(part), ring.one
        if part.is_Pow:
            return raised(ratio(part.base), part.exp)
        top, bottom = ratio(part.args[0])
        for a, b in map(ratio, part.args[1:]):
            if part.is_Mul:
                top, bottom = top * a, bottom * b
            elif b == 0 or bottom == 0:
                return ring.one, ring.zero
            else:
                _, mine, theirs = bottom.cofactors(b)
                top, bottom = top * theirs + a * mine, bottom * theirs
        return top, bottom

    def raised(pair: tuple, power: Expr) -> tuple:
        top, bottom = pair if power > 0 else pair[::-1]
        return top ** abs(int(power)), bottom ** abs(int(power))

    return (*ratio(expression), atoms)

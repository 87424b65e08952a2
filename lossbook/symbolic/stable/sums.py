"""Rewrite sums in which nearly equal numbers would be subtracted.

A sum is held as {part that varies: its constant coefficient}, with the constant term under
the key 1. That hides how it was bracketed and scaled. Each rule returns an equal sum, or None.
"""

from collections import defaultdict
from itertools import permutations

import sympy as sp

from lossbook.symbolic.stable.functions import (
    ExpExcess,
    Expm1,
    Log1p,
    LogCosh,
    LogDeficit,
    Pow1pm1,
    Sigmoid,
    Softplus,
)

type Terms = dict[sp.Expr, sp.Expr]
ONE = sp.S.One


def stable_sum(expr: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """Apply the rules until none is left that applies. Each leaves fewer terms to cancel."""
    for rule in (_exchange, _complement, _opposite_sigmoids, _common_power):
        rewritten = rule(_terms(expr, variable), variable)
        if rewritten is not None:
            return stable_sum(_sum(_terms(rewritten, variable)), variable)
    gathered = _sum(_terms(expr, variable))
    return gathered if sp.count_ops(gathered) < sp.count_ops(expr) else expr


def _terms(expr: sp.Expr, variable: sp.Symbol) -> Terms:
    found = defaultdict(list)
    pending = [(ONE, expr)]
    while pending:
        scale, term = pending.pop()
        coefficient, part = term.as_independent(variable, as_Add=False)
        if part.is_Add:
            pending += [(scale * coefficient, inner) for inner in part.args]
        elif term != 0:
            found[part].append(scale * coefficient)
    terms = {part: _total(found[part]) for part in sorted(found, key=sp.default_sort_key)}
    return {part: coefficient for part, coefficient in terms.items() if coefficient != 0}


def _total(coefficients: list[sp.Expr]) -> sp.Expr:
    total = sp.Add(*coefficients)
    return min(total, sp.expand_mul(total), key=sp.count_ops) if total.is_Add else total


def _sum(terms: Terms) -> sp.Expr:
    return sp.Add(*(coefficient * part for part, coefficient in terms.items()))


def _equivalents(part: sp.Expr, variable: sp.Symbol) -> list[sp.Expr]:
    """Other ways to write `part`, each as something simple plus a stable remainder."""
    if part.is_Pow and not part.exp.has(variable):
        base, a = part.args
        if isinstance(base, sp.tanh) and a == 2:
            return [1 - 4 * Sigmoid(2 * base.args[0]) * Sigmoid(-2 * base.args[0])]
        constant, u = base.as_independent(variable, as_Add=True)
        if not constant.is_positive:
            return []
        if a.is_Integer and 1 < a <= 8:
            return [
                constant**a + u * sp.Add(*(constant ** (a - 1 - k) * base**k for k in range(a)))
            ]
        if a == -1:
            return [1 / constant - u / (constant * base)]
        return [] if a.is_integer else [constant**a + constant**a * Pow1pm1(u / constant, a)]
    if len(part.args) != 1:
        return []
    (u,) = part.args
    return {
        sp.exp: lambda: [1 + Expm1(u)],
        Expm1: lambda: [u + ExpExcess(u)],
        Log1p: lambda: [u - LogDeficit(u)],
        sp.cosh: lambda: [1 + 2 * sp.sinh(u / 2) ** 2],
        sp.cos: lambda: [1 - 2 * sp.sin(u / 2) ** 2],
        sp.tanh: lambda: [1 - 2 * Sigmoid(-2 * u), 2 * Sigmoid(2 * u) - 1],
        sp.erf: lambda: [1 - sp.erfc(u), sp.erfc(-u) - 1],
        Sigmoid: lambda: [1 - Sigmoid(-u), (1 + sp.tanh(u / 2)) / 2],
        Softplus: lambda: [u + Softplus(-u), u / 2 + sp.log(2) + LogCosh(u / 2)],
    }.get(part.func, list)()


def _exchange(terms: Terms, variable: sp.Symbol) -> sp.Expr | None:
    """Take an equivalent whose simple part cancels exactly, as the 1 does in e^u - 1."""
    candidates = [
        _terms(_sum(terms | {part: 0}) + coefficient * equivalent, variable)
        for part, coefficient in terms.items()
        for equivalent in _equivalents(part, variable)
        if len(terms) > 1
    ]
    shortest = min(candidates, key=len, default=terms)
    return _sum(shortest) if len(shortest) < len(terms) else None


def _complement(terms: Terms, variable: sp.Symbol) -> sp.Expr | None:
    """σ(u) - y = (1 - y) σ(u) - y σ(-u), and the same for softplus(u) - y u and e^u - 1 - y."""
    for part in terms:
        if isinstance(part, sp.exp) and -terms[part] in sp.Add.make_args(terms.get(ONE, 0)):
            return _sum(terms | {part: 0}) + terms[part] * (1 + Expm1(part.args[0]))
        if isinstance(part, Sigmoid) and ONE in terms:
            return _sum(terms | {ONE: 0}) + terms[ONE] * (part + Sigmoid(-part.args[0]))
        if isinstance(part, Softplus):
            (u,) = part.args
            linear = _terms(u, variable)
            key = next(key for key in linear if key != ONE)
            if len(linear) == 1 and key in terms:
                return _sum(terms | {key: 0}) + terms[key] / linear[key] * (part - Softplus(-u))
    return None


def _opposite_sigmoids(terms: Terms, variable: sp.Symbol) -> sp.Expr | None:
    """σ(u) - σ(-u) = tanh(u/2), also under a common factor."""
    for first, second in permutations(terms, 2):
        if terms[first] + terms[second] != 0:
            continue
        for sigmoid in first.atoms(Sigmoid):
            (u,) = sigmoid.args
            if first * Sigmoid(-u) == second * sigmoid:
                rest = _sum(terms | {first: 0, second: 0})
                return rest + terms[first] * first / sigmoid * sp.tanh(u / 2)
    return None


def _common_power(terms: Terms, variable: sp.Symbol) -> sp.Expr | None:
    """Put terms over a common denominator, if something then cancels in the numerator.

    The quotient rule leaves such sums: 1/√(1 + r²) - r²/(1 + r²)^1.5 is (1 + r²)^-1.5.
    """
    factors = {factor for part in terms for factor in sp.Mul.make_args(part)}
    bases = {x.base for x in factors if x.is_Pow and x.base.is_polynomial(variable)}
    for base in sorted((base for base in bases if base.is_Add), key=sp.default_sort_key):
        powers = [sp.sympify(part.as_powers_dict().get(base, 0)) for part in terms]
        steps = [sp.expand(power - powers[0]) for power in powers]
        if not all(step.is_Integer and abs(step) <= 4 for step in steps) or not any(steps):
            continue
        numerators = [
            sp.expand(coefficient * part / base**power * base ** (step - min(steps)))
            for (part, coefficient), power, step in zip(terms.items(), powers, steps, strict=True)
        ]
        total = sp.Add(*numerators)
        apart = {term for numerator in numerators for term in _terms(numerator, variable)}
        if len(_terms(total, variable)) < len(apart):
            return sp.factor_terms(total) * base ** (powers[0] + min(steps))
    return None

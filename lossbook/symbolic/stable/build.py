"""From a formula to checked NumPy code for its value and its first two derivatives."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import sympy as sp

from lossbook.core.domains import Domain
from lossbook.symbolic.notation import exact
from lossbook.symbolic.stable.check import PARTS, Doubt, Oracle, probes
from lossbook.symbolic.stable.code import RESERVED, F, M, R, Y, compile_numpy, require_known
from lossbook.symbolic.stable.functions import NearestZero, Where
from lossbook.symbolic.stable.pieces import by_label, one_sided, split, to_switches
from lossbook.symbolic.stable.precise import Values, limit
from lossbook.symbolic.stable.rewrite import stabilise

type Code = Callable[[np.ndarray, np.ndarray], np.ndarray]
# An expression, its variable, and that one's slope in f.
type Form = tuple[sp.Expr, sp.Symbol, sp.Expr]


@dataclass(frozen=True)
class Kernel:
    """Code for one derivative, with the expression behind it and what the check found."""

    order: int
    expr: sp.Expr
    values: Values
    function: Code
    doubts: tuple[Doubt, ...]

    def __call__(self, y: np.ndarray, f: np.ndarray) -> np.ndarray:
        # float32 is worked in float64, where the check was made, and rounded at the end.
        y64, f64 = np.broadcast_arrays(np.asarray(y, dtype=float), np.asarray(f, dtype=float))
        with np.errstate(all="ignore"):
            result = np.asarray(self.function(y64, f64))
            lost = np.isnan(result)
            if lost.any():
                points, back = np.unique(np.c_[y64[lost], f64[lost]], axis=0, return_inverse=True)
                result[lost] = np.array([self._rescue(*p) for p in points.tolist()])[back.ravel()]
            return result.astype(f.dtype, copy=False)

    def _rescue(self, y: float, f: float) -> float:
        """0 × ∞ and 0/0 often have a limit, which mpmath can find, slowly."""
        result = limit(self.expr, self.values, y, f)
        if math.isnan(result):
            raise ValueError(
                f"the formula's {PARTS[self.order]} is not a real number at y_true = {y:g}, "
                f"y_pred = {f:g}: keep to inputs where it is, and declare them in `domains`"
            )
        return result


@functools.lru_cache(maxsize=256)
def build(
    formula: sp.Expr, settings: tuple[tuple[str, float], ...], targets: Domain, predictions: Domain
) -> tuple[Kernel, ...]:
    """Kernels for the value, gradient and second derivative.

    Each is the first of a few equal forms to pass the check, or else the one that fails least.
    """
    names, parameters = {"y": Y, "f": F}, dict(settings)
    for name, value in parameters.items():
        spelling = name
        while spelling in RESERVED or (spelling != name and spelling in parameters):
            spelling += "_"
        names[name] = sp.Symbol(spelling, positive=True if value > 0 else None)
    values = {names[name]: sp.Rational(value) for name, value in parameters.items()}
    written = to_switches(exact(formula))
    require_known(written)
    written = written.xreplace({symbol: names[symbol.name] for symbol in written.free_symbols})

    points = probes(targets, predictions)
    ys, fs = np.array(points).T
    kernels = []
    for order in range(3):
        oracle = Oracle(order, _at_kinks(_plain(written, order), F, order), values, points)
        if order == 0 and not any(x is not None and math.isfinite(x) for x in oracle.exact):
            raise ValueError(
                f"With the parameters {parameters}, the formula is not a real number at any input "
                "that was tried. Check for a division by zero, and declare its `domains`."
            )
        attempts = []
        for derivative, variable, chain in _forms(written, order, targets.values):
            expr = _at_kinks(derivative, variable, order) * chain**order
            function = _compile(expr, derivative * chain**order, values)
            with np.errstate(all="ignore"):
                failures = oracle.doubts(function(ys, fs))
            # A NaN counts against a form, but is no doubt: the kernel will turn to mpmath there.
            doubts = [d for d in failures if not math.isnan(d.found) or math.isnan(d.exact)]
            kernel = Kernel(order, expr, values, function, tuple(doubts))
            attempts.append((bool(doubts), len(failures), kernel))
            if all(math.isnan(failure.exact) for failure in failures):
                break
        kernels.append(min(attempts, key=lambda attempt: attempt[:2])[2])
    return tuple(kernels)


def _plain(expr: sp.Expr, order: int) -> sp.Expr:
    return expr if order == 0 else _plain(expr, order - 1).diff(F)


def _compile(expr: sp.Expr, between_knots: sp.Expr, values: Values) -> Code:
    """Code for `expr`. Most of a derivative is there to settle ties, so only ties pay for it."""
    complete = compile_numpy(expr, values)
    switches = {where.args[0] for where in between_knots.atoms(Where)}
    # Whether a sum of three terms is exactly 0 can depend on the order in which they are added.
    if expr == between_knots or any(len(sp.Add.make_args(switch)) > 2 for switch in switches):
        return complete
    quick = compile_numpy(between_knots, values)
    gaps = [compile_numpy(switch, values) for switch in switches if switch.has(F, R, M)]

    def function(y: np.ndarray, f: np.ndarray) -> np.ndarray:
        result, tied = np.asarray(quick(y, f)), np.zeros(f.shape, dtype=bool)
        for gap in gaps:
            tied |= ~(abs(gap(y, f)) > 0)  # ∞ - ∞ is a tie too.
        if tied.any():
            result[tied] = complete(y[tied], f[tied])
        return result

    return function


def _forms(written: sp.Expr, order: int, labels: tuple[float, ...] | None) -> Iterator[Form]:
    """Equal forms of a derivative: the stable one, that piece by piece, and the plain one."""
    expr, variable, chain = _inner(written)
    yield _stable(expr, variable, order), variable, chain
    if labels and expr.has(Y):
        pieces = split(by_label(written, Y, labels), depth=len(labels) + 1)
        yield _stable(pieces, F, order), F, sp.S.One
    elif expr.has(Where):
        yield _stable(split(expr), variable, order), variable, chain
    yield _plain(written, order), F, sp.S.One


def _inner(expr: sp.Expr) -> Form:
    """The formula in the residual or the margin alone if it can be, and that one's slope in f."""
    for variable, prediction, chain in ((R, R + Y, sp.S.One), (M, M / Y, Y)):
        changed = expr.xreplace({F: prediction})
        if changed.has(Y):
            changed = sp.expand_mul(changed)
        if not changed.has(Y) and expr.has(Y):
            return changed, variable, chain
    return expr, F, sp.S.One


def _stable(expr: sp.Expr, variable: sp.Symbol, order: int) -> sp.Expr:
    expr = stabilise(expr, variable)
    for _ in range(order):
        expr = stabilise(expr.diff(variable), variable)
    return expr


def _at_kinks(derivative: sp.Expr, variable: sp.Symbol, order: int) -> sp.Expr:
    """At a kink take the subgradient nearest zero, and the second derivative from the right."""
    if order == 0:
        return derivative
    right = one_sided(derivative, variable, 1)
    return NearestZero(one_sided(derivative, variable, -1), right) if order == 1 else right

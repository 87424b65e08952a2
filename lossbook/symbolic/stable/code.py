"""Print a stabilised formula as a Python function for NumPy, PyTorch or JAX."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter
lazy from scipy import special

from lossbook.core import stable
from lossbook.symbolic.stable import helpers
from lossbook.symbolic.stable.functions import (
    ExpExcess,
    Expm1,
    Log1p,
    LogDeficit,
    Pow1pm1,
    Sigmoid,
    Softplus,
    Times,
    Where,
)

# No assumptions, so that SymPy never brings Abs or sign back into a rewritten formula.
Y, F, R, M = sp.symbols("y f r m")
INNER = {R: F - Y, M: Y * F}

ARRAY_FUNCTIONS = {
    **{name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: name for name in ("asin", "acos", "atan", "asinh", "acosh", "atanh")},
    "Log1p": "log1p",
    "Expm1": "expm1",
}
SPECIAL_FUNCTIONS = {
    "erf": "erf",
    "erfc": "erfc",
    "loggamma": "gammaln",
    "polygamma": "polygamma",
    "LogNormalCdf": "log_ndtr",
}
HELPERS = {
    "Sigmoid": "sigmoid",
    "Softplus": "softplus",
    "LogCosh": "log_cosh",
    "ExpExcess": "exp_excess",
    "NearestZero": "nearest_zero",
}
RESERVED = {"y", "f", "r", "m", "np", "jnp", "jax", "torch", "math", "special", "abs"}
RESERVED |= {*HELPERS.values(), "kernel", "value", "slope", "curvature", "loss", "with_slope"}


def require_known(expr: sp.Expr) -> None:
    """Refuse a formula that uses a function for which no code can be written."""
    known = {*ARRAY_FUNCTIONS, *SPECIAL_FUNCTIONS, "Add", "Mul", "Pow", "Where"}
    for node in sp.preorder_traversal(expr):
        name = type(node).__name__
        if node in (sp.I, sp.zoo):
            raise ValueError("The formula is not real: it holds √-1 or a division by zero.")
        if node.args and name not in known:
            raise ValueError(
                f"The formula uses {name}, for which there is no NumPy code here. It may use "
                "powers, exp, log, sin, cos, tan, sinh, cosh, tanh and their inverses, erf, erfc, "
                "loggamma, Abs, sign, Max, Min, Heaviside, Piecewise, sigma, softplus and clip."
            )


@dataclass
class Printer(StrPrinter):
    """Python source for an expression. `module` is the array library's name in that source."""

    module: str

    def __post_init__(self) -> None:
        super().__init__()

    def _print_Function(self, expr: sp.Expr) -> str:
        name = type(expr).__name__
        arguments = ", ".join(map(self._print, expr.args))
        if name in HELPERS:
            if name == "NearestZero":
                arguments = ", ".join(map(self.array, expr.args))
            return f"{HELPERS[name]}({arguments})"
        if name in SPECIAL_FUNCTIONS:
            return f"special.{SPECIAL_FUNCTIONS[name]}({arguments})"
        return f"{self.module}.{ARRAY_FUNCTIONS[name]}({arguments})"

    def _print_Pow(self, expr: sp.Expr, rational: bool = False) -> str:
        base, power = expr.args
        if abs(power) == sp.S.Half:
            root = f"{self.module if _varies(base) else 'math'}.sqrt({self._print(base)})"
            return root if power > 0 else f"1/{root}"
        if power.is_Integer and 2 < power <= 4 and base.is_Symbol:
            return f"({'*'.join([self._print(base)] * int(power))})"  # NumPy's ** is far slower.
        return super()._print_Pow(expr, rational=True)

    def _print_Where(self, expr: Where) -> str:
        switch, above, otherwise = expr.args
        if expr.is_abs:
            return f"abs({self._print(switch)})"
        terms = sp.Add.make_args(switch)
        smaller = -sp.Add(*(term for term in terms if term.could_extract_minus_sign()))
        larger = switch + smaller
        test = f"{self._print(larger)} > {self._print(smaller)}"
        if not _varies(larger):
            test = f"{self._print(smaller)} < {self._print(larger)}"
        # Given two plain numbers, PyTorch would choose its default precision and not f's.
        first = self._print(above) if _varies(otherwise) else self.array(above)
        return f"{self.module}.where({test}, {first}, {self._print(otherwise)})"

    def _print_Times(self, expr: Times) -> str:
        a, b = (self.parenthesize(arg, PRECEDENCE["Mul"], strict=True) for arg in expr.args)
        return f"{self.module}.where({a} == 0, 0, {a}*{b})"

    def _print_Float(self, expr: sp.Float) -> str:
        return repr(float(expr))

    def _print_NaN(self, expr: sp.Expr) -> str:
        return "math.nan"

    def _print_Infinity(self, expr: sp.Expr) -> str:
        return "math.inf"

    def _print_NegativeInfinity(self, expr: sp.Expr) -> str:
        return "-math.inf"

    def _print_Pi(self, expr: sp.Expr) -> str:
        return "math.pi"

    def _print_Exp1(self, expr: sp.Expr) -> str:
        return "math.e"

    def array(self, expr: sp.Expr) -> str:
        """Source whose value is an array even if `expr` is a constant."""
        if _varies(expr):
            return self._print(expr)
        return f"{self.module}.full_like(f, {self._print(expr)})"


class _Constant(sp.Symbol):
    """A parameter, or anything else that is one plain number in generated code."""


def _varies(expr: sp.Expr) -> bool:
    return any(not isinstance(symbol, _Constant) for symbol in expr.free_symbols)


def _lower(expr: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Replace what no library has, and work out what depends on the parameters alone."""
    if expr in values:
        return _Constant(expr.name)
    if not expr.has(Y, F, R, M) and (expr.is_Function or expr.is_Rational and expr.q > 1000):
        return sp.N(expr.xreplace(values), 20)
    if not expr.args:
        return expr
    if isinstance(expr, Where) and not expr.args[0].has(Y, F, R, M):
        return _lower(expr.args[1 if expr.args[0].xreplace(values) > 0 else 2], values)
    args = [_lower(arg, values) for arg in expr.args]
    if isinstance(expr, Pow1pm1):
        return Expm1(args[1] * Log1p(args[0]))
    if isinstance(expr, LogDeficit):
        return ExpExcess(Log1p(args[0]))
    if expr.is_Pow and isinstance(args[0], Sigmoid) and not expr.exp.xreplace(values).is_Integer:
        return sp.exp(-args[1] * Softplus(-args[0].args[0]))  # σ underflows before its root does.
    if expr.is_Mul:
        weights = [x for x in args if x.has(Y) and not x.has(F, R, M) and x.is_polynomial(Y)]
        others = [x for x in args if x not in weights]
        if weights and any(map(_can_be_infinite, others)):
            return Times(sp.Mul(*weights), sp.Mul(*others))
    return expr.func(*args)


def _can_be_infinite(factor: sp.Expr) -> bool:
    if factor.is_Pow:
        return bool(factor.exp.is_negative) and factor.base.has(F) and not factor.has(Y)
    return isinstance(factor, sp.log | Log1p)


def function_source(
    name: str, expr: sp.Expr, values: Mapping[sp.Symbol, sp.Expr], module: str
) -> str:
    """The source of `def name(y, f)`, in which the parameters are free names."""
    taken = {symbol.name for symbol in values}
    names = (t for t in sp.numbered_symbols("t") if t.name not in taken)
    steps, (result,) = sp.cse(_lower(expr, values), symbols=names, order="none")
    # A shared step that is a plain number or a change of sign reads better in place.
    kept: list[tuple[sp.Expr, sp.Expr]] = [item for item in INNER.items() if expr.has(item[0])]
    inlined: dict[sp.Expr, sp.Expr] = {}
    for symbol, step in steps:
        step = step.xreplace(inlined)
        if _varies(step) and not (-step).is_Symbol:
            kept.append((symbol, step))
        else:
            inlined[symbol] = step
    printer = Printer(module)
    lines = [f"def {name}(y, f):"]
    lines += [f"    {symbol} = {printer.doprint(step)}" for symbol, step in kept]
    copy = "1.0*" if result in (Y, F) else ""  # Never hand back an argument itself.
    return "\n".join([*lines, f"    return {copy}{printer.array(result.xreplace(inlined))}\n"])


def compile_numpy(
    expr: sp.Expr, values: Mapping[sp.Symbol, sp.Expr]
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A NumPy function of (y, f). It evaluates every piece, so call it with warnings off."""
    source = function_source("kernel", expr, values, "np")
    namespace = {symbol.name: float(value) for symbol, value in values.items()}
    scope = {**vars(helpers), "sigmoid": stable.sigmoid, "softplus": stable.softplus}
    scope |= {**namespace, "math": math}
    if "special." in source:
        scope["special"] = special
    exec(source, scope)
    return scope["kernel"]

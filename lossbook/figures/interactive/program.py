"""A figure's formulas: written in SymPy, then printed as JavaScript and as Python."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.symbol import Str
from sympy.printing.jscode import JavascriptCodePrinter
from sympy.printing.pycode import PythonCodePrinter

from . import numerics

type Definitions = Mapping[sp.Symbol, Any]


class Call(sp.Expr):
    """A call of a routine in `numerics`. Its first argument is the routine's name."""

    is_commutative = True
    is_number = False
    is_real = True


def call(routine: Callable[..., Any], *arguments: Any) -> Call:
    """A routine of `numerics`, applied to expressions, `Lambda`s and nested tuples of them."""
    return Call(Str(routine.__name__), *map(nested, arguments))


def nested(value: Any) -> sp.Basic:
    """Nested lists and tuples of numbers and expressions, as one SymPy object."""
    if isinstance(value, list | tuple):
        return sp.Tuple(*map(nested, value))
    return sp.sympify(value, strict=True)


class _Printer:
    """What the two languages write alike."""

    _print: Callable[[Any], str]

    def _list(self, items: Sequence[Any]) -> str:
        return ", ".join(map(self._print, items))

    def _print_Tuple(self, items: sp.Tuple) -> str:
        return f"[{self._list(items)}]"

    def _print_Call(self, expr: Call) -> str:
        return f"{expr.args[0]}({self._list(expr.args[1:])})"

    def _print_Float(self, number: sp.Float) -> str:
        return repr(float(number))


class _JavaScript(_Printer, JavascriptCodePrinter):
    def _print_Lambda(self, function: sp.Lambda) -> str:
        return f"({self._list(function.variables)}) => {self._print(function.expr)}"

    def _print_Pow(self, expr: sp.Pow) -> str:
        # Math.pow takes several times as long as a multiplication, and most losses square.
        return f"square({self._print(expr.base)})" if expr.exp == 2 else super()._print_Pow(expr)

    def _print_NaN(self, _: Any) -> str:
        return "NaN"


class _Python(_Printer, PythonCodePrinter):
    def _print_Lambda(self, function: sp.Lambda) -> str:
        return f"lambda {self._list(function.variables)}: {self._print(function.expr)}"


def needed(definitions: Definitions, result: sp.Basic) -> list[tuple[sp.Symbol, sp.Basic]]:
    """The definitions on which a result rests, in order. Each may use those before it."""
    wanted, kept = set(result.free_symbols), []
    for symbol, value in reversed(list(definitions.items())):
        if symbol in wanted:
            kept.append((symbol, nested(value)))
            wanted |= nested(value).free_symbols
    return kept[::-1]


def inputs_of(definitions: Definitions, result: Any) -> set[sp.Symbol]:
    """The symbols on which a result depends, other than the defined ones."""
    parts = [value for _, value in needed(definitions, nested(result))]
    return nested([result, parts]).free_symbols - set(definitions)


def javascript(inputs: Sequence[sp.Symbol], definitions: Definitions, result: Any) -> str:
    """A JavaScript function from the inputs to the result.

    >>> a, b = sp.symbols("a b")
    >>> print(javascript([a], {b: sp.exp(a)}, [b, 2 * a]))
    (a) => { const b = Math.exp(a); return [b, 2*a]; }
    """
    functions = {"log1p": "Math.log1p", "expm1": "Math.expm1"}
    code = _JavaScript({"strict": True, "user_functions": functions}).doprint
    result = nested(result)
    steps = [f"const {code(name)} = {code(value)};" for name, value in needed(definitions, result)]
    source = f"({', '.join(map(code, inputs))}) => {{ {' '.join(steps)} return {code(result)}; }}"
    return " ".join(source.split())


def evaluate(inputs: Mapping[sp.Symbol, float], definitions: Definitions, result: Any) -> Any:
    """What `javascript`'s function returns for these inputs, worked out in Python."""
    function = sp.lambdify(
        list(inputs),
        nested(result),
        modules=[vars(numerics), {"max": max, "min": min}, "numpy"],
        printer=_Python({"fully_qualified_modules": False, "inline": True}),
        cse=lambda expr: (needed(definitions, expr), expr),
        use_imps=False,
        docstring_limit=0,
    )
    with np.errstate(all="ignore"):  # as in JavaScript, overflow gives infinity and 0/0 NaN
        return function(*map(np.float64, inputs.values()))

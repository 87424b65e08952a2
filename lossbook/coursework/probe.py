"""Try an answer on some inputs, and report what it gave as plain data.

Nothing here knows a right answer, so this is the half of checking that runs beside a student's
code in the sandbox. A task is one of

    {"kind": "number"}
    {"kind": "formula", "symbols": [name, ...], "cases": [[rational, ...], ...]}
    {"kind": "code", "outputs": [name, ...], "cases": [[argument, ...], ...]}

and a report is `{"blank": True}`, `{"problem": text}`, or `{"rows": [...]}` with a row for each
case. A row is the text of an error, or a list with an item for each output: numbers in nested
lists, or None where the output was left as `...`.
"""

import ast
import copy
import dis
import inspect
import math
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
lazy import sympy as sp

from lossbook.core.calculus import symbol

type Task = dict[str, Any]
type Report = dict[str, Any]

MOST_NUMBERS = 10_000
NO_RETURN = "it returned None"


class Unusable(Exception):
    """The answer is not the sort of thing that was asked for."""


def probe(task: Task, answer: Any) -> Report:
    """What `answer` gives on each of the task's cases."""
    if answer is ... or answer is None:
        return {"blank": True}
    method = {"number": _number, "formula": _formula, "code": _code}[task["kind"]]
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return method(task, answer)
    except Unusable as problem:
        return {"problem": str(problem)}


def describe_error(error: BaseException) -> str:
    return textwrap.shorten(f"{type(error).__name__}: {error}", 200, placeholder=" …")


def _holds_blank(answer: Any) -> bool:
    if isinstance(answer, list | tuple):
        return not answer or any(map(_holds_blank, answer))
    return answer is ...


def _numbers(value: Any) -> Any:
    if value is None or isinstance(value, str | bytes):
        raise Unusable(f"{type(value).__name__} is not a number")
    try:
        with warnings.catch_warnings(action="error"):  # dropping an imaginary part only warns
            array = np.asarray(value, dtype=float)
    except TypeError, ValueError, OverflowError, Warning:
        raise Unusable(f"this {type(value).__name__} is not a number or an array") from None
    if array.size > MOST_NUMBERS:
        raise Unusable(f"an array of shape {array.shape} is far too large")
    return array.tolist()


def _number(task: Task, answer: Any) -> Report:
    return {"blank": True} if _holds_blank(answer) else {"rows": [[_numbers(answer)]]}


def by_name(expression: Any) -> Any:
    """The expression with every symbol real, so that symbols of one name are the same."""
    return expression.xreplace({s: symbol(s.name) for s in expression.free_symbols})


def expressions(answer: Any) -> list[Any]:
    """The SymPy expressions in an answer, with their symbols matched by name."""
    answer = getattr(answer, "result", answer)
    several = isinstance(answer, list | tuple | sp.MatrixBase)
    found = []
    for item in sp.flatten(answer) if several else [answer]:
        try:
            item = sp.sympify(item, strict=True)
        except sp.SympifyError:
            item = None
        if not isinstance(item, sp.Expr):
            raise Unusable("give a SymPy expression, such as 2 * r, not text or an equation")
        if item.has(sp.Derivative):
            raise Unusable("the formula still holds a derivative, which is for you to work out")
        found.append(by_name(item))
    return found


def value_at(expression: Any, point: dict[Any, Any]) -> float:
    """An expression's value, or NaN where it has no real one."""
    try:
        return float(expression.xreplace(point).evalf(17))
    except TypeError, ValueError, ArithmeticError:
        return math.nan


def _formula(task: Task, answer: Any) -> Report:
    if _holds_blank(answer):
        return {"blank": True}
    parts = [part.doit() if part.has(sp.Sum) else part for part in expressions(answer)]
    names = task["symbols"]
    if strangers := sorted({s.name for part in parts for s in part.free_symbols} - set(names)):
        allowed = ", ".join(names) or "numbers"
        raise Unusable(f"the formula uses {', '.join(strangers)}. Write it in {allowed} alone")
    symbols = [symbol(name) for name in names]
    rows = []
    for case in task["cases"]:
        point = dict(zip(symbols, map(sp.Rational, case), strict=True))
        values = [value_at(part, point) for part in parts]
        rows.append([values[0] if len(values) == 1 else values])
    return {"rows": rows}


def body_of(function: Callable[..., Any]) -> str | None:
    """A function's statements without comments, layout or docstring, if its source is at hand."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except OSError, TypeError, SyntaxError, IndexError:
        return None
    if not isinstance(definition, ast.FunctionDef):
        return None
    start = 0 if ast.get_docstring(definition) is None else 1
    return "\n".join(map(ast.unparse, definition.body[start:]))


def _does_nothing(function: Callable[..., Any]) -> bool:
    """Whether a function compiles as an empty one does. The bytecode differs between Pythons."""

    def steps(f: Callable[..., Any]) -> list[tuple[str, Any]]:
        return [(s.opname, s.argval) for s in dis.get_instructions(f) if s.opname != "NOP"]

    return inspect.isfunction(function) and steps(function) == steps(lambda: None)


def _call(function: Callable[..., Any], case: list[Any], outputs: list[str]) -> str | list[Any]:
    arguments = [np.array(a) if isinstance(a, list) else copy.deepcopy(a) for a in case]
    try:
        result = function(*arguments)
    except MemoryError:
        raise
    except NotImplementedError:
        result = ...
    except (Exception, SystemExit) as error:
        if "'ellipsis'" not in str(error) and "type ellipsis" not in str(error):
            return f"it raised {describe_error(error)}"
        result = ...
    if result is ...:
        return [None] * len(outputs)
    if result is None:
        return NO_RETURN
    if len(outputs) == 1:
        result = [result]
    elif not isinstance(result, tuple | list) or len(result) != len(outputs):
        return f"it did not return the {len(outputs)} items ({', '.join(outputs)})"
    try:
        return [None if _holds_blank(item) else _numbers(item) for item in result]
    except Unusable as problem:
        return f"its result cannot be used: {problem}"


def _code(task: Task, answer: Any) -> Report:
    if not callable(answer):
        raise Unusable("give the function itself, without calling it")
    rows = [_call(answer, case, task["outputs"]) for case in task["cases"]]
    if _does_nothing(answer) and all(row == NO_RETURN for row in rows):
        return {"blank": True}
    return {"rows": rows, "body": body_of(answer)}

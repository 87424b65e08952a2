"""An answer on a loss's card, and the sentences that answers are written in."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sympy
from sympy.printing.str import StrPrinter

from lossbook.symbolic import latex
from lossbook.symbolic.display import listed

type Status = Literal["proved", "refuted", "numerical evidence", "undecided"]


class Words(NamedTuple):
    """The same words twice: with $LaTeX$ for the page, and in plain text for a terminal."""

    page: str
    plain: str


@dataclass(frozen=True, repr=False)
class Answer:
    """A `value` for programs, `words` for people, and how far they can be trusted.

    A refutation has a `witness`, from names to exact values. An answer is true if its value is.
    """

    value: Any
    status: Status
    words: Words
    witness: dict[str, Any] | None = None

    def __bool__(self) -> bool:
        return bool(self.value)

    def __repr__(self) -> str:
        if self.status == "refuted":
            return f"Refuted: {self.words.plain.removeprefix('No: ')}"
        return f"{self.words.plain} [{self.status}]"


def say(template: str, *parts: Any) -> Words:
    """Fill a template with SymPy expressions, other words, or lists of either."""
    words = [_words(part) for part in parts]
    return Words(
        template.format(*(x.page for x in words)), template.format(*(x.plain for x in words))
    )


def equals(left: Any, right: Any) -> Words:
    """The statement left = right."""
    return _relation(left, "=", "=", right)


def tends(left: Any, right: Any) -> Words:
    """The statement that left tends to right."""
    return _relation(left, r"\to", "->", right)


def at(point: dict[str, Any]) -> Words:
    """A point: y = 0 and f = 2."""
    return say("{}", [equals(sympy.Symbol(name), value) for name, value in point.items()])


def about(number: float) -> sympy.Expr:
    """A computed number, rounded far enough to be the same on every machine."""
    return sympy.Float(f"{round(float(number), 6) + 0.0:.2g}")


def plain(expression: Any) -> str:
    """An expression as a terminal shows it."""
    return _Plain({"full_prec": False}).doprint(expression)


class _Plain(StrPrinter):
    def _print_And(self, expr: Any) -> str:
        return " and ".join(sorted(map(self._print, expr.args), reverse=True))

    def _print_Infinity(self, expr: Any) -> str:
        return "inf"

    def _print_NegativeInfinity(self, expr: Any) -> str:
        return "-inf"


def _relation(left: Any, tex: str, text: str, right: Any) -> Words:
    left, right = _decimal(left), _decimal(right)
    return Words(f"${latex(left)} {tex} {latex(right)}$", f"{plain(left)} {text} {plain(right)}")


def _words(part: Any) -> Words:
    if isinstance(part, Words):
        return part
    if isinstance(part, str):
        return Words(part, part)
    if isinstance(part, list):
        words = [_words(item) for item in part]
        return Words(listed([x.page for x in words]), listed([x.plain for x in words]))
    return Words(f"${latex(_decimal(part))}$", plain(_decimal(part)))


def _decimal(expression: Any) -> sympy.Basic:
    """Write 937/200 as 4.685, as the reader did, and a long exact number as a short one."""
    expression = sympy.sympify(expression)
    if expression.is_number and expression.is_finite and sympy.count_ops(expression) > 4:
        return expression.evalf(3)
    powers = {power.exp for power in expression.atoms(sympy.Pow)}
    fractions = [x for x in expression.atoms(sympy.Rational) - powers if x.q not in (1, 3)]
    return expression.xreplace({x: sympy.Float(x, 4) for x in fractions})

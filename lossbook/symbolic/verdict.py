"""The outcome of checking a claim."""

from dataclasses import dataclass
from typing import Any, Literal

import sympy

type Status = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True, repr=False)
class Verdict:
    """Proved, refuted or undecided. It is true only if proved.

    A refutation has a `counterexample`, from each symbol's name to an exact value, and what was
    `expected` and `claimed` there. At a kink, `expected` is the pair of one-sided slopes.
    """

    status: Status
    reason: str
    counterexample: dict[str, sympy.Expr] | None = None
    expected: Any = None
    claimed: Any = None

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return f"{self.status.capitalize()}: {self.reason}."


def number_text(number: sympy.Expr, digits: int = 4) -> str:
    """A number for a message: exact if that is short, and otherwise rounded."""
    if not number.is_finite or not number.is_real:
        return "undefined"
    if number.is_Rational and len(str(number)) <= 12:
        return str(number)
    mantissa, e, power = str(number.evalf(digits)).partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + power


def reading_order(name: str) -> tuple[int, str]:
    """A sort key for names: the target, the prediction, and then parameters."""
    return {"y": 0, "f": 1, "z": 1, "r": 2, "m": 2}.get(name.split("_")[0], 3), name


def point_text(point: dict[str, sympy.Expr]) -> str:
    """A point for a message, exactly: 'y = 1, f = 0'."""
    return ", ".join(f"{name} = {value}" for name, value in point.items())

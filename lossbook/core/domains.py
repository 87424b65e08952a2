"""The numbers that a target, a prediction or a parameter may be."""

from math import inf
from typing import Any, NamedTuple

lazy import sympy as sp


class Domain(NamedTuple):
    """An interval, or the finite set `values`. An input may be infinite if that end is closed.

    >>> print(Domain(0, 1, low_open=True))
    in (0, 1]
    >>> POSITIVE.holds(0)
    False
    """

    low: float = -inf
    high: float = inf
    low_open: bool = False
    high_open: bool = False
    values: tuple[float, ...] | None = None

    def holds(self, x: Any) -> Any:
        """Whether a number, or each entry of an array, lies in the domain. NaN never does."""
        if self.values is not None:
            return sum(x == value for value in self.values) > 0
        above = x > self.low if self.low_open else x >= self.low
        below = x < self.high if self.high_open else x <= self.high
        return above & below

    def spans(self, least: float, greatest: float) -> bool:
        """Whether this interval holds every number from `least` to `greatest`."""
        low, high, low_open, high_open, _ = self
        above = least > low if low_open else least >= low
        return above and (greatest < high if high_open else greatest <= high)

    def as_set(self) -> sp.Set:
        """The domain's real numbers, as a SymPy set."""
        if self.values is not None:
            return sp.FiniteSet(*(sp.nsimplify(value) for value in self.values))
        low, high = sp.nsimplify(self.low), sp.nsimplify(self.high)
        return sp.Interval(low, high, self.low_open, self.high_open)

    def __str__(self) -> str:
        if self.values is not None:
            return " or ".join(f"{value:g}" for value in self.values)
        if self == REAL:
            return "finite"
        left, right = "(" if self.low_open else "[", ")" if self.high_open else "]"
        return f"in {left}{self.low:g}, {self.high:g}{right}"


SCORE = Domain()
REAL = Domain(-inf, inf, low_open=True, high_open=True)
POSITIVE = Domain(0, inf, low_open=True, high_open=True)
NON_NEGATIVE = Domain(0, inf, high_open=True)
UNIT = Domain(0, 1)
OPEN_UNIT = Domain(0, 1, low_open=True, high_open=True)
BINARY = Domain(0, 1, values=(0, 1))
SIGNS = Domain(-1, 1, values=(-1, 1))

"""The parts from which a figure is declared. Anything that moves is a SymPy expression."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import sympy as sp

from ..style import INK, SOLID, look


@dataclass(frozen=True)
class Control:
    """Gives a symbol one of several values, its stops. A choice or a tick box has `names`."""

    symbol: sp.Symbol
    label: str
    stops: Sequence[float]
    start: float
    kind: Literal["slider", "choice", "tick"] = "slider"
    names: Sequence[str] = ()


def slider(symbol: sp.Symbol, label: str, stops: Sequence[float], start: float) -> Control:
    """A slider. Its start is added to its stops."""
    return Control(symbol, label, sorted({*stops, start}), start)


def choice(symbol: sp.Symbol, label: str, names: Sequence[str], start: int = 0) -> Control:
    """Radio buttons. The symbol is the index of the chosen name."""
    return Control(symbol, label, range(len(names)), start, "choice", names)


def tick(symbol: sp.Symbol, label: str, start: bool) -> Control:
    """A tick box. The symbol is 1 if it is ticked, else 0."""
    return Control(symbol, label, (0, 1), int(start), "tick", ("off", "on"))


def steps(low: float, high: float, step: float) -> list[float]:
    """The multiples of a step between two ends.

    >>> steps(-0.25, 0.3, 0.1)
    [-0.2, -0.1, 0.0, 0.1, 0.2, 0.3]
    """
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{k * step:.12g}") for k in multiples]


def decades(low: float, high: float) -> list[float]:
    """Round numbers between two positive ends, about evenly spaced on a logarithmic scale."""
    leads = (1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 2.8, 3.2, 3.6, 4, 4.5, 5, 5.6, 6.3, 7, 8, 9)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    numbers = (float(f"{lead}e{power}") for power in powers for lead in leads)
    return [number for number in numbers if low <= number <= high]


def round_step(length: float, parts: int) -> float:
    """The least of 1, 2 or 5 times a power of ten that cuts a length into at most so many parts."""
    power = math.floor(math.log10(length / parts))
    candidates = (float(f"{lead}e{power}") for lead in (1, 2, 5, 10))
    return next(step for step in candidates if step * parts >= length * (1 - 1e-9))


def plain(number: float) -> str:
    """A setting or a tick, with no needless digit."""
    return f"{number:.12g}".replace("-", "−")


class Pen(NamedTuple):
    """How a mark is drawn. A pen with a label appears in the legend. Widths are in pixels."""

    label: str = ""
    color: str = INK
    linestyle: str = SOLID
    shape: Literal["line", "area", "stems", "dots", "squares"] = "line"
    width: float = 2.2
    opacity: float = 1

    @classmethod
    def of(cls, loss: object, **changes: Any) -> Pen:
        """A loss's pen in the house style."""
        return cls(**look(loss, **changes))

    def but(self, **changes: Any) -> Pen:
        """A variant that needs no entry of its own in the legend."""
        return self._replace(label="")._replace(**changes)

    def dots(self, width: float = 9) -> Pen:
        """Dots of this pen's colour."""
        return self.but(shape="dots", linestyle=SOLID, width=width)


class Mark(NamedTuple):
    """Points (x, y) and their pen. The mark is shown while `when` is not 0."""

    pen: Pen
    points: Any
    when: Any = 1


class Handle(NamedTuple):
    """A ring to drag. Each coordinate is a slider's symbol, which it sets, or a fixed number."""

    x: Any
    y: Any


@dataclass(frozen=True)
class Axis:
    """A labelled range. `named` gives the ticks and their text, in place of round numbers."""

    label: str
    low: float
    high: float
    named: Mapping[float, str] | None = None
    log: bool = False

    @property
    def ticks(self) -> Mapping[float, str]:
        if self.named:
            return self.named
        if self.log:
            return {x: plain(x) for x in decades(self.low, self.high) if f"{x:e}"[:3] == "1.0"}
        step = round_step(self.high - self.low, 7)
        return {x: plain(x) for x in steps(self.low, self.high, step)}

    def share(self, value: float) -> float:
        """How far along the axis a value lies: 0 at the low end, 1 at the high."""
        warp = math.log if self.log else float
        return (warp(value) - warp(self.low)) / (warp(self.high) - warp(self.low))


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `alt` says in words what the panel shows at the start."""

    title: str
    alt: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    handles: Sequence[Handle] = ()
    width: int = 340


class Column(NamedTuple):
    """A column of the read-out. With no `places`, it shows four significant digits."""

    label: str
    places: int | None = 3


class Row(NamedTuple):
    """A row of the read-out, which is also its pen's entry in the legend."""

    pen: Pen
    cells: Sequence[Any]
    when: Any = 1

"""Hold generated code against the formula as its author wrote it, worked in mpmath."""

import math
from dataclasses import dataclass

import numpy as np
import sympy as sp

from lossbook.core.domains import Domain
from lossbook.symbolic.stable.precise import NotReal, Values, precise

TOLERANCE = 1e-12
PARTS = ("value", "gradient", "second derivative")
type Point = tuple[float, float]


@dataclass(frozen=True)
class Doubt:
    """An input at which generated code is not right to 12 digits.

    `order` is 0 for the value, 1 for the gradient and 2 for the second derivative.
    `exact` is NaN where the formula is not a real number.
    """

    order: int
    y: float
    f: float
    found: float
    exact: float

    @property
    def error(self) -> float:
        """The relative error, which is infinite if there is no digit to compare."""
        error = abs(self.found / self.exact - 1) if self.exact else math.inf
        return math.inf if math.isnan(error) else error

    def __str__(self) -> str:
        place = f"at y = {self.y:.12g}, f = {self.f:.12g}"
        if math.isnan(self.exact):
            return f"{place} the formula is not a real number (declare `domains` to rule that out)"
        return f"{place} the {PARTS[self.order]} is {self.found!r}, not {self.exact!r}"


def probes(targets: Domain, predictions: Domain) -> list[Point]:
    """Points where digits tend to be lost: the tails, near 0, near f = y and near a boundary."""

    def inside(domain: Domain, candidates: list[float]) -> list[float]:
        ends = [(domain.low, 1), (domain.high, -1)]
        candidates += [end + way * gap for end, way in ends for gap in (1e-9, 0.3)]
        candidates += [(domain.low + domain.high) / 2]
        return [x for x in dict.fromkeys(candidates) if domain.low < x < domain.high]

    ends = [(targets.low, targets.low_open), (targets.high, targets.high_open)]
    closed = [end for end, is_open in ends if math.isfinite(end) and not is_open]
    ys = targets.values or (closed + inside(targets, [1.0, 0.0, -1.0, 0.3, 2.5]))[:4]
    around_zero = [
        0.0,
        *(s * size for size in (0.7, 3.0, 1e-4, 1e-9, 6.0, 15.0, 40.0, 800.0) for s in (1, -1)),
    ]
    return [
        (float(y), f)
        for y in ys
        for f in inside(predictions, [*around_zero, y, y + 1e-4, y - 1e-9])
    ]


class Oracle:
    """The exact values of one derivative of a formula at the probes."""

    def __init__(self, order: int, expr: sp.Expr, values: Values, points: list[Point]) -> None:
        self.order, self.expr, self.values, self.points = order, expr, values, points
        # 1 - σ(f) cancels 0.43 |f| digits.
        self.exact = [self._at(y, f, 60 + min(int(abs(f) / 2), 400)) for y, f in points]

    def _at(self, y: float, f: float, digits: int) -> float | None:
        try:
            return float(precise(self.expr, self.values, y, f, digits))
        except NotReal:
            return None

    def doubts(self, found: np.ndarray) -> list[Doubt]:
        """The probes at which `found` is off by more than rounding the input would explain."""
        doubts = []
        for (y, f), exact, value in zip(self.points, self.exact, found.tolist(), strict=True):
            if exact is None:
                doubts.append(Doubt(self.order, y, f, value, math.nan))
            elif not (math.isfinite(exact) and _close(value, exact)):
                # The fault may be the oracle's own, so ask again with more digits.
                digits = 400 + min(int(abs(f) * 2), 1600)
                exact = self._at(y, f, digits)
                if exact is None or not math.isfinite(exact) or _close(value, exact):
                    continue
                nudged = [(y, f * (1 + 2**-52)), (y, f * (1 - 2**-52))]
                if not (y.is_integer() and abs(f) > 10):  # In the tails, a label is exact.
                    nudged.append((y * (1 + 2**-52), f))
                nearby = [self._at(*point, digits) for point in nudged]
                spread = max(abs((exact if x is None else x) - exact) for x in nearby)
                if not _close(value, exact, slack=8 * spread):
                    doubts.append(Doubt(self.order, y, f, value, exact))
        return doubts


def _close(value: float, exact: float, slack: float = 0.0) -> bool:
    return abs(value - exact) <= TOLERANCE * abs(exact) + slack + 1e-300

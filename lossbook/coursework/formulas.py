"""Exercises whose answer is a formula: compared at many points, simplest first, then proved."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from lossbook.coursework.counterexamples import at, counterexample
from lossbook.coursework.feedback import WRONG, Feedback, Finding
from lossbook.coursework.kinds import Exercise
from lossbook.coursework.mistakes import Mistake
from lossbook.coursework.probe import Task, by_name, expressions, value_at
from lossbook.symbolic import Verdict, among, check_derivative, check_equal

SIMPLE = (0, 1, -1, 2, -2, 3, -3, "1/2", "-1/2", "1/4", "3/4", 5, -5, "1/10", "9/10", 10, -10)
SIMPLE_POINTS = 30
SCATTERED_POINTS = 20
MOST_TRIES = 3000


def _ranks(sizes: Sequence[int], total: int) -> Iterator[tuple[int, ...]]:
    """Every choice of one index below each size, such that the indices add up to `total`."""
    if not sizes:
        yield from [()] * (total == 0)
        return
    for first in range(min(sizes[0] - 1, total) + 1):
        for rest in _ranks(sizes[1:], total - first):
            yield (first, *rest)


class Formula(Exercise):
    """The answer is a SymPy expression, or a list of them, in any equivalent form.

    `where` holds the conditions under which it is to be right, and `values` the few values that
    a symbol such as a label can take.
    """

    def __init__(
        self,
        answer: Any,
        where: Sequence[Any] = (),
        values: Mapping[Any, Sequence[Any]] | None = None,
        mistakes: Sequence[Mistake] = (),
    ) -> None:
        super().__init__(answer, mistakes)
        self.parts = expressions(answer)
        self.where = [by_name(condition) for condition in where]
        self.values = {by_name(s): list(map(sp.S, some)) for s, some in (values or {}).items()}
        used = set(self.values).union(*(e.free_symbols for e in [*self.parts, *self.where]))
        # Single letters are the variables and spelt-out Greek ones the parameters: r before delta.
        self.symbols = sorted(used, key=lambda s: (len(s.name.split("_")[0]) > 1, s.name))
        self.names = [symbol.name for symbol in self.symbols]

    @property
    def task(self) -> Task:
        cases = [list(map(str, case)) for case in self.cases]
        return {"kind": "formula", "symbols": list(self.names), "cases": cases}

    @cached_property
    def cases(self) -> list[tuple[Any, ...]]:  # type: ignore[override]
        """Round numbers, which make readable counter-examples, then awkward ones."""
        simple = [self._allowed(symbol, map(sp.Rational, SIMPLE)) for symbol in self.symbols]
        sizes = [len(some) for some in simple]
        in_order = (
            tuple(some[rank] for some, rank in zip(simple, ranks, strict=True))
            for total in range(sum(sizes) + 1)
            for ranks in _ranks(sizes, total)
        )
        draw = random.Random(0)
        awkward = [sp.Rational(draw.randint(-n, n), 97) for n in (96, 96, 300, 900) * 15]
        pools = [
            self._allowed(symbol, awkward) or simple[k] for k, symbol in enumerate(self.symbols)
        ]
        mixed = (tuple(map(draw.choice, simple)) for _ in itertools.count())
        scattered = (tuple(map(draw.choice, pools)) for _ in itertools.count())
        found = self._first(SIMPLE_POINTS, in_order)
        found.sort(key=lambda case: not all(value.is_integer for value in case))
        if all(simple):
            found += self._first(SCATTERED_POINTS // 2, mixed)
        found += self._first(SCATTERED_POINTS, scattered)
        if not found:
            raise ValueError(f"No point was found at which {self.where} holds.")
        return list(dict.fromkeys(found))

    def _allowed(self, symbol: Any, candidates: Any) -> list[Any]:
        own = [condition for condition in self.where if condition.free_symbols == {symbol}]
        candidates = self.values.get(symbol, candidates)
        return [v for v in candidates if all(c.xreplace({symbol: v}) for c in own)]

    def _first(self, count: int, cases: Iterator[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        points = (
            dict(zip(self.symbols, c, strict=True)) for c in itertools.islice(cases, MOST_TRIES)
        )
        return [tuple(p.values()) for p in itertools.islice(filter(self._usable, points), count)]

    def _usable(self, point: dict[Any, Any]) -> bool:
        try:
            allowed = all(condition.xreplace(point) for condition in self.where)
        except TypeError:  # the condition is itself undefined here
            return False
        return allowed and all(math.isfinite(value_at(part, point)) for part in self.parts)

    def confirm(self, answer: Any, feedback: Feedback) -> Feedback:
        parts = expressions(answer)
        verdicts = list(map(self._prove, self.parts, parts, strict=True))
        for verdict, part in zip(verdicts, parts, strict=True):
            if verdict.status == "refuted" and not self._only_rounding(part, verdict):
                return Feedback((Finding(self.outputs[0], WRONG, _refutation(verdict)),))
        if all(verdicts):
            return replace(feedback, note="Your formula is proved to be the answer.")
        tried = f"It agrees with the answer at all {len(self.cases)} points tried"
        return replace(feedback, note=f"{tried}, but no proof was found that it always does.")

    def _only_rounding(self, given: Any, verdict: Verdict) -> bool:
        """A float such as `np.e` is not exactly the number that it stands for."""
        if not given.has(sp.Float) or isinstance(verdict.expected, tuple):
            return False
        values = value_at(verdict.claimed, {}), value_at(verdict.expected, {})
        return math.isclose(*values, rel_tol=self.rtol)

    @property
    def _assumptions(self) -> list[Any]:
        return self.where + [among(symbol, *some) for symbol, some in self.values.items()]

    def _prove(self, right: Any, given: Any) -> Verdict:
        return check_equal(right, given, assume=self._assumptions)


def _refutation(verdict: Verdict) -> str:
    point = verdict.counterexample or {}
    given = np.array(value_at(verdict.claimed, {}))
    if isinstance(verdict.expected, tuple):
        low, high = sorted(map(float, verdict.expected))
        return f"{at(point)} you gave {given:g}, and a subgradient lies from {low:g} to {high:g}"
    return counterexample(point, given, np.array(value_at(verdict.expected, {})))


class Slope(Formula):
    """The answer is the derivative of `loss` in `variable`. At a kink, any subgradient passes."""

    def __init__(self, loss: Any, variable: Any, **options: Any) -> None:
        self.loss, self.variable = by_name(loss), by_name(variable)
        super().__init__(self.loss.diff(self.variable), **options)
        self.symbols += sorted(self.loss.free_symbols - set(self.symbols), key=str)
        self.names = [symbol.name for symbol in self.symbols]

    def _usable(self, point: dict[Any, Any]) -> bool:
        if not super()._usable(point):
            return False
        step = sp.Rational(1, 10**12)
        left, right = (
            value_at(self.answer, point | {self.variable: point[self.variable] + side})
            for side in (-step, step)
        )
        return math.isclose(left, right, rel_tol=1e-6, abs_tol=1e-6)

    def _prove(self, right: Any, given: Any) -> Verdict:
        return check_derivative(self.loss, given, wrt=self.variable, assume=self._assumptions)

"""What every exercise has, and the kinds whose answer is a number or a function."""

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lossbook.coursework.feedback import Feedback
from lossbook.coursework.mistakes import Mistake
from lossbook.coursework.probe import Report, Task, body_of, probe

# One output on each case: its numbers, the text of an error, or None where it was left as `...`.
type Column = list[np.ndarray | str | None]


class Exercise:
    """A right answer, the cases on which others are compared with it, and known mistakes."""

    outputs: Sequence[str] = ("answer",)
    names: Sequence[str] = ()
    cases: Sequence[Sequence[Any]] = ((),)  # simplest first
    large: Sequence[Sequence[Any]] = ()
    rtol = 1e-9
    atol = 1e-12

    def __init__(self, answer: Any, mistakes: Sequence[Mistake]) -> None:
        self.answer = answer
        self.mistakes = tuple(mistakes)

    @property
    def task(self) -> Task:
        """What to try an answer on. It says nothing of the right answer."""
        raise NotImplementedError

    @property
    def aspects(self) -> tuple[str, ...]:
        """The things that are judged separately."""
        return (*self.outputs, "stability") if self.large else tuple(self.outputs)

    def columns(self, report: Report) -> list[Column]:
        """A report's rows as a column for each output: the ordinary cases, then the large."""

        def cell(row: str | list[Any], output: int) -> np.ndarray | str | None:
            if isinstance(row, str):
                return row
            return None if row[output] is None else np.array(row[output], dtype=float)

        return [[cell(row, k) for row in report["rows"]] for k in range(len(self.outputs))]

    def run(self, answer: Any) -> list[Column]:
        """The columns of an answer that the exercise's author wrote."""
        report = probe(self.task, answer)
        if "rows" not in report:
            raise ValueError(f"The exercise declares an unusable answer, {answer!r}: {report}")
        return self.columns(report)

    @cached_property
    def expected(self) -> list[Column]:
        columns = self.run(self.answer)
        for cell in columns[0]:
            if not isinstance(cell, np.ndarray):
                raise ValueError(f"The exercise's own answer fails: {cell}")
        return columns

    @cached_property
    def mistaken(self) -> list[tuple[Mistake, list[Column]]]:
        return [(mistake, self.run(mistake.wrong)) for mistake in self.mistakes]

    def agree(self, got: Any, want: Any) -> bool:
        """Whether two cells are the same, to the exercise's tolerance."""
        if isinstance(got, str | None) or isinstance(want, str | None):
            return isinstance(got, str) and isinstance(want, str) and got == want
        return bool(np.all(self.agreeing(got, want)))

    def agreeing(self, got: Any, want: Any) -> Any:
        """Which entries are right, or False if the two cannot be compared entry by entry."""
        if isinstance(got, str) or np.shape(got) != np.shape(want):
            return False
        return np.isclose(got, want, rtol=self.rtol, atol=self.atol, equal_nan=True)

    def untouched(self, report: Report) -> bool:
        """Whether the answer is still what the learner was given."""
        if "rows" not in report:
            return "blank" in report
        return all(cell is None for column in self.columns(report) for cell in column)

    def confirm(self, answer: Any, feedback: Feedback) -> Feedback:
        """Look further at an answer that passed every case, when the answer itself is at hand."""
        return feedback


class Number(Exercise):
    """The answer is a number or an array, to a relative `tolerance`."""

    def __init__(
        self, answer: Any, tolerance: float = 1e-3, mistakes: Sequence[Mistake] = ()
    ) -> None:
        super().__init__(answer, mistakes)
        self.rtol = tolerance

    @property
    def task(self) -> Task:
        return {"kind": "number"}


def _size(case: Sequence[Any]) -> int:
    return sum(np.size(argument) for argument in case if isinstance(argument, list | np.ndarray))


class Code(Exercise):
    """The answer is a function that agrees with `reference`.

    A case is a tuple of arguments, in which lists stand for arrays. Each item named in `returns`
    is judged separately on `cases`, and stability is judged on the extreme cases in `large`.
    """

    def __init__(
        self,
        reference: Callable[..., Any],
        cases: Sequence[Sequence[Any]],
        returns: Sequence[str] = ("value",),
        large: Sequence[Sequence[Any]] = (),
        mistakes: Sequence[Mistake] = (),
        rtol: float = 1e-7,
        atol: float = 1e-12,
    ) -> None:
        super().__init__(reference, mistakes)
        self.names = tuple(inspect.signature(reference).parameters)
        self.outputs = tuple(returns)
        self.cases = sorted(cases, key=_size)
        self.large = sorted(large, key=_size)
        self.rtol, self.atol = rtol, atol

    @property
    def task(self) -> Task:
        cases = [list(case) for case in (*self.cases, *self.large)]
        return {"kind": "code", "outputs": list(self.outputs), "cases": cases}


class Bug(Code):
    """The learner is given `starter.wrong`, and repairs it to agree with `reference`."""

    def __init__(
        self,
        reference: Callable[..., Any],
        starter: Mistake,
        cases: Sequence[Sequence[Any]],
        mistakes: Sequence[Mistake] = (),
        **options: Any,
    ) -> None:
        super().__init__(reference, cases, mistakes=(starter, *mistakes), **options)
        self.starter = starter

    def untouched(self, report: Report) -> bool:
        if "rows" not in report or super().untouched(report):
            return super().untouched(report)
        if report.get("body") is not None:
            return bool(report["body"] == body_of(self.starter.wrong))
        # Some consoles keep no source. There, a function that acts as the starter is the starter.
        pairs = zip(self.columns(report), self.run(self.starter.wrong), strict=True)
        return all(all(map(self.agree, got, given, strict=True)) for got, given in pairs)

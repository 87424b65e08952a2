"""Mistakes that can be made in any exercise, recognised from how the numbers went wrong."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lossbook.core.stable import sigmoid, softmax
from lossbook.coursework.kinds import Code, Exercise
from lossbook.coursework.mistakes import Section
from lossbook.coursework.probe import NO_RETURN

OBJECTIVES = Section("objectives-total-average", "Total error and average error")
SQUARED = Section("regression-squared", "Squared error")
REGRESSION = Section("regression-mistakes", "Common mistakes")
BINARY = Section("binary-scores", "From probabilities to scores")
MULTICLASS = Section("multiclass-softmax", "Softmax")
LIKELIHOOD = Section("likelihood-recipe", "From a distribution to a loss")
FLOATING_POINT = Section("floating-point-culprit", "The culprit")


@dataclass(frozen=True)
class Evidence:
    """What an answer gave for one output on the ordinary cases, and what was wanted."""

    exercise: Exercise
    output: int
    got: Sequence[Any]
    want: Sequence[Any]

    def matches(self, cells: Sequence[Any]) -> bool:
        return all(map(self.exercise.agree, self.got, cells, strict=True))

    def is_changed_by(self, change: Callable[[Any], Any]) -> bool:
        return self.matches([change(want) for want in self.want])

    def is_reference_on(
        self, change: Callable[..., Sequence[Any]], after: Callable[[Any], Any] = np.asarray
    ) -> bool:
        """Whether the answer is the right function, applied to changed arguments."""
        if not isinstance(self.exercise, Code):
            return False
        reference = self.exercise.answer
        column = self.exercise.run(lambda *arguments: reference(*change(*arguments)))[self.output]
        cells = [after(cell) if isinstance(cell, np.ndarray) else None for cell in column]
        return self.matches(cells[: len(self.exercise.cases)])


@dataclass(frozen=True)
class Slip:
    """A general mistake, and the test that recognises it."""

    name: str
    explanation: str
    section: Section | None
    explains: Callable[[Evidence], bool]


def _times(factor: float) -> Callable[[Evidence], bool]:
    return lambda seen: seen.is_changed_by(lambda want: want * factor)


def _times_count(power: int) -> Callable[[Evidence], bool]:
    """Off by the number of cases: the rows, or the elements, of one of the arguments."""

    def explains(seen: Evidence) -> bool:
        for argument in zip(*seen.exercise.cases, strict=False):
            if all(isinstance(a, list | np.ndarray) and np.ndim(a) and len(a) for a in argument):
                for count in (len, np.size):
                    pairs = zip(seen.want, argument, strict=True)
                    if seen.matches([want * float(count(a)) ** power for want, a in pairs]):
                        return True
        return False

    return explains


def _reduced(seen: Evidence) -> bool:
    return seen.is_changed_by(np.sum) or seen.is_changed_by(np.mean)


def _not_reduced(seen: Evidence) -> bool:
    return all(np.ndim(got) and np.size(got) for got in seen.got) and any(
        all(map(seen.exercise.agree, map(reduce, seen.got), seen.want, strict=True))
        for reduce in (np.sum, np.mean)
    )


def _wrong_axis(seen: Evidence) -> bool:
    def transposed(*arguments: Any) -> list[Any]:
        return [a.T if isinstance(a, np.ndarray) else a for a in arguments]

    return seen.is_reference_on(transposed, after=np.transpose)


def _swapped(seen: Evidence) -> bool:
    return seen.is_reference_on(lambda first, second, *rest: (second, first, *rest))


def _squashed_by(squash: Callable[[Any], Any]) -> Callable[[Evidence], bool]:
    def explains(seen: Evidence) -> bool:
        scores = [name in ("z", "scores", "logits") for name in seen.exercise.names]

        def squashed(*arguments: Any) -> list[Any]:
            return [squash(a) if score else a for a, score in zip(arguments, scores, strict=False)]

        return any(scores) and seen.is_reference_on(squashed)

    return explains


def _wrong_shape(seen: Evidence) -> bool:
    return any(
        isinstance(got, np.ndarray) and got.shape != want.shape
        for got, want in zip(seen.got, seen.want, strict=True)
    )


def _offset(seen: Evidence) -> bool:
    if _wrong_shape(seen) or not all(isinstance(got, np.ndarray) for got in seen.got):
        return False
    got, want = (np.concatenate([c.ravel() for c in cells]) for cells in (seen.got, seen.want))
    return len(np.unique(want)) > 2 and seen.exercise.agree(got, want + (got[0] - want[0]))


def _rounded(seen: Evidence) -> bool:
    return any(seen.matches([np.round(want, k) for want in seen.want]) for k in range(1, 7))


def _no_return(seen: Evidence) -> bool:
    return seen.matches([NO_RETURN] * len(seen.got))


OVERFLOW = Slip(
    "Overflow",
    "a step on the way left the range of floating point, although the result is within it",
    FLOATING_POINT,
    lambda seen: any(
        "OverflowError" in got
        if isinstance(got, str)
        else np.shape(got) == want.shape and bool(np.any(~np.isfinite(got) & np.isfinite(want)))
        for got, want in zip(seen.got, seen.want, strict=True)
    ),
)
LOST_DIGITS = Slip(
    "Lost digits",
    "the formula is right for ordinary inputs, but here rounding or clipping changes its result",
    FLOATING_POINT,
    lambda seen: all(isinstance(got, np.ndarray) for got in seen.got),
)

# The first that fits is named, so the particular come before the vague.
ON_LARGE_CASES = (OVERFLOW, LOST_DIGITS)
ON_ORDINARY_CASES = (
    Slip("No return", "the function ends without a return statement", None, _no_return),
    Slip("Flipped sign", "every value has the opposite sign", REGRESSION, _times(-1)),
    Slip("Missing ½", "every value is twice what it should be", SQUARED, _times(2)),
    Slip("Missing factor 2", "every value is half what it should be", SQUARED, _times(0.5)),
    Slip(
        "Mean for sum",
        "the result is divided by the number of cases, and should not be",
        OBJECTIVES,
        _times_count(-1),
    ),
    Slip(
        "Sum for mean",
        "the result is not divided by the number of cases",
        OBJECTIVES,
        _times_count(1),
    ),
    Slip(
        "Logarithm to base 2",
        "the result is in bits, and the book's logarithms are natural",
        LIKELIHOOD,
        _times(1 / math.log(2)),
    ),
    Slip(
        "Logarithm to base 10",
        "the book's logarithms are natural, as np.log is",
        LIKELIHOOD,
        _times(1 / math.log(10)),
    ),
    Slip("Reduced too soon", "each case needs a value of its own", OBJECTIVES, _reduced),
    Slip("Not reduced", "the cases' values are to make one number", OBJECTIVES, _not_reduced),
    Slip("Wrong axis", "the work runs along the other axis of the array", MULTICLASS, _wrong_axis),
    Slip("Swapped arguments", "the first two arguments have changed places", REGRESSION, _swapped),
    Slip(
        "Softmax twice",
        "the scores pass through a softmax before the step that already applies one",
        MULTICLASS,
        _squashed_by(softmax),
    ),
    Slip(
        "Sigmoid twice",
        "the scores pass through a sigmoid before the step that already applies one",
        BINARY,
        _squashed_by(sigmoid),
    ),
    Slip("Rounded", "it is near, but too few digits were kept", None, _rounded),
    Slip("Off by a constant", "every value is out by the same amount", None, _offset),
    Slip("Wrong shape", "check what is broadcast and what is summed", REGRESSION, _wrong_shape),
)

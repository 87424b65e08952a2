"""Compare a report of what an answer gave with what it should have given, and name the mistake.

Only plain data is read here, never the answer itself, so the grader can do this outside the
sandbox.
"""

from collections.abc import Sequence

import numpy as np

from lossbook.coursework.counterexamples import counterexample
from lossbook.coursework.feedback import NOT_ATTEMPTED, RIGHT, WRONG, Cause, Feedback, Finding
from lossbook.coursework.kinds import Column, Exercise
from lossbook.coursework.probe import Report
from lossbook.coursework.slips import ON_LARGE_CASES, ON_ORDINARY_CASES, Evidence, Slip


def judge(exercise: Exercise, report: Report) -> Feedback:
    """A finding for each aspect of the exercise."""
    if exercise.untouched(report):
        return Feedback(tuple(Finding(aspect, NOT_ATTEMPTED) for aspect in exercise.aspects))
    if "problem" in report:
        detail = report["problem"][:1].upper() + report["problem"][1:]
        return Feedback(tuple(Finding(aspect, WRONG, detail) for aspect in exercise.aspects))
    columns = exercise.columns(report)
    ordinary = slice(len(exercise.cases))
    findings = [
        _finding(exercise, aspect, output, columns[output], ordinary, ON_ORDINARY_CASES)
        for output, aspect in enumerate(exercise.outputs)
    ]
    if exercise.large:
        findings.append(_stability(exercise, columns, findings))
    return Feedback(tuple(findings))


def _stability(exercise: Exercise, columns: list[Column], findings: list[Finding]) -> Finding:
    """Only outputs that are right on ordinary cases are tried, so that no fault counts twice."""
    large = slice(len(exercise.cases), None)
    tried = [
        _finding(exercise, "stability", output, columns[output], large, ON_LARGE_CASES)
        for output, finding in enumerate(findings)
        if finding.status == RIGHT
    ]
    if not tried:
        return Finding("stability", NOT_ATTEMPTED, "It is tried once ordinary inputs are right")
    return next((finding for finding in tried if finding.status != RIGHT), tried[0])


def _finding(
    exercise: Exercise, aspect: str, output: int, column: Column, part: slice, slips: Sequence[Slip]
) -> Finding:
    got, want = column[part], exercise.expected[output][part]
    if any(cell is None for cell in got):
        return Finding(aspect, NOT_ATTEMPTED)
    cases = [*exercise.cases, *exercise.large][part]
    for case, one, right in zip(cases, got, want, strict=True):
        if not exercise.agree(one, right):
            inputs = dict(zip(exercise.names, case, strict=False))
            detail = counterexample(inputs, one, right, exercise.agreeing(one, right))
            cause = _cause(Evidence(exercise, output, got, want), part, slips)
            return Finding(aspect, WRONG, detail, cause)
    return Finding(aspect, RIGHT)


def _cause(seen: Evidence, part: slice, slips: Sequence[Slip]) -> Cause | None:
    """The mistake that gives the same results on every one of these cases."""
    exercise = seen.exercise
    ordinary = slice(len(exercise.cases))
    for mistake, columns in exercise.mistaken:
        column = columns[seen.output]
        # Many faults give NaN on a large case, so there the mistake must hide until then.
        expected = exercise.expected[seen.output]
        hidden = all(map(exercise.agree, column[ordinary], expected[ordinary], strict=True))
        if seen.matches(column[part]) and (part == ordinary or hidden):
            return Cause(mistake.name, mistake.explanation, mistake.section)
    with np.errstate(all="ignore"):
        fitting = (Cause(s.name, s.explanation, s.section) for s in slips if s.explains(seen))
        return next(fitting, None)

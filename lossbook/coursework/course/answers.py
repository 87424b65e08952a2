"""Get the answers out of one notebook, and judge them."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from lossbook.coursework.assignments import Paper
from lossbook.coursework.assignments.handout import PLACEHOLDER, Cell, handout_cells
from lossbook.coursework.judge import judge
from lossbook.coursework.kinds import Exercise
from lossbook.coursework.probe import Report
from lossbook.coursework.sandbox.runner import Message
from lossbook.coursework.sandbox.steps import plan

LONGEST_ANSWER = 20_000  # a spreadsheet's cell holds 32,767 characters
LONGEST_MESSAGE = 300
MOST_ERRORS = 20


@dataclass
class Result:
    """What the grader found in one notebook, in a form that can be kept as JSON."""

    points: dict[str, float] = field(default_factory=dict)
    feedback: dict[str, str] = field(default_factory=dict)  # HTML
    mistakes: dict[str, list[str]] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    concern: str = ""


def written_answers(paper: Paper, cells: list[Cell]) -> dict[str, str]:
    """The student's prose for each written question, wherever in the notebook they put it."""
    given = {
        line.strip() for cell in handout_cells(paper, "", "") for line in cell.source.split("\n")
    }
    numbered = {str(number): q.id for number, q in enumerate(paper.questions, start=1)}
    found: dict[str | None, list[str]] = {}
    section = None
    for cell in cells:
        lines = cell.source.strip().split("\n")
        if cell.kind == "code" and any(line.strip()[:1] not in ("", "#") for line in lines):
            continue
        if asked := re.match(r"## (\d+)\. ", lines[0]):
            section = numbered.get(asked[1])
        question = section
        if cell.id.startswith("answer-"):
            question = cell.id.removeprefix("answer-")
        if labelled := re.match(r"\W*Answer (\d+)\b[.:*]*", lines[0]):
            question, lines[0] = numbered.get(labelled[1]), lines[0][labelled.end() :]
        own = [line for line in lines if not line.strip() or line.strip() not in given]
        text = "\n".join(own).replace(PLACEHOLDER, "").strip()
        if text and not cell.source.startswith(f"# {paper.title}\n"):
            found.setdefault(question, []).append(text)

    answers = {}
    written = [question.id for question in paper.questions if question.rubric]
    stray = [text for key, texts in found.items() if key not in written for text in texts]
    for name in written:
        texts = found.get(name) or stray and ["[Found elsewhere in the notebook]", *stray]
        answers[name] = "\n\n".join(texts)
        if len(answers[name]) > LONGEST_ANSWER:
            answers[name] = answers[name][:LONGEST_ANSWER] + "\n[Continues in the notebook]"
    return answers


def _text(value: Any) -> str:
    return str(value)[:LONGEST_MESSAGE]


def vetted(message: Message, exercise: Exercise) -> Report:
    """A message from the sandbox as a report of the right shape, whatever was sent."""

    def vet(row: Any) -> Any:
        if isinstance(row, str):
            return _text(row)
        pairs = zip(row, exercise.outputs, strict=True)
        return [None if item is None else np.array(item, dtype=float) for item, _ in pairs]

    if "problem" in message:
        return {"problem": _text(message["problem"])}
    if "blank" in message:
        return {"blank": True}
    try:
        cases = [*exercise.cases, *exercise.large]
        return {"rows": [vet(row) for row, _ in zip(message["rows"], cases, strict=True)]}
    except KeyError, TypeError, ValueError, OverflowError:
        return {"problem": "its results could not be read"}


class Attempt:
    """One notebook: the job to give the sandbox, and the result that its messages amount to."""

    def __init__(self, paper: Paper, cells: list[Cell]) -> None:
        self.paper = paper
        self.written = written_answers(paper, cells)
        code = [(n, cell.source) for n, cell in enumerate(cells, start=1) if cell.kind == "code"]
        self.unrelated = not any(q.id in text for q in paper.questions for _, text in code)
        # The set-up always comes first, in case the student's copy has gone.
        self.steps = plan([(0, paper.setup), *code], [q.starter for q in paper.questions])
        self.job: list[Message] = [{"source": "" if s.error else s.source} for s in self.steps]
        self.job += [{"variable": name, "task": e.task} for name, e in paper.exercises.items()]

    def result(self, messages: list[Message]) -> Result:
        result = Result(written=self.written)
        if self.unrelated and self.paper.exercises:
            result.concern = "The notebook names none of the answers. It may be the wrong file."
        unfinished: dict[str, str] = {}
        for step, message in zip(self.steps, messages, strict=False):
            if problem := step.error or _text(message.get("problem", "")):
                first_line = _text(step.source.strip().partition("\n")[0])
                error = f"Cell {step.cell} failed at “{first_line}”: {problem}"
                result.errors.append(error)
                unfinished = dict.fromkeys(step.defines | step.alters, error) | unfinished
                if step.cell == 0:
                    result.concern = f"The assignment's own set-up did not run: {problem}."
        del result.errors[MOST_ERRORS:]

        automatic = [question for question in self.paper.questions if not question.rubric]
        for question, message in zip(automatic, messages[len(self.steps) :], strict=True):
            exercise = self.paper.exercises[question.id]
            report = vetted(message, exercise)
            if "blank" in report and question.id in unfinished:
                report = {"problem": unfinished[question.id]}
            feedback = judge(exercise, report)
            result.points[question.id] = round(question.points * feedback.share, 2)
            result.feedback[question.id] = feedback.html(links=False)
            result.mistakes[question.id] = list(feedback.mistakes)
        return result

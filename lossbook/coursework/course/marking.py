"""The marking sheet: a row for each written answer, and for any mark that is set by hand.

A mark is tied to the version of the work that it was given for. If the work changes, the mark
moves to the column `previous`, and the row waits for a new one.
"""

from pathlib import Path

from lossbook.coursework.assignments import TOTAL
from lossbook.coursework.course.files import write
from lossbook.coursework.course.folder import Course
from lossbook.coursework.course.students import Directory, Student
from lossbook.coursework.course.tables import (
    as_text,
    csv_text,
    from_text,
    heading,
    number,
    read_table,
)
from lossbook.coursework.errors import CourseError

COLUMNS = ("id", "name", "question", "answer", "max", "mark", "comment", "previous", "version")
NEEDED = ("id", "question", "mark")

type Row = dict[str, str]


def _find_header(rows: list[list[str]]) -> int | None:
    return next((k for k, row in enumerate(rows) if set(NEEDED) <= set(map(heading, row))), None)


class Sheet:
    """The rows of the sheet, by student and question. Columns that were added to it are kept."""

    def __init__(self, path: Path, course: Course) -> None:
        self.path, self.columns, self.delimiter = path, list(COLUMNS), ","
        self.most = {question.id: question.points for question in course.assignment.questions}
        self.most[TOTAL] = course.assignment.max_score
        self.rows: dict[tuple[str, str], Row] = {}
        if path.exists():
            self._read(Directory(course.students))

    def _read(self, directory: Directory) -> None:
        table = read_table(self.path, _find_header, f"the columns {', '.join(NEEDED)}")
        known = {table.column(name): name for name in COLUMNS}
        names = [known.get(k, cell or f"column {k + 1}") for k, cell in enumerate(table.header)]
        self.columns += [name for name in names if name not in COLUMNS]
        self.delimiter = table.delimiter
        for where, cells in table.records():
            row = dict.fromkeys(COLUMNS, "") | dict(zip(names, map(from_text, cells), strict=True))
            row |= {key: row[key].strip() for key in (*NEEDED, "comment", "previous", "version")}
            # A spreadsheet may have rounded a long id, or made two ids alike. The name settles it.
            student, named = directory.by_id(row["id"]), directory.by_name(row["name"])
            if named and (not student or named.id.lstrip("0") == student.id.lstrip("0")):
                student = named
            question = row["question"].lower()
            if not student:
                raise CourseError(f"{where}: nobody in the course has the id {row['id']!r}.")
            if question not in self.most:
                raise CourseError(f"{where}: {question!r} is not one of {', '.join(self.most)}.")
            mark, most = number(row["mark"]), self.most[question]
            if row["mark"] and (mark is None or mark > most):
                raise CourseError(f"{where}: {row['mark']!r} is not a mark from 0 to {most:g}.")
            row |= self._identity(student, question)
            if self.rows.setdefault((student.id, question), row) != row:
                raise CourseError(f"{where} is a second row for {student.id} and {question}.")

    def _identity(self, student: Student, question: str) -> Row:
        most = f"{self.most[question]:g}"
        return {"id": student.id, "name": student.name, "question": question, "max": most}

    def update(self, student: Student, question: str, version: str, answer: str = "") -> Row | None:
        """The row for this version of the work. One is made if there is an `answer` to mark."""
        key = student.id, question
        if answer and key not in self.rows:
            self.rows[key] = dict.fromkeys(COLUMNS, "") | self._identity(student, question)
        row = self.rows.get(key)
        if row and version:
            if row["version"].lower() not in ("", version) and (row["mark"] or row["comment"]):
                earlier = " ".join(filter(None, (row["mark"], row["comment"])))
                row |= {"previous": f"{earlier}; {row['previous']}".strip("; ")}
                row |= {"mark": "", "comment": ""}
            row |= {"version": version, "answer": answer}
        return row

    def save(self) -> None:
        """Write the sheet a question at a time, with the signature by which Excel knows UTF-8."""
        order = list(self.most)
        rows = sorted(self.rows.values(), key=lambda row: order.index(row["question"]))
        cells = [self.columns, *([row.get(name, "") for name in self.columns] for row in rows)]
        text = csv_text(([as_text(cell) for cell in row] for row in cells), self.delimiter)
        write(self.path, text, encoding="utf-8-sig")

"""The course folder: handouts to give out, and beside them a key to keep.

course.json            the folder's format, and the assignment's name
handouts/<id>.ipynb    one for each student
key/key.json           the secret, and each student's constants
key/assignment.toml    the assignment as it was set, so that a later release marks the same one
"""

import json
import secrets
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lossbook.coursework.assignments import Assignment
from lossbook.coursework.assignments.constants import deal
from lossbook.coursework.course.files import file_name, write
from lossbook.coursework.course.students import Directory, Student
from lossbook.coursework.errors import CourseError

FORMAT = 1


@dataclass
class Course:
    """One assignment, set for one class."""

    folder: Path
    assignment: Assignment
    secret: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)
    students: list[Student] = field(default_factory=list)

    @classmethod
    def open(cls, folder: Path) -> Course:
        if not (folder / "course.json").is_file():
            raise CourseError(f"{folder} is not a course folder. `lossbook assign` makes one.")
        try:
            about = json.loads((folder / "course.json").read_bytes())
            if about["format"] != FORMAT:
                raise CourseError(
                    f"{folder} has format {about['format']}, and this release reads format "
                    f"{FORMAT}. Use the release of lossbook that made it, or a later one."
                )
            key = json.loads((folder / "key" / "key.json").read_bytes())
            text = (folder / "key" / "assignment.toml").read_text(encoding="utf-8-sig")
            students = [Student(**entry) for entry in key["students"]]
            return cls(folder, Assignment(about["assignment"], text), key["secret"], students)
        except (json.JSONDecodeError, KeyError, TypeError, FileNotFoundError) as error:
            raise CourseError(
                f"{folder} is damaged ({error!r}). Restore it from a copy."
            ) from error

    @classmethod
    def open_or_start(cls, folder: Path, assignment: Assignment) -> Course:
        if not (folder / "course.json").exists():
            if any(folder.glob("handouts/*.ipynb")):
                raise CourseError(
                    f"{folder} has handouts but no course.json. Restore it from a copy."
                )
            return cls(folder, assignment)
        course = cls.open(folder)
        if course.assignment.name != assignment.name:
            raise CourseError(
                f"{folder} holds the assignment {course.assignment.name}. "
                "Give each assignment a folder of its own."
            )
        return course

    def save(self) -> None:
        (self.folder / "key").mkdir(mode=0o700, parents=True, exist_ok=True)
        key = {"secret": self.secret, "students": list(map(asdict, self.students))}
        write(self.folder / "key" / "key.json", json.dumps(key, indent=1, ensure_ascii=False))
        write(self.folder / "key" / "assignment.toml", self.assignment.text)
        about = {"format": FORMAT, "assignment": self.assignment.name}
        write(self.folder / "course.json", json.dumps(about, indent=1))

    def stamp(self, student: Student) -> str:
        """The words by which a handout says whose it is."""
        return f"{file_name(self.assignment.name)}/{file_name(student.id)}"

    def enrol(self, roster: list[Student]) -> list[Student]:
        """Add the students who are new, and return them. Nobody is changed or removed."""
        directory = Directory(self.students)
        taken = {student.id.casefold(): student for student in self.students}
        listed_ids = {student.id.casefold() for student in roster}
        added = []
        for listed in roster:
            known = taken.get(listed.id.casefold())
            if known and directory.by_name(listed.name) not in (None, known):
                raise CourseError(
                    f"The id {listed.id} belongs to {known.name}, but the roster gives it to "
                    f"{listed.name}. Use the same kind of roster as the first time."
                )
            if not known and (known := directory.identify(listed, by_name=False)):
                known = None if known.id.casefold() in listed_ids else known
            if known:
                known.aliases = list(dict.fromkeys(known.aliases + listed.aliases))
            else:
                listed.constants = deal(self.assignment.constants, self.secret, len(self.students))
                self.students.append(listed)
                added.append(listed)
        return added

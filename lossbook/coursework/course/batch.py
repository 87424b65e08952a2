"""Grade a class. Each result is saved as it comes, so a second run does only what is left."""

import json
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from lossbook.coursework.course.answers import Attempt, Result
from lossbook.coursework.course.files import digest, file_name, write
from lossbook.coursework.course.folder import Course
from lossbook.coursework.course.grades import settle
from lossbook.coursework.course.marking import Sheet
from lossbook.coursework.course.reports import Reports
from lossbook.coursework.course.students import Student
from lossbook.coursework.course.submissions import collect
from lossbook.coursework.course.uploads import File
from lossbook.coursework.errors import CourseError
from lossbook.coursework.probe import describe_error
from lossbook.coursework.sandbox.runner import Message, Overtime, Runner


class Batch:
    """One run of the grader over some files."""

    def __init__(self, course: Course, files: list[File], folder: Path, runner: Runner) -> None:
        self.course, self.folder, self.runner = course, folder, runner
        self._claim_folder()
        Sheet(folder / "marking.csv", course)  # a fault in it is better found now than at the end
        self.submissions, self.unmatched = collect(files, course)
        self._settings = digest(version("lossbook"), course.assignment.text, repr(runner.limits))
        self.waiting = [s for s in course.students if self._file(s) and not self._saved(s)]

    def _claim_folder(self) -> None:
        label, mine = self.folder / "saved" / "course.txt", digest(self.course.secret)
        if label.exists() and label.read_text() != mine:
            raise CourseError(
                f"{self.folder} holds another course's results. Choose another --out."
            )
        write(label, mine)

    def _file(self, student: Student) -> File | None:
        return self.submissions[student.id].file if student.id in self.submissions else None

    def _place(self, student: Student) -> tuple[Path, str]:
        """Where a student's result is saved, and a fingerprint of all that it depends on."""
        inputs = self._settings, json.dumps(student.constants), self.submissions[student.id].version
        return self.folder / "saved" / f"{file_name(student.id)}.json", digest(*inputs)

    def _saved(self, student: Student) -> Result | None:
        if not self._file(student):
            return None
        path, inputs = self._place(student)
        try:
            saved = json.loads(path.read_bytes())
            return Result(**saved["result"]) if saved["inputs"] == inputs else None
        except FileNotFoundError, ValueError:
            return None

    def _save(self, student: Student, result: Result) -> None:
        path, inputs = self._place(student)
        write(path, json.dumps({"inputs": inputs, "result": asdict(result)}))

    def run(self, jobs: int) -> Generator[Student]:
        """Grade the notebooks that are waiting, and yield each student once their result is saved.

        Threads only wait for sandboxes, and few notebooks are open at once, however many there are.
        """
        running: dict[Future[list[Message]], tuple[Student, Attempt]] = {}
        queue = self.waiting[::-1]
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while queue or running:
                    if queue and len(running) <= jobs:
                        student = queue.pop()
                        if attempt := self._guarded(student, self._prepare, student):
                            running[pool.submit(self.runner.run, attempt.job)] = student, attempt
                        else:
                            yield student
                        continue
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        student, attempt = running.pop(future)
                        if result := self._guarded(student, _conclude, attempt, future):
                            self._save(student, result)
                        yield student
            finally:
                if running:
                    pool.shutdown(wait=False, cancel_futures=True)
                    self.runner.stop()

    def _prepare(self, student: Student) -> Attempt:
        file = self._file(student)
        assert file
        return Attempt(self.course.assignment.paper(student.constants), file.notebook().cells)

    def _guarded[T](
        self, student: Student, action: Callable[..., T], *arguments: object
    ) -> T | None:
        """No fault in one notebook may stop the batch. It is not saved, and so is tried again."""
        try:
            return action(*arguments)
        except CourseError:
            raise
        except Exception as error:
            concern = f"The grader failed on this notebook ({describe_error(error)})."
            self.submissions[student.id].concerns.append(concern)
            return None

    def report(self) -> Reports:
        """Combine the saved results with the marking sheet as it is now, and write everything."""
        sheet = Sheet(self.folder / "marking.csv", self.course)
        reports = Reports(self.folder, self.course.assignment, self.unmatched)
        for student in self.course.students:
            result = self._saved(student) or Result()
            submission = self.submissions.get(student.id)
            reports.add(settle(student, self.course.assignment, submission, result, sheet), result)
        sheet.save()
        reports.finish()
        return reports


def _conclude(attempt: Attempt, future: Future[list[Message]]) -> Result:
    try:
        return attempt.result(future.result())
    except Overtime:
        concern = "The notebook as a whole ran out of time. A larger --timeout gives it more."
        return Result(written=attempt.written, concern=concern)

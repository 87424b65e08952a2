"""The `lossbook` command. Its imports are lazy, so that `--help` is quick."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from lossbook.site.copy import copy
lazy from lossbook.coursework.assignments import load, shipped
lazy from lossbook.coursework.course.assigning import (
    hand_out,
    write_nbgrader_source,
    write_solution,
)
lazy from lossbook.coursework.course.batch import Batch
lazy from lossbook.coursework.course.folder import Course
lazy from lossbook.coursework.course.gradebook import Gradebook
lazy from lossbook.coursework.course.roster import read_roster
lazy from lossbook.coursework.course.uploads import open_files
lazy from lossbook.coursework.errors import CourseError
lazy from lossbook.coursework.sandbox.runner import Limits, Runner

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
@click.version_option(package_name="lossbook")
def main() -> None:
    """The loss functions of machine learning: the book's tools for readers and instructors."""


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Report what the user can put right as a message, without a traceback."""
    try:
        yield
    except (CourseError, OSError) as error:
        raise click.ClickException(str(error)) from error


@main.command()
@plain_errors()
def assignments() -> None:
    """List the assignments that come with the book."""
    for name in shipped():
        click.echo(f"{name:16}{load(name).title}")


@main.command()
@click.argument("assignment")
@click.option("--roster", type=FILE, help="A CSV with id and name, or a Canvas or Moodle export.")
@click.option("--out", type=FOLDER, required=True, help="The course folder to make or add to.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["lossbook", "nbgrader"]),
    default="lossbook",
    help="With nbgrader, write one source notebook for the whole class.",
)
@plain_errors()
def assign(assignment: str, roster: Path | None, out: Path, form: str) -> None:
    """Write each student a handout with constants of their own.

    ASSIGNMENT is a name from `lossbook assignments`, or the path of your own .toml file. Run it
    again to add late enrolments: nobody else's handout changes.
    """
    chosen = load(assignment)
    if form == "nbgrader":
        click.echo(f"Wrote {write_nbgrader_source(chosen, out)}. It holds the solutions.")
        return
    if roster is None:
        raise click.UsageError("Give the class list with --roster.")
    course = Course.open_or_start(out, chosen)
    added = course.enrol(read_roster(roster))
    hand_out(course)
    click.echo(
        f"Handouts in {out / 'handouts'}: {len(course.students)}, of which new: {len(added)}."
    )
    click.echo(f"Keep {out / 'key'} to yourself, and keep a copy: grading needs it.")
    if course.assignment.text != chosen.text:
        click.echo(
            "The assignment has changed since this course began. The course keeps its own copy."
        )


@main.command()
@click.argument("course_folder", metavar="COURSE", type=FOLDER)
@click.argument(
    "submissions", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path)
)
@click.option("--out", type=FOLDER, required=True, help="The results folder to make or update.")
@click.option("--gradebook", type=FILE, help="An exported gradebook, to fill in a copy of.")
@click.option("--column", help="The gradebook's column for this assignment.")
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 3600),
    default=10,
    show_default=True,
    help="Seconds for one statement or answer.",
)
@click.option(
    "--memory",
    type=click.IntRange(512, 2**20),
    default=2048,
    show_default=True,
    help="Megabytes for one notebook.",
)
@click.option(
    "--jobs", type=click.IntRange(1), help="Notebooks at once.  [default: cores, up to 4]"
)
@click.option("--trusted", is_flag=True, help="Run students' code with no sandbox, as you.")
@plain_errors()
def grade(
    course_folder: Path,
    submissions: tuple[Path, ...],
    out: Path,
    gradebook: Path | None,
    column: str | None,
    timeout: float,
    memory: int,
    jobs: int | None,
    trusted: bool,
) -> None:
    """Grade a class's notebooks in a sandbox.

    SUBMISSIONS are folders, or the zip files that Canvas and Moodle give. Run it again after
    filling in marking.csv, or after an interruption. Marks are kept, and only new or changed
    notebooks are run.
    """
    if column and not gradebook:
        raise click.UsageError("--column names a column of the file given with --gradebook.")
    course = Course.open(course_folder)
    book = Gradebook(gradebook, course, column) if gradebook else None
    private = [course_folder, out, *submissions, *filter(None, [gradebook])]
    runner = Runner(Limits(timeout, memory), private, trusted)
    with open_files(submissions, skip=[course_folder, out]) as files:
        batch = Batch(course, files, out, runner)
        graded = batch.run(jobs or min(os.cpu_count() or 1, 4))
        count = len(batch.waiting)
        bar = click.progressbar(graded, count, f"Notebooks to run: {count}", show_pos=True)
        with contextlib.closing(graded), bar:
            for done, _ in enumerate(bar, start=1):
                if done % 10 == 0 and not sys.stdout.isatty():  # a log shows no bar
                    click.echo(f"{done}/{count}")
    reports = batch.report()
    remarks = book.fill(reports.grades, out / "gradebook.csv") if book else []
    click.echo("\n".join(reports.summary() + remarks))


@main.command()
@click.argument("course_folder", metavar="COURSE", type=FOLDER)
@click.argument("student_id", metavar="ID")
@plain_errors()
def solution(course_folder: Path, student_id: str) -> None:
    """Write the model answers to one student's handout."""
    click.echo(f"Wrote {write_solution(Course.open(course_folder), student_id)}.")


main.add_command(copy)

"""Run steps in a worker, and start again without any step that hangs, crashes or floods."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import matplotlib.font_manager

from lossbook.coursework.errors import CourseError
from lossbook.coursework.sandbox import bubblewrap, worker

type Message = dict[str, Any]

MOST_BYTES_A_STEP = 2**20
MOST_BYTES = 16 * 2**20
SECONDS_TO_START = 60
STEPS_OF_TIME = 12  # a whole notebook may take as long as this many slow steps
WAYS_FORWARD = """\
Students' code was not run, because {reason}. You can:
  - install a recent bubblewrap (apt install bubblewrap, or from conda-forge);
  - on Ubuntu 24.04 or in a container, allow bubblewrap to create user namespaces;
  - on macOS or Windows, grade in a Linux virtual machine;
  - pass --trusted to run without a sandbox, if you trust every submission with your files."""


@dataclass(frozen=True)
class Limits:
    """What a statement or an answer may take in seconds, and a notebook in megabytes."""

    seconds: float = 10
    megabytes: int = 2048


class Overtime(Exception):
    """The notebook as a whole took too long."""


def _font_lists() -> list[Path]:
    """Matplotlib's index of fonts, which it would otherwise rebuild for each submission."""
    return sorted(Path(matplotlib.get_cachedir()).glob("fontlist-*.json"))


class Runner:
    """Runs steps in the sandbox, where nothing `private` can be seen, or if `trusted`, outside."""

    def __init__(self, limits: Limits, private: Iterable[Path] = (), trusted: bool = False) -> None:
        self.limits, self.trusted = limits, trusted
        self._running: set[subprocess.Popen[bytes]] = set()
        self._stopped = False
        if not trusted and (reason := bubblewrap.obstacle()):
            raise CourseError(WAYS_FORWARD.format(reason=reason))
        self._fonts = _font_lists()
        self._private = list(private)
        self.run([])

    def stop(self) -> None:
        """End every worker, and start no more."""
        self._stopped = True
        for process in list(self._running):
            process.kill()

    def run(self, steps: list[Message]) -> list[Message]:
        """A message for each step. They come from students' code, so nothing in them is sure."""
        deadline = time.monotonic() + STEPS_OF_TIME * self.limits.seconds
        dropped: dict[int, Message] = {}
        while True:
            live = [k for k in range(len(steps)) if k not in dropped]
            messages = self._attempt([steps[k] for k in live], deadline)
            results = dropped | dict(zip(live, messages, strict=False))
            if len(results) == len(steps):
                return [results[k] for k in range(len(steps))]
            dropped[live[len(messages) - 1]] = messages[-1]

    def _attempt(self, steps: list[Message], deadline: float) -> list[Message]:
        """The steps' messages, up to and including the first that ends the worker."""
        memory = self.limits.megabytes * 2**20
        job = {"steps": steps, "memory": memory, "path": bubblewrap.libraries()}
        messages, received = [], 0
        with self._worker(job) as process:
            for _ in steps:
                if self._stopped or time.monotonic() > deadline:
                    raise Overtime
                started = time.monotonic()
                room = min(MOST_BYTES_A_STEP, max(MOST_BYTES - received, 1))
                line = _read_line(process, self.limits.seconds, room)
                received += len(line)
                try:
                    message = dict(json.loads(line))
                except ValueError, TypeError, RecursionError:
                    problem = "it stopped Python"
                    if time.monotonic() - started >= self.limits.seconds:
                        problem = f"it ran for more than {self.limits.seconds:g} s"
                    elif len(line) == room:
                        problem = "it gave too much output"
                    message = {"problem": problem, "fatal": True}
                messages.append(message)
                if message.get("fatal"):
                    break
        return messages

    @contextlib.contextmanager
    def _worker(self, job: Message) -> Iterator[subprocess.Popen[bytes]]:
        with contextlib.ExitStack() as stack:

            def file_of(content: bytes) -> Any:
                file = stack.enter_context(tempfile.TemporaryFile())
                file.write(content)
                file.seek(0)
                return file

            command = [sys.executable, "-I", "-B", worker.__file__]
            options: dict[str, Any] = {}
            if self.trusted:
                home = options["cwd"] = stack.enter_context(tempfile.TemporaryDirectory())
                for fonts in self._fonts:
                    shutil.copy(fonts, home)
            else:
                home, rules = bubblewrap.SCRATCH, file_of(bubblewrap.system_call_filter()).fileno()
                walls = bubblewrap.walls(self._private, self._fonts)
                command = [*walls, "--seccomp", str(rules), *command]
                options["pass_fds"] = [rules]
            environment = dict(os.environ) if self.trusted else {"LC_ALL": "C.UTF-8"}
            environment |= dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), home)
            environment |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
            process = subprocess.Popen(
                command,
                stdin=file_of(json.dumps(job).encode()),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment | {"MPLBACKEND": "Agg"},
                **options,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            self._running.add(process)
            stack.callback(self._running.discard, process)
            if not _read_line(process, SECONDS_TO_START, MOST_BYTES_A_STEP):
                said = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
                if self.trusted or not said.startswith("bwrap"):
                    raise CourseError(f"Python did not start, perhaps for want of memory: {said}")
                raise CourseError(WAYS_FORWARD.format(reason=f"the sandbox did not start ({said})"))
            yield process


def _read_line(process: subprocess.Popen[bytes], seconds: float, most_bytes: int) -> bytes:
    assert process.stdout
    watchdog = threading.Timer(seconds, process.kill)
    watchdog.start()
    try:
        return process.stdout.readline(most_bytes)
    finally:
        watchdog.cancel()

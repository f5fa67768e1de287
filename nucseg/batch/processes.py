"""The CellProfiler processes of one Dask worker, each started once and used for many tasks.

CellProfiler is not thread-safe, and its Java machine can neither restart nor survive a crash.
So it runs beside the worker, and is spoken to in lines of JSON.
"""

from __future__ import annotations

import contextlib
import json
import os
import subprocess
import sys
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any, Callable

from .job import STATE, BatchError, Job, Unit

THREAD_LIMITS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
# Java's parallel collector and optimising compiler would take cores from the other workers.
# A crash would leave a dump of the environment in the package's folder.
_JAVA = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xms32m -XX:+SuppressFatalErrorMessage"
# glibc would hand each image's arrays back to the system, which then clears fresh pages for the next.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(200 << 20)}
_ATTEMPTS = 2  # the first crash may be no fault of the image

_idle: dict[str, list[Engine]] = defaultdict(list)
_started: dict[str, list[Engine]] = defaultdict(list)


class _Crash(Exception):
    def __init__(self, cause: str, number: int | None) -> None:
        super().__init__(cause)
        self.number = number


class Engine:
    def __init__(self, job: Job) -> None:
        if not os.path.isdir(job.scratch):
            raise BatchError(f"A worker cannot see {job.out}. All workers must share the command's folders.")
        settings = dict.fromkeys(THREAD_LIMITS, "1")
        settings.update(
            JAVA_TOOL_OPTIONS=f"{_JAVA} {os.environ.get('JAVA_TOOL_OPTIONS', '')}", PYTHONUTF8="1"
        )
        self.log = Path(job.out, STATE, "logs", f"{uuid.uuid4().hex[:8]}.log")
        with self.log.open("wb") as log:
            self.process: Any = subprocess.Popen(
                [sys.executable, "-m", "nucseg.batch.engine", json.dumps(job)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=Path(__file__).parents[2],  # the user's own folder may hold a numpy.py
                env={**_KEEP_MEMORY, **os.environ, **settings},
                start_new_session=True,  # Ctrl-C is for the command
            )
        _started[job.scratch].append(self)

    def ask(self, task: str, arguments: tuple, on_image: Callable[[int], None]) -> Any:
        number = None
        with contextlib.suppress(OSError):  # it has ended, which is found out below
            self.process.stdin.write(json.dumps([task, *arguments]).encode() + b"\n")
            self.process.stdin.flush()
        for line in filter(lambda line: line.endswith(b"\n"), self.process.stdout):
            kind, content = json.loads(line)
            if kind == "result":
                return content
            if kind == "error":
                raise BatchError(content)
            number = content
            if number is not None:
                on_image(number)
        raise _Crash(
            f"CellProfiler ended with status {self.process.wait()}, as when it runs out of memory. "
            f"Its messages are in {self.log}.",
            number,
        )


def start_engines(job: Job, count: int) -> None:
    _idle[job.scratch] += [Engine(job) for _ in range(count)]


def stop_engines(job: Job) -> None:
    _idle.pop(job.scratch, None)
    for engine in _started.pop(job.scratch, []):
        engine.process.kill()
        engine.process.wait()


def _take_engine(job: Job) -> Engine:
    with contextlib.suppress(IndexError):
        while True:
            engine = _idle[job.scratch].pop(0)
            if engine.process.poll() is None:  # one that is long idle ends by itself
                return engine
    return Engine(job)


def _ask(job: Job, task: str, arguments: tuple, on_image: Callable[[int], None] = lambda _: None) -> Any:
    engine = _take_engine(job)
    try:
        return engine.ask(task, arguments, on_image)
    finally:
        if engine.process.poll() is None:
            _idle[job.scratch].append(engine)
        elif engine not in _started.get(job.scratch, []):
            raise BatchError("The run was stopped.")


def perform(job: Job, task: str, *arguments: Any) -> Any:
    for _ in range(_ATTEMPTS):
        try:
            return _ask(job, task, arguments)
        except _Crash as crash:
            cause = str(crash)
    raise BatchError(cause)


def analyse(job: Job, fingerprint: str, unit: Unit, on_image: Callable[[int], None]) -> str:
    """The unit's stage. An image that keeps crashing CellProfiler is left out, as a failure."""
    crashes: list[int | None] = []
    given_up: dict[str, str] = {}
    while True:
        try:
            return _ask(job, "analyse", (fingerprint, unit, given_up), on_image)
        except _Crash as crash:
            crashes.append(crash.number)
            if crashes.count(crash.number) < _ATTEMPTS:
                continue
            numbers = [each["number"] for each in unit["sets"]] if crash.number is None else [crash.number]
            if all(str(number) in given_up for number in numbers):
                raise BatchError(str(crash)) from None
            given_up.update({str(number): str(crash) for number in numbers})

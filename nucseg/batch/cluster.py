"""Share the work among Dask's workers."""

from __future__ import annotations

import contextlib
import functools
import itertools
import logging
from typing import Any, Callable, Iterator, Sequence

import dask.config
import distributed
from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from . import processes
from .job import BatchError, Failure, Job, Unit
from .stage import new_stage, seal

_WORKER_MEMORY = 2_000_000_000  # bytes, allowed for in the default number of workers
_CONNECTING = 15  # seconds


def default_workers() -> int:
    return max(min(CPU_COUNT, MEMORY_LIMIT // _WORKER_MEMORY), 1)


@contextlib.contextmanager
def connect(job: Job, workers: int | None, scheduler: str | None) -> Iterator[Cluster]:
    with contextlib.ExitStack() as cleanup:
        if scheduler is None:
            client = cleanup.enter_context(_local_client(job, workers or default_workers()))
            cleanup.callback(processes.stop_engines, job)
        else:
            try:
                client = cleanup.enter_context(distributed.Client(scheduler, timeout=_CONNECTING))
            except (OSError, ValueError, TypeError) as error:
                raise BatchError(f"No Dask scheduler answers at {scheduler}: {error}") from error
            cleanup.callback(_stop_remote_engines, client, job)
        yield Cluster(client, job, workers if scheduler else None)


@contextlib.contextmanager
def _local_client(job: Job, workers: int) -> Iterator[distributed.Client]:
    """Dask's workers only wait for CellProfiler's processes, so they can be threads of this one.

    That opens no port on which other users of the machine could hand in code.
    """
    quiet = {
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.profile.enabled": False,
        # The rest of Dask's upkeep, which takes time from CellProfiler.
        "distributed.admin.tick.interval": "1s",
        "distributed.scheduler.work-stealing": False,
    }
    with dask.config.set(quiet):
        cluster = distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=workers,
            processes=False,
            memory_limit=None,
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            local_directory=job.scratch,
            silence_logs=logging.CRITICAL,
        )
        with cluster, distributed.Client(cluster) as client:
            yield client


def _stop_remote_engines(client: distributed.Client, job: Job) -> None:
    if client.status == "running":
        client.run(processes.stop_engines, job, on_error="ignore")


def _analyse(job: Job, fingerprint: str, unit: Unit) -> str:
    worker = distributed.get_worker()

    def on_image(number: int) -> None:
        if number != unit["sets"][0]["number"]:
            worker.log_event(job.scratch, number - 1)

    return processes.analyse(job, fingerprint, unit, on_image)


class Cluster:
    def __init__(self, client: distributed.Client, job: Job, most_at_once: int | None) -> None:
        self.client, self.job, self.most_at_once = client, job, most_at_once

    @property
    def has_workers(self) -> bool:
        return bool(self.client.nthreads())

    def perform(self, task: str, *arguments: Any) -> Any:
        return _result(self._submit(processes.perform, task, *arguments))

    def _submit(self, function: Callable, *arguments: Any, priority: int = 0) -> distributed.Future:
        # Handed over plainly, the arguments' lists and names would be taken for parts of Dask's graph.
        call = functools.partial(function, self.job, *arguments)
        return self.client.submit(call, pure=False, priority=priority)

    def analyse(
        self, fingerprint: str, units: Sequence[Unit], on_progress: Callable[[int], None]
    ) -> Iterator[tuple[Unit, str]]:
        """Each unit with its stage, as they finish. `on_progress` hears of images finished within a group."""
        self.client.subscribe_topic(self.job.scratch, lambda event: on_progress(event[1]))
        suspects = []
        for unit, stage in self._stages(fingerprint, units, self.most_at_once or len(units)):
            if stage:
                yield unit, stage
            else:
                suspects.append(unit)
        # Dask blames every task that a dying worker held. Alone, only the guilty one fails again.
        for unit, stage in self._stages(fingerprint, suspects, 1):
            cause = "Its Dask worker died each time, as when it runs out of memory."
            failures = [
                Failure(number=each["number"], name=each["name"], cause=cause) for each in unit["sets"]
            ]
            yield unit, stage or seal(new_stage(self.job.scratch), failures=failures)

    def _stages(
        self, fingerprint: str, units: Sequence[Unit], at_once: int
    ) -> Iterator[tuple[Unit, str | None]]:
        waiting, running, finished = iter(units), {}, distributed.as_completed()

        def submit(count: int) -> None:
            for unit in itertools.islice(waiting, count):
                future = self._submit(_analyse, fingerprint, unit, priority=-unit["sets"][0]["number"])
                running[future] = unit
                finished.add(future)

        submit(at_once)
        try:
            for future in finished:
                submit(1)
                died = future.status == "error" and isinstance(future.exception(), distributed.KilledWorker)
                yield running.pop(future), None if died else _result(future)
        finally:
            if running and self.client.status == "running":
                self.client.cancel(list(running))


def _result(future: distributed.Future) -> Any:
    try:
        return future.result()
    except (distributed.KilledWorker, distributed.CancelledError) as error:
        raise BatchError(f"Dask lost its scheduler or its workers ({error!r}).") from error

"""The steps of a run: plan, analyse what is not yet done, merge, report."""

from __future__ import annotations

import importlib.util
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Sequence

from .. import PIPELINES, PLUGINS
from .job import BatchError, Job, Plan, Unit, unit_name
from .processes import start_engines, stop_engines

if TYPE_CHECKING:
    from .cluster import Cluster
    from .folder import Results

_EXTRA = ["distributed", "jinja2", "locket", "tqdm"]
_EARLY_ENGINES = 2  # these start while the images are listed; the others only if there is work for them


def run_batch(
    pipeline: str,
    images: str | Path,
    out: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    spacing: Sequence[float] | None = None,
    plugins: Path = PLUGINS,
) -> int:
    """Return the number of image sets that failed."""
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise BatchError('nucseg run needs Dask. In the nucseg folder, run: pip install ".[batch]"')
    from .folder import open_results

    file, images, out = _find_pipeline(pipeline), _absolute(images), _absolute(out)
    if not images.exists():
        raise BatchError(f"There is no folder or table {images}.")
    if out.resolve() == images.resolve():
        raise BatchError("Choose a results folder other than that of the images.")
    with open_results(out) as results:
        job = Job(*map(str, (file, images, out)), spacing and [*spacing], str(plugins), str(results.scratch))  # type: ignore
        try:
            start_engines(job, 0 if scheduler else min(workers or _EARLY_ENGINES, _EARLY_ENGINES))
            from .cluster import connect  # slow, so CellProfiler starts meanwhile

            with connect(job, workers, scheduler) as cluster:
                return _run(job, cluster, results)
        finally:
            stop_engines(job)


def _absolute(path: str | Path) -> Path:
    """Links stay unresolved, as in the tables of a plain run."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def _find_pipeline(name: str) -> Path:
    ours = {path.stem: path for path in sorted(PIPELINES.glob("*.cppipe"))}
    if _absolute(name).is_file():
        return _absolute(name)
    if Path(name).name == name and Path(name).stem in ours:
        return ours[Path(name).stem]
    raise BatchError(f"There is no pipeline {name}. Give a .cppipe file, or one of: {', '.join(ours)}.")


def _run(job: Job, cluster: Cluster, results: Results) -> int:
    from .report import REPORT, write_report

    say("Checking the pipeline and the images ..." if cluster.has_workers else "Waiting for a worker ...")
    plan: Plan = cluster.perform("plan")
    plan["saved"].append(REPORT)
    pending = results.pending(plan)
    for note in plan["notes"]:
        say(note)
    _analyse(plan, pending, cluster, results)

    outcomes = {name: outcome for name, outcome in results.outcomes.items() if name.isdigit()}
    # In a plain run's order, since each group overwrites the Experiment values of those before.
    kept = [name for name in map(unit_name, plan["units"]) if outcomes[name]["summaries"]]
    if kept:
        say("Writing the tables ...")
        stages = [str(results.done / name) for name in kept]
        results.commit("tables", cluster.perform("merge", plan["fingerprint"], stages))
    results.commit("report", write_report(job, plan["notes"], results, outcomes))
    failed = sum(len(outcome["failures"]) for outcome in outcomes.values())
    total = _size(plan["units"])
    say(f"Analysed {total - failed} of {total} image sets. See {results.path / REPORT}")
    if failed:
        say(f"{failed} failed. Mend them, and run the same command to add them.")
    return failed


def _analyse(plan: Plan, pending: Sequence[Unit], cluster: Cluster, results: Results) -> None:
    from tqdm import tqdm

    total, counted = _size(plan["units"]), set()
    interval = 0.2 if sys.stderr.isatty() else 20  # seconds; a log file should not fill with bars
    with tqdm(
        total=total, initial=total - _size(pending), unit="image", mininterval=interval, smoothing=0.05
    ) as bar:

        def count(number: int) -> None:
            if number not in counted:
                counted.add(number)
                bar.update()

        for unit, stage in cluster.analyse(plan["fingerprint"], pending, count):
            for failure in results.commit(unit_name(unit), stage)["failures"]:
                bar.write(printable(f"FAILED  {failure['name']}: {failure['cause']}"), sys.stderr)
            for each in unit["sets"]:
                count(each["number"])


def _size(units: Sequence[Unit]) -> int:
    return sum(len(unit["sets"]) for unit in units)


def printable(text: str) -> str:
    """A file's name must not steer the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else ascii(each)[1:-1] for each in text)


def say(text: str) -> None:
    print(printable(text), flush=True)

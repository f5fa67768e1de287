"""`nucseg run` beside one plain CellProfiler process, and over a long run."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from nucseg import PIPELINES
from nucseg.batch.processes import THREAD_LIMITS
from nucseg.headless import run_pipeline

from .report import Report

_SHORT, _LONG, _PARTS, _ROUNDS = 200, 2000, 5, 5


def benchmark_batch(data: Path, report: Report) -> None:
    fields = sorted(data.glob("bbbc039/*/images/*"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _compare(_copies(fields, _SHORT, folder / "short"), folder, report)
        _follow(_copies(fields, _LONG, folder / "long"), folder / "results", report)


def _compare(images: Path, folder: Path, report: Report) -> None:
    """The two take turns, since the machine's speed drifts."""
    rounds = []
    for turn in range(_ROUNDS):
        plain, ours = _plain(images, folder / f"plain{turn}"), _watch(images, folder / f"ours{turn}")[0]
        rounds.append((plain, ours, plain / ours))
    table = f"nuclei_2d on {_SHORT} bbbc039 fields, start-up and tables included, {_ROUNDS} rounds"
    rows = {"One plain CellProfiler, seconds": 1, "nucseg run --workers 2, seconds": 1, "Times as fast": 2}
    for (row, digits), values in zip(rows.items(), zip(*rounds)):
        for column, pick in (("Median", statistics.median), ("Least", min), ("Most", max)):
            report.add(table, row, column, f"{pick(values):.{digits}f}")


def _plain(images: Path, out: Path) -> float:
    """Seconds, with BLAS free to use every core, as it is by default."""
    with mock.patch.dict(os.environ):
        for name in THREAD_LIMITS:
            del os.environ[name]
        start = time.perf_counter()
        run_pipeline(PIPELINES / "nuclei_2d.cppipe", images, out)
        return time.perf_counter() - start


def _follow(images: Path, out: Path, report: Report) -> None:
    total, samples = _watch(images, out)
    seconds, done, memory = samples.T
    table = f"nucseg run --workers 2 on {_LONG} fields, {total:.0f} s"
    edges = np.linspace(0, _LONG, _PARTS + 1)
    for low, high in zip(edges, edges[1:]):
        part, column = (done > low) & (done < high), f"Images {low + 1:.0f}-{high:.0f}"
        pace = np.ptp(seconds[part]) / np.ptp(done[part])
        report.add(table, "Milliseconds an image", column, f"{1000 * pace:.0f}")
        report.add(table, "Largest worker, MB", column, f"{memory[part].max() / 1e6:.0f}")


def _copies(fields: list[Path], count: int, folder: Path) -> Path:
    folder.mkdir()
    for number, field in zip(range(count), itertools.cycle(fields)):
        shutil.copy(field, folder / f"{number:04}{field.suffix}")
    return folder


def _watch(images: Path, out: Path) -> tuple[float, np.ndarray]:
    """The time in all, and samples of the time, the images done and the largest worker's memory."""
    command = [sys.executable, "-m", "nucseg", "run", "nuclei_2d", str(images), str(out), "--workers", "2"]
    start, process, samples = time.perf_counter(), psutil.Popen(command), []
    while process.poll() is None:
        with contextlib.suppress(psutil.TimeoutExpired, psutil.NoSuchProcess):
            memory = max((each.memory_info().rss for each in process.children()), default=0)
            samples.append((time.perf_counter() - start, len(list(out.glob("*_labels.tiff"))), memory))
            process.wait(2)
    if not (out / "Image.csv").exists():
        raise subprocess.SubprocessError("nucseg run failed")
    return time.perf_counter() - start, np.array(samples)

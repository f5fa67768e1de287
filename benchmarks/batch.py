"""`nucseg run` beside one plain CellProfiler process, and over a long run."""

from __future__ import annotations

import contextlib
import itertools
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from nucseg import PIPELINES
from nucseg.headless import run_pipeline

from .report import Report

_SHORT, _LONG, _PARTS = 200, 2000, 5


def benchmark_batch(data: Path, report: Report) -> None:
    fields = sorted(data.glob("bbbc039/*/images/*"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        short, long = (_copies(fields, count, folder / str(count)) for count in (_SHORT, _LONG))
        start = time.perf_counter()
        run_pipeline(PIPELINES / "nuclei_2d.cppipe", short, folder / "plain")
        plain, ours = time.perf_counter() - start, _watch(short, folder / "short")[0]
        table = f"nuclei_2d on {_SHORT} bbbc039 fields, start-up and tables included"
        report.add(table, "One plain CellProfiler", "Seconds", f"{plain:.1f}")
        report.add(
            table, "nucseg run --workers 2", "Seconds", f"{ours:.1f} ({plain / ours:.2f} times as fast)"
        )

        total, samples = _watch(long, folder / "long")
        seconds, done, memory = samples.T
        table, edges = (
            f"nucseg run --workers 2 on {_LONG} fields, {total:.0f} s",
            np.linspace(0, _LONG, _PARTS + 1),
        )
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

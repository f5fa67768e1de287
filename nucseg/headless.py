"""Run a pipeline in headless CellProfiler, and make sure that it really ran."""

from __future__ import annotations

import contextlib
import importlib.util
import math
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple, Sequence

from . import PLUGINS

_LOG_TAIL = 12  # lines


class PipelineError(RuntimeError):
    pass


class CellProfiler(NamedTuple):
    command: Sequence[str | Path] = (sys.executable, "-m", "cellprofiler")
    plugins: Path = PLUGINS

    @classmethod
    def find(cls, program: str | None, plugins: Path) -> CellProfiler:
        """The named program, or else the CellProfiler of this Python, or else the one on the path."""
        if program is None and importlib.util.find_spec("cellprofiler"):
            return cls(plugins=plugins)
        found = shutil.which(str(Path(program or "cellprofiler").expanduser()))
        if found is None:
            raise PipelineError(
                f"{program or 'CellProfiler'} was not found. Give its full path with --cellprofiler: "
                "CellProfiler.exe on Windows, CellProfiler.app/Contents/MacOS/cp on a Mac."
            )
        return cls([found], plugins)

    def call(self, arguments: Sequence[str | Path], log: Path) -> int:
        """Run it headless, with its messages going to `log`, and return its exit status."""
        words = [*arguments, "--plugins-directory", self.plugins]
        command = [
            *self.command,
            "-c",
            *(word.resolve() if isinstance(word, Path) else word for word in words),
        ]
        with log.open("w") as output:
            return subprocess.run(
                list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, check=False
            ).returncode


def parse_spacing(text: str) -> tuple[float, ...]:
    """Three numbers with spaces or commas between them."""
    words = text.split() if len(text.split()) == 3 else text.split(",")
    with contextlib.suppress(ValueError):
        spacing = tuple(float(word.rstrip(",")) for word in words)
        if len(spacing) == 3 and all(0 < step < math.inf for step in spacing):
            return spacing
    raise PipelineError(f'The spacing must be three positive numbers Z Y X, such as 2 0.5 0.5, not "{text}".')


def run_pipeline(
    pipeline: Path, images: Path, results: Path, cellprofiler: CellProfiler = CellProfiler()
) -> None:
    """Analyse a folder of images. CellProfiler's messages go to cellprofiler.log in `results`."""
    if not images.is_dir():
        raise PipelineError(f"{images} is not a folder.")
    results.mkdir(parents=True, exist_ok=True)
    log = results / "cellprofiler.log"
    status = cellprofiler.call(["-r", "-p", pipeline, "-i", images, "-o", results], log)
    # CellProfiler also exits with 0 when it finds no images, or drops a module that it cannot load.
    if status or not (results / "Image.csv").exists():
        tail = "\n".join(log.read_text(errors="replace").splitlines()[-_LOG_TAIL:])
        raise PipelineError(f"CellProfiler did not finish with the images in {images}. {log} ends:\n{tail}")

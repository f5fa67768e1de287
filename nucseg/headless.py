"""Run a pipeline in headless CellProfiler, and make sure that it really ran."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from . import PLUGINS

_LOG_TAIL = 12  # lines


class PipelineError(RuntimeError):
    pass


def with_spacing(pipeline: Path, spacing: Sequence[float], folder: Path) -> Path:
    """Copy a 3D pipeline into `folder`, with this z, y, x spacing in its NamesAndTypes."""
    text = pipeline.read_text(encoding="utf-8")
    for axis, step in zip("ZYX", spacing):
        text = re.sub(f"(?<=Relative pixel spacing in {axis}:).*", str(step), text)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / pipeline.name).write_text(text, encoding="utf-8")
    return folder / pipeline.name


def run_pipeline(pipeline: Path, images: Path, results: Path) -> None:
    """Analyse a folder of images. CellProfiler's messages go to cellprofiler.log in `results`."""
    if not images.is_dir():
        raise PipelineError(f"{images} is not a folder.")
    results.mkdir(parents=True, exist_ok=True)
    paths = {"-p": pipeline, "-i": images, "-o": results, "--plugins-directory": PLUGINS}
    arguments = [word for flag, path in paths.items() for word in (flag, str(path.resolve()))]
    log = results / "cellprofiler.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "cellprofiler", "-c", "-r", *arguments]
        status = subprocess.run(command, stdout=output, stderr=subprocess.STDOUT, check=False).returncode
    # CellProfiler also exits with 0 when it finds no images, or drops a module that it cannot load.
    if status or not (results / "Image.csv").exists():
        tail = "\n".join(log.read_text(errors="replace").splitlines()[-_LOG_TAIL:])
        raise PipelineError(f"CellProfiler did not finish with the images in {images}. {log} ends:\n{tail}")

"""Ask a real CellProfiler whether it can load and run the modules in a plugins folder."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

import tifffile

from nucseg_algos.simulation import simulate_field

from . import PIPELINES, PLUGINS
from .headless import CellProfiler, PipelineError, run_pipeline

_TRIAL = PIPELINES / "nuclei_2d.cppipe"
_LOAD_FAILURE = r"(?im)(?:Could not|Failed to) load (?:plugin )?{}\b.*\nTraceback.*\n(?:[ \t].*\n)*(.+)"


def diagnose(cellprofiler: CellProfiler) -> dict[str, str | None]:
    """For each module, and then for a trial run, what is wrong; None where all is well."""
    blocks = _module_blocks()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        header = re.sub(
            r"(?<=ModuleCount:)\d+", str(len(blocks)), _TRIAL.read_text("utf-8").partition("\n\n")[0]
        )
        (scratch / "all.cppipe").write_text("\n\n".join([header, *blocks.values()]) + "\n", encoding="utf-8")
        cellprofiler.call(["--measurements", "-p", scratch / "all.cppipe", "-o", scratch], scratch / "log")
        log = (scratch / "log").read_text(errors="replace")
        findings = {module: _fault(module, cellprofiler.plugins, log) for module in blocks}
        if not any(findings.values()):
            if "end measurements" not in log:
                raise PipelineError(
                    "CellProfiler did not start, or could not read the modules:\n" + log[-1500:]
                )
            findings["A trial run"] = _trial(cellprofiler, scratch)
    return findings


def _module_blocks() -> dict[str, str]:
    """Each of our modules, as one of the shipped pipelines saves it."""
    ours = {path.stem for path in PLUGINS.glob("*.py")}
    texts = (path.read_text(encoding="utf-8").strip() for path in sorted(PIPELINES.glob("*.cppipe")))
    blocks = {block.partition(":")[0]: block for text in texts for block in text.split("\n\n")}
    return {name: block for name, block in sorted(blocks.items()) if name.lower() in ours}


def _fault(module: str, folder: Path, log: str) -> str | None:
    if not (folder / f"{module.lower()}.py").is_file():
        return f"{module.lower()}.py is not in the folder. Is this the folder that holds the modules' files?"
    failure = re.search(_LOAD_FAILURE.format(module), log)
    return failure and f"{failure[1].strip()}. Copy the whole folder afresh, or run nucseg install."


def _trial(cellprofiler: CellProfiler, scratch: Path) -> str | None:
    (scratch / "images").mkdir()
    tifffile.imwrite(scratch / "images" / "sample.tif", simulate_field((200, 200), seed=0).as_uint16())
    try:
        run_pipeline(_TRIAL, scratch / "images", scratch / "results", cellprofiler)
    except PipelineError as error:
        return str(error).partition("\n")[2]
    return None

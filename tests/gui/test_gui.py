"""The bundle in CellProfiler's real window. It needs Xvfb and ImageMagick; screenshots go to gui-output/."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from nucseg.headless import CellProfiler
from tests.bundled import ROOT, SAMPLES, assert_same_objects, run_bundled, unzip_bundle

BINARIES = ROOT / ".venv-gui" / "bin"


@pytest.fixture(scope="module")
def toured(tmp_path_factory):
    """The plugins folder, and the results of a tour of every module and pipeline."""
    home, shots = tmp_path_factory.mktemp("home"), ROOT / "gui-output"
    bundle = unzip_bundle(home)
    for folder in (home / ".config", home / "results", shots):
        folder.mkdir(exist_ok=True)
    answers = [
        "PreferencesVersion=1",
        "Telemetry=0",
        r"Telemetry\ prompt=0",
        "StartupBlurb=0",
        "MaxWorkers=2",
    ]
    (home / ".config" / "CellProfilerLocal.cfg").write_text(
        "\n".join([*answers, f"PluginDirectoryCP4={bundle}\n"]), "utf-8"
    )
    java = Path(shutil.which("javac")).resolve().parents[1]
    environment = {
        "JAVA_HOME": str(java),
        **os.environ,
        "HOME": str(home),
        "PYTHONPATH": "",
        "LC_ALL": "C.UTF-8",
    }
    command = [
        "xvfb-run",
        "-a",
        "-s",
        "-screen 0 1280x900x24",
        BINARIES / "python",
        Path(__file__).with_name("drive.py"),
    ]
    arguments = [bundle, home / "results", shots, *map("=".join, SAMPLES.items())]
    with (shots / "log.txt").open("w") as log:
        status = subprocess.run(
            [*command, *arguments], cwd=home, env=environment, stdout=log, stderr=log, timeout=1800
        )
    assert status.returncode == 0, (shots / "log.txt").read_text()[-2000:]
    return bundle, home / "results"


@pytest.mark.parametrize("name", SAMPLES)
def test_the_gui_and_a_headless_run_agree(toured, name, tmp_path):
    bundle, results = toured
    assert_same_objects(results / name, run_bundled(name, CellProfiler(plugins=bundle), tmp_path), 1e-9)

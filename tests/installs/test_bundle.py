"""The unzipped bundle, in CellProfilers that have never had the package installed."""

import subprocess

import pytest

from nucseg.doctor import diagnose
from nucseg.headless import CellProfiler
from tests.bundled import ROOT, SAMPLES, assert_same_objects, run_bundled, unzip_bundle

VERSION_4 = [ROOT / ".venv-stock/bin/cellprofiler"]
VERSION_5 = [ROOT / ".venv-cp5/bin/cellprofiler", "-e", "imageio_reader"]


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return unzip_bundle(tmp_path_factory.mktemp("bundle"))


@pytest.fixture(autouse=True)
def away_from_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.mark.parametrize("command", [VERSION_4, VERSION_5], ids=["4", "5"])
def test_the_doctor_finds_nothing_wrong(bundle, command):
    assert subprocess.run([command[0].with_name("python"), "-c", "import nucseg_algos"]).returncode == 1
    findings = diagnose(CellProfiler(command, bundle))
    assert list(findings.values()) == [None] * 9


@pytest.mark.parametrize("name", SAMPLES)
def test_versions_4_and_5_agree(bundle, name, tmp_path):
    old, new = (
        run_bundled(name, CellProfiler(each, bundle), tmp_path / key)
        for key, each in {"4": VERSION_4, "5": VERSION_5}.items()
    )
    assert_same_objects(new, old, 1e-3)


def test_the_doctor_names_what_is_missing(tmp_path):
    folder = unzip_bundle(tmp_path)
    (folder / "nucseg_algos/learned/nuclei_2d.npz").write_bytes(b"PK")
    assert "is damaged" in diagnose(CellProfiler(VERSION_4, folder))["A trial run"]
    (folder / "nucseg_algos/multiscale.py").unlink()
    (folder / "identifynuclei.py").unlink()
    findings = diagnose(CellProfiler(VERSION_4, folder))
    assert "identifynuclei.py is not in the folder" in findings["IdentifyNuclei"]
    assert "No module named 'nucseg_algos.multiscale'" in findings["MeasureSpotPositions"]

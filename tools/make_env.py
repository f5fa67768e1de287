"""Build one of the Python environments, named by its folder. Needs only the standard library."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INSTALLER = ROOT / ".venv-uv"
MAC = sys.platform == "darwin"

_AS_MYSQLDB = (
    "import pymysql; pymysql.install_as_MySQLdb(); "
    "pymysql.escape_string = lambda text, escape=pymysql.converters.escape_string: escape(text).encode()\n"
)
# NumPy is the desktop app's version.
_STOCK = ["cellprofiler==4.2.8.1", "numpy==1.23.1", "setuptools<81"]
_NIGHTLIES = ["cellprofiler", "cellprofiler-core", "cellprofiler-library", "centriole"]
# The versions of Python that will do, best first, and what to install. With none, conda-forge supplies it.
ENVIRONMENTS = {
    ".venv": (["3.8", "3.9"], ["numpy==1.23.1", "pymysql", "--editable", ".[batch,cellprofiler,test]"]),
    ".venv-stock": (["3.8", "3.9"], _STOCK),
    ".venv-cp5": (
        ["3.9"],
        [*(f"{name}-nightly==5.0.0.dev784" for name in _NIGHTLIES), "appose", "setuptools<81"],
    ),
    ".venv-current": ([f"3.{minor}" for minor in range(16, 10, -1)], ["--editable", ".[test]"]),
    ".venv-gui": ([], [*_STOCK, "matplotlib<3.8"]),
}


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def missing_prerequisites() -> list[str]:
    """For each one, what it is and the command that installs it."""
    needs = [
        (
            ["cc", "--version"],
            "a C compiler",
            "xcode-select --install" if MAC else "sudo apt install build-essential",
        ),
        (
            ["javac", "-version"],
            "a Java JDK",
            "brew install --cask temurin" if MAC else "sudo apt install default-jdk-headless",
        ),
        (
            [sys.executable, "-m", "ensurepip", "--version"],
            "Python's venv module",
            "sudo apt install python3-venv",
        ),
    ]
    return [f"  {what}: {remedy}" for probe, what, remedy in needs if not succeeds(*probe)]


def find_python(versions: list[str]) -> str:
    """An interpreter of one of these versions, or else the version for uv to fetch."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    for version in versions:
        for python in [*map(str, pyenv.glob(f"{version}.*/bin/python")), f"python{version}"]:
            if succeeds(python, "--version"):
                return shutil.which(python) or python
    return versions[-1]


def java_home() -> str:
    if MAC:
        return subprocess.check_output(["/usr/libexec/java_home"], text=True).strip()
    return str(Path(shutil.which("javac") or "").resolve().parent.parent)


def run(failure: str, *command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(failure)


def main() -> None:
    missing = missing_prerequisites()
    if missing:
        sys.exit(
            "\n".join(
                ["CellProfiler cannot be installed without these. Install them, then try again:", *missing]
            )
        )
    os.environ.setdefault("JAVA_HOME", java_home())
    name = sys.argv[1] if sys.argv[1:] else ".venv"
    (versions, packages), environment = ENVIRONMENTS[name], ROOT / name
    print(f"Installing {environment}; this takes about a minute.", flush=True)
    uv, failed = INSTALLER / "bin" / "uv", "The installation failed, for the reason above."
    if not uv.exists():
        run(failed, sys.executable, "-m", "venv", INSTALLER)
        run(failed, INSTALLER / "bin" / "python", "-m", "pip", "install", "--quiet", "uv")
    if versions:
        no_python = f"This needs Python {' or '.join(versions)}. Install one, with pyenv for example."
        run(no_python, uv, "venv", "--quiet", "--clear", "--python", find_python(versions), environment)
    elif shutil.which("micromamba"):
        gui = ["python=3.9", "wxpython=4.2.3", "mysqlclient"]
        run(failed, "micromamba", "create", "--quiet", "--yes", "-p", environment, "-c", "conda-forge", *gui)
    else:
        sys.exit("CellProfiler's GUI needs wxPython from conda-forge. Install micromamba, then try again.")
    # uv splits these two paths at spaces, so they are given relative to the checkout.
    pins = ["--override", "tools/headless-overrides.txt", "--build-constraint", "tools/build-constraints.txt"]
    # Where Python may not write its bytecode later, every start of CellProfiler would compile it anew.
    install = ["install", "--quiet", "--compile-bytecode", *pins, *packages]
    run(failed, uv, "pip", *install, "--python", environment / "bin" / "python")
    if name == ".venv":  # ExportToDatabase needs a MySQLdb even for SQLite, and this one needs no compiler
        site = next(environment.glob("lib/python*/site-packages"))
        (site / "mysqldb.pth").write_text(_AS_MYSQLDB)


if __name__ == "__main__":
    main()

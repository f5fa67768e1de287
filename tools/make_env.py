"""Install CellProfiler 4.2.8.1 and this checkout in .venv. Needs only the standard library."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
INSTALLER = ROOT / ".venv-uv"
MAC = sys.platform == "darwin"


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


def old_python() -> str:
    """An interpreter that CellProfiler 4 runs on, or else the version for uv to fetch."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    for version in ("3.8", "3.9"):
        for python in [*map(str, pyenv.glob(f"{version}.*/bin/python")), f"python{version}"]:
            if succeeds(python, "--version"):
                return shutil.which(python) or python
    return "3.8"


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
    print(f"Installing CellProfiler in {ENVIRONMENT}; this takes about a minute.", flush=True)
    uv, failed = INSTALLER / "bin" / "uv", "The installation failed, for the reason above."
    run(failed, sys.executable, "-m", "venv", INSTALLER)
    run(failed, INSTALLER / "bin" / "python", "-m", "pip", "install", "--quiet", "uv")
    no_python = "CellProfiler 4 needs Python 3.8 or 3.9. Install it, then try again: pyenv install 3.8"
    run(no_python, uv, "venv", "--quiet", "--clear", "--python", old_python(), ENVIRONMENT)
    # uv splits these two paths at spaces, so they are given relative to the checkout.
    pins = ["--override", "tools/headless-overrides.txt", "--build-constraint", "tools/build-constraints.txt"]
    run(
        failed,
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        ENVIRONMENT,
        *pins,
        "--editable",
        ".[cellprofiler,test]",
    )


if __name__ == "__main__":
    main()

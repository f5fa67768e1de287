"""Install the nucseg plugins for CellProfiler, and check that it can use them."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from nucseg_algos import __version__

from . import PLUGINS
from .doctor import diagnose
from .headless import CellProfiler, PipelineError
from .install import PIPELINE_FOLDER, InstallError, install


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _install(arguments: argparse.Namespace) -> int:
    count = install(arguments.folder)
    print(f"Installed {count} files in {arguments.folder}, with the pipelines in {PIPELINE_FOLDER}.")
    print("In CellProfiler's preferences, set the plugins directory to that folder, and restart.")
    return 0


def _doctor(arguments: argparse.Namespace) -> int:
    print(f"Starting CellProfiler with the plugins in {arguments.folder} ...", flush=True)
    findings = diagnose(CellProfiler.find(arguments.cellprofiler, arguments.folder))
    for name, fault in findings.items():
        print(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
    return int(any(findings.values()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="nucseg", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, dest="command")
    command = commands.add_parser("install", help="copy the plugins and pipelines to a plugins folder")
    command.add_argument("folder", type=_folder, help="it may hold other plugins; they are left alone")
    command.set_defaults(run=_install)
    command = commands.add_parser(
        "doctor", help="say whether CellProfiler loads every module, and if not, why"
    )
    command.add_argument(
        "folder", type=_folder, nargs="?", default=PLUGINS, help="default: this package's own"
    )
    command.add_argument(
        "--cellprofiler", help="its program, such as the desktop app's (default: the one installed)"
    )
    command.set_defaults(run=_doctor)
    arguments = parser.parse_args()
    try:
        sys.exit(arguments.run(arguments))
    except (InstallError, PipelineError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

"""Install the nucseg plugins for CellProfiler, check them, and run pipelines on many images."""

from __future__ import annotations

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from . import PLUGINS
from .batch.command import printable, run_batch
from .batch.job import BatchError, is_full_disk
from .headless import CellProfiler, PipelineError, parse_spacing

_STOPPED, _INTERRUPTED = 2, 130  # exit statuses; 1 means that some images or checks failed


def _folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)


def _install(arguments: argparse.Namespace) -> int:
    from .install import PIPELINE_FOLDER, install

    count = install(arguments.folder)
    print(f"Installed {count} files in {arguments.folder}, with the pipelines in {PIPELINE_FOLDER}.")
    print("In CellProfiler's preferences, set the plugins directory to that folder, and restart.")
    return 0


def _doctor(arguments: argparse.Namespace) -> int:
    from .doctor import diagnose

    print(f"Starting CellProfiler with the plugins in {arguments.folder} ...", flush=True)
    findings = diagnose(CellProfiler.find(arguments.cellprofiler, arguments.folder))
    for name, fault in findings.items():
        print(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
    return int(any(findings.values()))


def _run(arguments: argparse.Namespace) -> int:
    failed = run_batch(
        arguments.pipeline,
        arguments.images,
        arguments.out,
        workers=arguments.workers,
        scheduler=arguments.scheduler,
        spacing=arguments.spacing and parse_spacing(" ".join(arguments.spacing)),
        plugins=arguments.plugins,
    )
    return int(failed > 0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="nucseg", description=__doc__)
    parser.add_argument("--version", action="version", version=version("nucseg"))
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

    command = commands.add_parser("run", help="run a pipeline on many images; run it again to resume")
    command.add_argument("pipeline", help="a .cppipe file, or the name of one of ours, such as nuclei_2d")
    command.add_argument("images", help="a folder, or a LoadData table (CSV)")
    command.add_argument("out", help="the folder for the results and report.html")
    command.add_argument(
        "--workers", type=_positive, metavar="N", help="image sets analysed at once (default: one a core)"
    )
    command.add_argument(
        "--scheduler", metavar="ADDRESS", help="your own Dask scheduler (default: a local one)"
    )
    command.add_argument("--spacing", nargs="+", metavar="SIZE", help="for stacks: the voxel size as Z Y X")
    command.add_argument(
        "--plugins", type=_folder, default=PLUGINS, metavar="FOLDER", help="default: this package's own"
    )
    command.set_defaults(run=_run)
    return parser


def main() -> None:
    arguments = _parser().parse_args()
    try:
        status = arguments.run(arguments)
    except KeyboardInterrupt:
        print("Interrupted. Run the same command to go on.", file=sys.stderr)
        status = _INTERRUPTED
    except (BatchError, PipelineError, OSError) as error:
        full = is_full_disk(error)
        print(printable(str(error)) + ". Make room, and run the same command again." * full, file=sys.stderr)
        status = _STOPPED
    sys.exit(status)


if __name__ == "__main__":
    main()

"""The job's pipeline, loaded strictly in a headless CellProfiler."""

from __future__ import annotations

import contextlib
import hashlib
import io
import os
from pathlib import Path
from typing import Any, Iterator

import cellprofiler_core
from cellprofiler_core import preferences
from cellprofiler_core.setting.text import Filename

import nucseg_algos

from ...embedded import Pipeline, Workspace, load_plugins
from ..job import BatchError, Job, file_digest
from ..stage import FILES, new_stage
from .inputs import connect_inputs
from .records import restore
from .store import Store

PLANNED = "planned.json"  # in the scratch folder: what the input modules know of every image set


class Loaded:
    def __init__(self, job: Job) -> None:
        from cellprofiler_core.utilities.java import start_java

        self.job, self.events = job, []  # type: Job, list[Any]
        preferences.set_awt_headless(True)
        preferences.set_temporary_directory(str(new_stage(job.scratch)), globally=False)
        load_plugins(Path(job.plugins))
        start_java()
        self.pipeline = Pipeline()
        self.pipeline.add_listener(lambda _, event: self.events.append(event))
        self._load(Path(job.pipeline))
        self.table = connect_inputs(self.pipeline, job)
        self.fingerprint = self._fingerprint()

    def _load(self, path: Path) -> None:
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            text = ""
        if not Pipeline.is_pipeline_txt_fd(io.StringIO(text)):
            raise BatchError(f"{path} is not a pipeline. In CellProfiler, choose File > Export > Pipeline.")
        self.pipeline.loadtxt(io.StringIO(text))
        for event in (each for each in self.events if hasattr(each, "error")):
            raise BatchError(
                f"CellProfiler cannot load the module {event.module_name}: {event.error}. If it is a plugin, "
                "name its folder with --plugins; nucseg doctor checks the modules of nucseg."
            )
        if f"ModuleCount:{len(self.pipeline.modules(False))}\n" not in text:
            raise BatchError(f"{path} is cut short: it lacks some of its modules.")
        self._with_windows = [module for module in self.pipeline.modules() if module.show_window]
        self._show_windows(False)

    def _show_windows(self, shown: bool) -> None:
        for module in self._with_windows:
            module.show_window = shown

    def record_pipeline(self, store: Any) -> None:
        """For the Experiment table, with the windows as the user saved them."""
        self._show_windows(True)
        self.pipeline.write_pipeline_measurement(store)
        self._show_windows(False)

    def _fingerprint(self) -> str:
        """Of all that decides the results, other than the images."""
        package = Path(nucseg_algos.__file__).parent
        files = sorted([*package.rglob("*.py"), *package.rglob("*.npz")]) + sorted(
            Path(self.job.plugins).glob("*.py")
        )
        for module in (each for each in self.pipeline.modules() if not each.is_load_module()):
            names = [each for each in module.visible_settings() if isinstance(each, Filename)]
            files += [Path(each.get_directory_fn(), each.value) for each in names if each.get_directory_fn]
        parts = [cellprofiler_core.__version__, self.job.spacing, self.pipeline.settings_hash(as_string=True)]
        parts += [file_digest(path) for path in files if path.is_file()]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def require_fingerprint(self, fingerprint: str) -> None:
        if fingerprint != self.fingerprint:
            raise BatchError(
                "The pipeline has changed during the run, or the workers differ in their versions of "
                "nucseg or CellProfiler."
            )

    def open_stage(self) -> Path:
        """A new stage, whose files' folder becomes the Default Output Folder."""
        stage = new_stage(self.job.scratch)
        preferences.set_default_output_directory(str(stage / FILES))
        return stage

    def planned_store(self, *, in_memory: bool) -> Store:
        """The measurements as they stand before the first image."""
        store = Store(in_memory=in_memory)
        restore(store, [Path(self.job.scratch, PLANNED)])
        return store

    def workspace(self, store: Any, module: Any = None) -> Workspace:
        return Workspace(self.pipeline, module, store, None, store, None)

    @contextlib.contextmanager
    def faults(self) -> Iterator[list[str]]:
        """Afterwards, the list holds what went wrong. CellProfiler reports by events, and does not raise."""
        self.events.clear()
        causes: list[str] = []
        yield causes
        for event in self.events:
            error = getattr(event, "error", None) or getattr(event, "message", None)
            if isinstance(error, OSError) and error.filename:
                error = f"{error.strerror}: {os.fsdecode(error.filename)}"
            if error:
                where = f"{event.module.module_name}: " if event.module else ""
                causes.append(where + " ".join((str(error) or type(error).__name__).split()))

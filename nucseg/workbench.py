"""Run real CellProfiler modules on arrays, in this process: for tests, benchmarks and tools."""

from __future__ import annotations

import importlib
import sys
import time
from pathlib import Path
from typing import Any, Mapping

import cellprofiler_core.preferences
import numpy as np

cellprofiler_core.preferences.set_headless()  # before any import that would reach for wx

from cellprofiler_core.image import Image, ImageSetList  # noqa: E402
from cellprofiler_core.measurement import Measurements  # noqa: E402
from cellprofiler_core.object import Objects, ObjectSet  # noqa: E402
from cellprofiler_core.pipeline import Pipeline  # noqa: E402
from cellprofiler_core.utilities.core import modules  # noqa: E402
from cellprofiler_core.workspace import Workspace  # noqa: E402

from . import PLUGINS  # noqa: E402


def load_plugins(folder: Path = PLUGINS) -> None:
    """Only the first call in a process has an effect."""
    if "cellprofiler_core.modules" not in sys.modules:
        cellprofiler_core.preferences.set_plugin_directory(str(folder), globally=False)
        importlib.import_module("cellprofiler_core.modules")  # registers the stock modules and the plugins


def make_module(name: str, **values: Any) -> Any:
    """A stock module or plugin. `diameter__source=...` sets `module.diameter.source`."""
    load_plugins()
    module = modules.instantiate_module(name)
    module.show_window = False
    set_values(module, values)
    return module


def set_values(module: Any, values: Mapping[str, Any]) -> None:
    for path, value in values.items():
        setting = module
        for step in path.split("__"):
            setting = setting[int(step)] if step.isdigit() else getattr(setting, step)
        setting.value = value


class Workbench:
    """One image set, on which modules run one after another.

    With `after`, this is the next image set of that one's run, and shares its measurement store.
    """

    def __init__(self, spacing: tuple[float, ...] | None = None, after: Workbench | None = None) -> None:
        self.spacing = spacing
        self.pipeline = Pipeline()
        self.pipeline.set_volumetric(spacing is not None)
        self.measurements: Measurements = Measurements(mode="memory") if after is None else after.measurements
        if after is not None:
            self.measurements.next_image_set()
        self.image_number = self.measurements.image_set_number
        self.images, self.objects = ImageSetList().get_image_set(0), ObjectSet()
        self.seconds: dict[str, float] = {}

    def add_image(self, name: str, pixels: np.ndarray, mask: np.ndarray | None = None) -> None:
        dimensions = 2 if self.spacing is None else 3
        self.images.add(name, Image(pixels, mask=mask, dimensions=dimensions, spacing=self.spacing))

    def add_objects(self, name: str, labels: np.ndarray, parent: str | None = None) -> None:
        objects = Objects()
        objects.segmented = labels
        objects.parent_image = parent and self.images.get_image(parent)
        self.objects.add_objects(objects, name)

    def run(self, *chain: Any) -> Workspace:
        """Run modules, and note under each one's name the time that its `run` took."""
        for module in chain:
            module.set_module_num(len(self.pipeline.modules()) + 1)
            self.pipeline.add_module(module)
            workspace = Workspace(self.pipeline, module, self.images, self.objects, self.measurements, None)
            module.prepare_run(workspace)
            start = time.perf_counter()
            module.run(workspace)
            self.seconds[module.module_name] = time.perf_counter() - start
        return workspace

    def pixels(self, name: str) -> np.ndarray:
        return self.images.get_image(name).pixel_data

    def labels(self, name: str) -> np.ndarray:
        return self.objects.get_objects(name).segmented

    def measured(self, owner: str, feature: str) -> Any:
        return self.measurements.get_measurement(owner, feature, self.image_number)

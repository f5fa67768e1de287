"""CellProfiler's classes and modules, headless, in this process."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any, Mapping

import cellprofiler_core.preferences

cellprofiler_core.preferences.set_headless()  # before any import that would reach for wx

from cellprofiler_core.image import Image, ImageSetList  # noqa: E402
from cellprofiler_core.measurement import Measurements  # noqa: E402
from cellprofiler_core.object import Objects, ObjectSet  # noqa: E402
from cellprofiler_core.pipeline import Pipeline  # noqa: E402
from cellprofiler_core.utilities.core import modules  # noqa: E402
from cellprofiler_core.workspace import Workspace  # noqa: E402

from . import PLUGINS  # noqa: E402

__all__ = [
    "Image",
    "ImageSetList",
    "Measurements",
    "ObjectSet",
    "Objects",
    "Pipeline",
    "Workspace",
    "load_plugins",
    "make_module",
    "set_values",
]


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

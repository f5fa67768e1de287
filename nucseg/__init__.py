"""Drives CellProfiler with the nucseg plugins and pipelines."""

from pathlib import Path

PLUGINS = Path(__file__).resolve().parent.parent / "plugins"
PIPELINES = PLUGINS.parent / "pipelines"

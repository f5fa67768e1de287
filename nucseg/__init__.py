"""Drives CellProfiler with the nucseg plugins and pipelines."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel holds these two inside the package; a checkout, beside it.
PLUGINS, PIPELINES = (
    (_PACKAGE if (_PACKAGE / "pipelines").is_dir() else _PACKAGE.parent) / name
    for name in ("plugins", "pipelines")
)

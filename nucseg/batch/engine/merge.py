"""Put all measurements together, and let the pipeline's own modules write the run's tables."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Sequence

from ..job import BatchError
from ..stage import FILES, seal
from .loading import Loaded
from .outputs import databases
from .records import EARLY_MEASUREMENTS, MEASUREMENTS, restore
from .store import Store

_AT_ONCE = 50  # units in memory


def merge(loaded: Loaded, fingerprint: str, stages: Sequence[str]) -> str:
    loaded.require_fingerprint(fingerprint)
    stage, store = loaded.open_stage(), _merged(loaded, [Path(each, MEASUREMENTS) for each in stages])
    for module in databases(loaded.pipeline):
        _create_database(loaded, module, stage)
        early = _merged(loaded, [Path(each, EARLY_MEASUREMENTS) for each in stages])
        _fill_database(module, loaded.workspace(early, module), loaded.workspace(store, module))
        early.close()
    with loaded.faults() as causes:
        loaded.pipeline.post_run(loaded.workspace(store))
    store.close()
    if causes:
        raise BatchError(f"The tables could not be written. {causes[0]}")
    return seal(stage)


def _merged(loaded: Loaded, records: Sequence[Path]) -> Store:
    store = loaded.planned_store(in_memory=False)
    missing = set(store.get_image_numbers().tolist())
    for start in range(0, len(records), _AT_ONCE):
        missing -= set(restore(store, records[start : start + _AT_ONCE]))
    for number in missing:
        store.remove_measurement("Image", "ImageNumber", number)
    return store


def _create_database(loaded: Loaded, module: Any, stage: Path) -> None:
    """As before the first image. The database records its own path, which must be the final one."""

    def properties(workspace: Any) -> list[Any]:
        files = type(module).get_property_file_text(module, workspace)
        for values in (each.properties for each in files):
            values["db_sqlite_file"] = values["db_sqlite_file"].replace(str(stage / FILES), loaded.job.out)
        return files

    planned = loaded.planned_store(in_memory=True)
    module.get_property_file_text = properties
    module.prepare_run(loaded.workspace(planned, module))
    planned.close()


def _fill_database(module: Any, early: Any, final: Any) -> None:
    """As in a plain run: a row after each image set, and some columns after each group."""
    last_of_group = {}
    for number in early.measurements.get_image_numbers().tolist():
        early.measurements.next_image_set(number)
        type(module).run(module, early)
        last_of_group[early.measurements["Image", "Group_Number"]] = number
    for number in last_of_group.values():
        final.measurements.next_image_set(number)
        type(module).post_group(module, final, {})

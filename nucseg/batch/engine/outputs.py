"""Where a pipeline's modules write, and whether a split run can give the same files."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Any, Iterator, Mapping, Sequence

from cellprofiler_core import preferences
from cellprofiler_core.setting.text import Directory

from ..job import BatchError, ImageSet

_PER_IMAGE = {"SaveImages": "pathname", "SaveCroppedObjects": "directory"}
_PER_RUN = {"ExportToSpreadsheet", "ExportToDatabase", "MeasureSpotPositions", "CalculateStatistics"}


def databases(pipeline: Any) -> list[Any]:
    return [module for module in pipeline.modules() if module.module_name == "ExportToDatabase"]


def require_mergeable(pipeline: Any) -> None:
    for module in pipeline.modules():
        for reason in _obstacles(module):
            raise BatchError(f"{module.module_name}, module {module.module_num}, cannot run here: {reason}")


def _obstacles(module: Any) -> Iterator[str]:
    name = module.module_name
    if name == "CreateBatchFiles":
        yield "nucseg run divides the work itself. Untick the module."
    if name == "MeasureObjectSkeleton" and module.wants_objskeleton_graph.value:
        yield "its graph files cannot be merged. Do not export them."
    if name == "ExportToDatabase":
        if module.db_type.value != "SQLite":
            yield "rows on a database server cannot be merged or resumed. Choose SQLite."
        if module.want_image_thumbnails or module.save_cpa_properties or module.create_workspace_file:
            yield "thumbnails and CellProfiler Analyst's files cannot be merged. Switch them off."
    if name in _PER_RUN or name in _PER_IMAGE:
        shown = [getattr(module, _PER_IMAGE[name])] if name in _PER_IMAGE else module.visible_settings()
        for folder in (each for each in shown if isinstance(each, Directory)):
            if not folder.dir_choice.startswith("Default Output") or _leaves(folder.get_absolute_path()):
                yield "it writes outside the results folder. Set its location to Default Output Folder."


def _leaves(path: str) -> bool:
    root, target = Path(preferences.get_default_output_directory()), Path(os.path.abspath(path))
    return root != target and root not in target.parents


@contextlib.contextmanager
def in_subfolders(pipeline: Any, subfolders: Mapping[str, str]) -> Iterator[None]:
    """Meanwhile, the modules of these numbers save below their usual folders."""
    with contextlib.ExitStack() as undo:
        for module in (each for each in pipeline.modules() if str(each.module_num) in subfolders):
            setting, below = (
                getattr(module, _PER_IMAGE[module.module_name]),
                subfolders[str(module.module_num)],
            )
            usual = setting.get_absolute_path
            setting.get_absolute_path = lambda *args, usual=usual, below=below: str(Path(usual(*args), below))
            undo.callback(delattr, setting, "get_absolute_path")
        yield


def keep_files_apart(workspace: Any, groups: Sequence[Sequence[ImageSet]]) -> list[str]:
    """Give the image sets subfolders where their files would collide, and return the files' names.

    The subfolders repeat those of the images; if that is not enough, they are numbered too.
    """
    saved: list[str] = []
    for module in (each for each in workspace.pipeline.modules() if each.module_name in _PER_IMAGE):
        parts = [[each] for group in groups for each in group] if _saves_every_image(module) else groups
        for depth in range(3):
            for part in parts if depth else []:
                below = [os.path.dirname(part[0]["name"]), f"image_{part[0]['number']}"][:depth]
                for each in part:
                    each["subfolders"][str(module.module_num)] = os.path.join(*below)
            names = [name for name in (_saved_name(workspace, module, part[0]) for part in parts) if name]
            if len({name.casefold() for name in names}) == len(names):  # as on Windows and macOS
                break
        saved += names
    return saved


def first_tables(workspace: Any) -> list[str]:
    """One file of each export, by which an earlier plain run's results are known."""
    number, root = (
        int(workspace.measurements.get_image_numbers()[0]),
        preferences.get_default_output_directory(),
    )
    paths = [
        module.make_objects_file_name("Image", workspace, number, module.object_groups[0])
        for module in workspace.pipeline.modules()
        if module.module_name == "ExportToSpreadsheet"
    ]
    return [Path(os.path.relpath(path, root)).as_posix() for path in paths]


def _saves_every_image(module: Any) -> bool:
    if module.module_name == "SaveImages":
        return module.when_to_save.value == "Every cycle" and not module.is_aggregation_module()
    return True


def _saved_name(workspace: Any, module: Any, image_set: ImageSet) -> str | None:
    """None if the name is known only once the image has been analysed."""
    store = workspace.measurements
    store.next_image_set(image_set["number"])
    try:
        with in_subfolders(workspace.pipeline, image_set["subfolders"]):
            if module.module_name == "SaveImages":
                path = module.get_filename(workspace, make_dirs=False, check_overwrite=False)
            else:
                source = store["Image", module.source_file_name_feature] if module.use_filename else ""
                path = os.path.join(module.directory.get_absolute_path(store), f"{Path(source).stem}_*")
    except (AssertionError, ValueError):
        return None
    if _leaves(path):
        raise BatchError(
            f"{module.module_name}, module {module.module_num}, would save {image_set['name']} outside the "
            "results folder. Check its file name and its base image folder."
        )
    return Path(os.path.relpath(path, preferences.get_default_output_directory())).as_posix()

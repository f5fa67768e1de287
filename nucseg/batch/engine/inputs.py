"""Point a pipeline's input modules at a folder or a table, with the stacks' spacing."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from cellprofiler_core import preferences

from ...embedded import make_module
from ..job import BatchError, Job
from ..stage import new_stage
from ..table import loaded_names, read_table, write_table


def connect_inputs(pipeline: Any, job: Job) -> Path | None:
    """Return the table that lists the images, if there is one."""
    modules, images = {each.module_name: each for each in pipeline.modules()}, Path(job.images)
    names, loader = modules.get("NamesAndTypes"), modules.get("LoadData")
    if not (names or loader):
        raise BatchError(f"{job.pipeline} has neither the four input modules nor LoadData.")
    preferences.set_default_image_directory(str(images if images.is_dir() else images.parent))
    spacing = _spacing(pipeline, names, job)
    if images.is_dir() and (not loader or names):
        return None
    table = Path(loader.csv_path) if loader and images.is_dir() else images
    rows, clean = read_table(table), new_stage(job.scratch) / "table.csv"
    write_table(rows, clean)
    preferences.set_data_file(str(clean))
    if names:
        loader = _replace_inputs(pipeline, modules, rows[0], table)
    if spacing:
        _load_stacks(pipeline, loader, spacing, rows[0])
    return table


def _spacing(pipeline: Any, names: Any, job: Job) -> tuple[float, ...] | None:
    if names is None:
        return job.spacing and tuple(job.spacing)  # type: ignore[return-value]
    settings = names.z, names.y, names.x
    if not names.process_as_3d.value:
        if job.spacing:
            raise BatchError("--spacing is for stacks, but the pipeline is 2D. Try nuclei_3d.")
        return None
    for setting, step in zip(settings, job.spacing or ()):
        setting.value = step
    overrides = (getattr(getattr(each, "spacing", None), "override", None) for each in pipeline.modules())
    if not (
        job.spacing or any(each.value != 1 for each in settings) or any(e and e.value for e in overrides)
    ):
        raise BatchError("Give the stacks' voxel size as --spacing Z Y X, such as --spacing 2 0.5 0.5.")
    return tuple(each.value for each in settings)


def _replace_inputs(pipeline: Any, modules: dict[str, Any], header: list[str], table: Path) -> Any:
    names, groups = modules["NamesAndTypes"], modules["Groups"]
    tags = [each.metadata_choice.value for each in groups.grouping_metadata] * groups.wants_groups.value
    rules = [(each.load_as_choice, each.rescale) for each in names.assignments + names.single_images]
    if names.assignment_method.value == "All images":
        rules = [(names.single_load_as_choice, names.single_rescale)]
    if any(kind.value == "Binary mask" or scale.value != "Image metadata" for kind, scale in rules):
        raise BatchError(
            "A table cannot stand in for binary masks or intensity ranges that are set in NamesAndTypes. "
            "Give the folder of the images, or a pipeline with LoadData."
        )
    loaded = loaded_names(header)
    missing = [f"FileName_{name}" for name in names.get_image_names() if loaded.get(name, True)]
    missing += [f"ObjectsFileName_{name}" for name in names.get_object_names() if not loaded.get(name)]
    missing += [f"Metadata_{tag}" for tag in tags if f"Metadata_{tag}" not in header]
    if missing:
        raise BatchError(f"The pipeline needs the column {' and '.join(missing)}, which {table} lacks.")
    for name in ("Images", "Metadata", "NamesAndTypes", "Groups", *["LoadData"] * ("LoadData" in modules)):
        pipeline.remove_module(modules[name].module_num)
    loader = make_module(
        "LoadData",
        image_directory="Default Input Folder|",
        wants_image_groupings=bool(tags),
        metadata_fields=",".join(tags),
    )
    loader.set_module_num(1)
    pipeline.add_module(loader)
    return loader


def _load_stacks(pipeline: Any, loader: Any, spacing: tuple[float, ...], header: list[str]) -> None:
    """LoadData itself would read only the first slice."""
    from cellprofiler_core.image import FileImage

    if any(loaded_names(header).values()):
        raise BatchError("LoadData cannot read 3D objects. Give the folder of the images instead.")
    flat = loader.fetch_provider

    def stack(name: str, measurements: Any) -> FileImage:
        plane = flat(name, measurements)
        return FileImage(name, plane.get_pathname(), plane.get_filename(), volume=True, spacing=spacing)

    loader.fetch_provider, loader.volumetric = stack, lambda: True
    pipeline.set_volumetric(True)

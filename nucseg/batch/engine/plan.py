"""List the image sets as a plain run would number them, and divide them into units of work."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import Any, Sequence

from cellprofiler_core.utilities.pathname import url2pathname

from ..job import BatchError, ImageSet, Plan, Unit, files_in
from .loading import PLANNED, Loaded
from .outputs import first_tables, keep_files_apart, require_mergeable
from .records import read_columns, write_record
from .store import Store

# These change for every image set when another is added.
_NOT_ITS_OWN = {"Group_Length", "ImageSet_ImageSet"}
_NAMED = 5


def make_plan(loaded: Loaded) -> Plan:
    pipeline, store = loaded.pipeline, Store(in_memory=True)
    loaded.open_stage()
    require_mergeable(pipeline)
    workspace = loaded.workspace(store)
    guards = [each for each in pipeline.modules() if hasattr(each, "stops_for_oversized")]
    for module in guards:
        module.stops_for_oversized = False
    _prepare(loaded, workspace)
    loaded.record_pipeline(store)
    numbers = store.get_image_numbers().tolist()
    columns = read_columns(store, "Image", numbers) + read_columns(store, "Experiment", [0])
    write_record(Path(loaded.job.scratch, PLANNED), columns)

    sets = _image_sets(loaded, store, numbers)
    for number, cause in guards[0].oversized(workspace) if guards else ():
        sets[number]["refusal"] = cause
    keys, groups = pipeline.get_groupings(workspace)
    saved = keep_files_apart(workspace, [[sets[number] for number in members] for _, members in groups])
    saved += first_tables(workspace)
    notes = _unused_files(loaded, list(sets.values()))
    if keys or pipeline.requires_aggregation():
        units = [
            Unit(sets=[sets[number] for number in members], grouping=dict(key)) for key, members in groups
        ]
    else:
        units = [Unit(sets=[each], grouping={}) for each in sets.values()]
    if len(units) == 1 < len(sets):
        notes.append("The pipeline treats all images as one group, so only one worker can be used.")
    return Plan(fingerprint=loaded.fingerprint, units=units, saved=saved, notes=notes)


def _prepare(loaded: Loaded, workspace: Any) -> None:
    pipeline, job = loaded.pipeline, loaded.job
    if loaded.table is None:
        files = files_in(job.images)
        if Path(job.images).resolve() in Path(job.out).resolve().parents:
            results = Path(job.images, Path(job.out).resolve().relative_to(Path(job.images).resolve()))
            files = [path for path in files if results not in path.parents]
        pipeline.add_pathnames_to_file_list(list(map(str, files)))
    for module in (
        each for each in pipeline.modules() if each.module_name == "Metadata" and each.wants_metadata
    ):
        methods = [each.extraction_method.value for each in module.extraction_methods]
        pipeline.set_needs_headless_extraction("Extract from image file headers" in methods)
    later = [each for each in pipeline.modules() if not (each.is_input_module() or each.is_load_module())]
    with loaded.faults() as causes:
        ready = pipeline.prepare_run(workspace, end_module=next(iter(later), None))
    if not ready and any("did not identify any image sets" in cause for cause in causes[:1]):
        raise BatchError(f"No images were found in {job.images} that Images and NamesAndTypes accept.")
    if not ready:
        raise BatchError(f"The pipeline cannot start. {' '.join(causes[:1]) or 'Check its input modules.'}")
    for module in later:  # apart, since some fail obscurely when there are no images
        with loaded.faults() as causes:
            ready = module.prepare_run(loaded.workspace(workspace.measurements, module))
        if causes or not ready:
            raise BatchError(f"{module.module_name} refuses to start. {' '.join(causes[:1])}")


def _image_sets(loaded: Loaded, store: Any, numbers: Sequence[int]) -> dict[int, ImageSet]:
    features = [name for name in store.get_feature_names("Image") if name not in _NOT_ITS_OWN]
    values = {name: list(store["Image", name, numbers]) for name in features}
    addresses = zip(*(values[name] for name in features if name.startswith(("URL_", "ObjectsURL_"))))
    files = [[url2pathname(url) for url in urls if url] for urls in addresses]
    if not any(os.path.exists(file) or "://" in file for each in files for file in each):
        raise BatchError(f"No images were found. The first that {loaded.table} lists is {files[:1]}.")
    images = Path(loaded.job.images).resolve()
    if (
        loaded.table
        and images.is_dir()
        and not any(images in Path(each[0]).resolve().parents for each in files)
    ):
        raise BatchError(
            f"The pipeline's table, {loaded.table}, lists no image in {images}. Give a table instead."
        )
    try:
        root = os.path.commonpath([os.path.dirname(each[0]) for each in files])
    except ValueError:  # on several drives
        root = ""
    return {
        number: ImageSet(
            number=number,
            name=os.path.relpath(each[0], root) if root else os.path.basename(each[0]),
            files=each,
            identity=hashlib.sha256(repr([number, features, list(map(str, row))]).encode()).hexdigest(),
            subfolders={},
            refusal=None,
        )
        for number, each, row in zip(numbers, files, zip(*values.values()))
    }


def _unused_files(loaded: Loaded, sets: Sequence[ImageSet]) -> list[str]:
    """CellProfiler drops a file that lacks its partner without a word."""
    if loaded.table is not None:
        return []
    accepted = map(url2pathname, loaded.pipeline.get_filtered_file_list(loaded.workspace(None)))
    unused = sorted(set(accepted) - {file for each in sets for file in each["files"]})
    names = ", ".join(os.path.relpath(file, loaded.job.images) for file in unused[:_NAMED])
    note = f"{len(unused)} image files are in no image set, for want of a partner or a rule in NamesAndTypes"
    return [f"{note}: {names}{' ...' * (len(unused) > _NAMED)}"] * bool(unused)

"""What CellProfiler's loader would hide: a stack read as one slice, and stains averaged into grey."""

from __future__ import annotations

import functools
import itertools
import math
import os
from typing import Any, Iterator

import numpy as np
import tifffile
from cellprofiler_core.constants.measurement import IMAGE
from cellprofiler_core.utilities.pathname import url2pathname
from PIL import Image, ImageSequence

from nucseg_algos.core.checks import MAX_PIXELS, require_size
from nucseg_algos.core.colour import one_channel

_TIFF, _PICTURES = (".tif", ".tiff", ".lsm", ".stk"), (".png", ".jpg", ".jpeg", ".bmp")
_SMALL_FILE = MAX_PIXELS / 100  # bytes; opening every field of a plate would delay the start


def require_faithful_loading(workspace: Any, image: Any) -> None:
    """Raise ValueError if the file behind an image holds more than was loaded."""
    path = os.path.join(image.path_name or "", image.file_name or "")
    if not os.path.isfile(path) or _planes_are_chosen(workspace):
        return
    averaged = not (image.has_parent_image or image.multichannel)
    try:
        planes, colours = (_look_in_stack if image.volumetric else _look_in_picture)(path, averaged)
    except Exception:  # CellProfiler reads more kinds of file than these libraries do
        return
    if planes > 1:
        raise ValueError(
            f'"{image.file_name}" is a stack of {planes} planes, but the pipeline is 2D. Use a 3D '
            "pipeline; or, to analyze each plane alone, let Metadata extract from the file headers."
        )
    if colours is not None:
        one_channel(colours, f'file "{image.file_name}"')


def _look_in_picture(path: str, averaged: bool) -> tuple[int, np.ndarray | None]:
    """The planes of which one was loaded; and the channels, on the last axis, if they were averaged."""
    planes, channels = _count_pages(path) if path.lower().endswith(_TIFF) else (1, 1)
    if not averaged or planes > 1 or not path.lower().endswith(_TIFF + _PICTURES):
        return planes, None
    with Image.open(path) as picture:
        if channels > 1:
            pages = itertools.islice(ImageSequence.Iterator(picture), channels)
            return 1, np.dstack([np.array(page) for page in pages])
        return 1, np.asarray(picture) if picture.mode in ("RGB", "RGBA") else None


def _count_pages(path: str) -> tuple[int, int]:
    """The planes and the channels in this file, whatever other files its header names."""
    with tifffile.TiffFile(path) as file:
        if len(file.pages) == 1 and not file.is_stk:
            return 1, 1
        series = file.series[0]
        if series.is_multifile:
            return len(file.pages), 1
        sides = dict(zip(series.axes, series.shape))
        planes = math.prod(side for axis, side in sides.items() if axis not in "YXCS")
        return planes * sum(each.shape == series.shape for each in file.series), sides.get("C", 1)


def _look_in_stack(path: str, averaged: bool) -> tuple[int, np.ndarray | None]:
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        # With three axes, the "colours" are three or four slices.
        if not averaged or series.is_multifile or len(series.axes) < 4:
            return 1, None
        return 1, np.moveaxis(series.asarray(), series.axes.replace("S", "C").index("C"), -1)


def oversized_image_sets(store: Any, stacks: bool) -> Iterator[tuple[int, str]]:
    """Their numbers, each with the cause.

    CellProfiler would read a whole image into memory before any module could refuse it.
    """
    shape_of, numbers = functools.lru_cache(maxsize=None)(_loaded_shape), store.get_image_numbers()
    features = store.get_feature_names(IMAGE) if store.image_set_count else []
    for feature in (each for each in features if each.startswith("URL_")):
        for number, url in zip(numbers, store[IMAGE, feature, numbers]):
            if url and (path := url2pathname(url)).lower().endswith(_TIFF):
                try:
                    require_size(shape_of(path, stacks), f'file "{path}"')
                except ValueError as error:
                    yield int(number), str(error)


def _loaded_shape(path: str, stacks: bool) -> list[int]:
    try:
        if not stacks and os.path.getsize(path) < _SMALL_FILE:
            return []
        with tifffile.TiffFile(path) as file:
            sides = zip(file.series[0].axes, file.series[0].shape)
            return [side for axis, side in sides if axis in "YX" or (stacks and axis not in "CST")]
    except Exception:  # a broken file is reported when its turn comes
        return []


def _planes_are_chosen(workspace: Any) -> bool:
    for module in workspace.pipeline.modules():
        if module.module_name == "Metadata" and module.wants_metadata.value:
            if any("headers" in each.extraction_method.value for each in module.extraction_methods):
                return True
        elif module.module_name == "LoadData":
            return any(each.startswith("Frame_") for each in workspace.measurements.get_feature_names(IMAGE))
        elif module.module_name == "Images" and getattr(module, "want_split", False):  # CellProfiler 5
            return True
    return False

"""What CellProfiler's loader would hide: a stack read as one slice, and stains averaged into grey."""

from __future__ import annotations

import math
import os
from typing import Any

import numpy as np
import tifffile
from cellprofiler_core.constants.measurement import IMAGE
from cellprofiler_core.utilities.pathname import url2pathname
from PIL import Image

from nucseg_algos.core.checks import one_channel, require_size

_TIFF = (".tif", ".tiff")


def require_faithful_loading(workspace: Any, image: Any) -> None:
    """Raise ValueError if the file behind an image holds more than was loaded."""
    path = os.path.join(image.path_name or "", image.file_name or "")
    if not os.path.isfile(path) or _planes_are_chosen(workspace):
        return
    averaged = not (image.has_parent_image or image.multichannel)
    if path.lower().endswith(_TIFF):
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            sides = {axis: side for axis, side in zip(series.axes, series.shape) if side > 1}
            planes = math.prod(side for axis, side in sides.items() if axis not in "YXCS")
            if planes > 1 and not image.volumetric:
                raise ValueError(
                    f'"{image.file_name}" is a stack of {planes} planes, but the pipeline is 2D. Use a 3D '
                    "pipeline; or, to analyze each plane alone, let Metadata extract from the file headers."
                )
            # A stack of three or four slices is often saved as if it were in colour.
            slices = image.volumetric and planes == 1 and series.axes[0] == "S"
            for axis in sorted(sides.keys() & set("CS")) if averaged and not slices else []:
                one_channel(
                    np.moveaxis(series.asarray(), series.axes.index(axis), -1), f'file "{image.file_name}"'
                )
    elif averaged and path.lower().endswith((".png", ".jpg", ".jpeg", ".bmp")):
        with Image.open(path) as picture:
            if picture.mode in ("RGB", "RGBA"):
                one_channel(np.asarray(picture), f'file "{image.file_name}"')


def require_loadable_stacks(store: Any) -> None:
    """CellProfiler would read a whole stack into memory before any module could refuse it."""
    for feature in (each for each in store.get_feature_names(IMAGE) if each.startswith("URL_")):
        for path in set(map(url2pathname, filter(None, store[IMAGE, feature, store.get_image_numbers()]))):
            if path.lower().endswith(_TIFF):
                try:
                    with tifffile.TiffFile(path) as file:
                        shape = file.series[0].shape
                except Exception:  # a broken file is reported when its turn comes
                    continue
                require_size(shape, f'file "{path}"')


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

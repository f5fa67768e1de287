"""What every nucseg module does alike: checking settings, reading images, recording results."""

from __future__ import annotations

from typing import Any, Iterator, NamedTuple, Sequence

import numpy as np
from _nucseg_files import oversized_image_sets, require_faithful_loading
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER, IMAGE
from cellprofiler_core.image import Image
from cellprofiler_core.module import Module
from cellprofiler_core.object import Objects
from cellprofiler_core.setting import Setting, ValidationError
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.text.number import Number

from nucseg_algos.core.colour import one_channel
from nucseg_algos.core.labels import find_runs, keep_objects
from nucseg_algos.core.moments import second_moments

GUDLA_2008 = {
    "Please cite Gudla et al. 2008, whose method this module implements:": "https://doi.org/10.1002/cyto.a.20550"
}


class Column(NamedTuple):
    """A measurement, named Category_Feature or Category_Feature_Image."""

    owner: str
    category: str
    feature: str
    image: str = ""
    kind: str = COLTYPE_FLOAT

    @property
    def name(self) -> str:
        return "_".join(filter(None, [self.category, self.feature, self.image]))

    def record(self, workspace: Any, value: Any) -> None:
        cast: np.ndarray = np.asarray(value, {COLTYPE_INTEGER: int, COLTYPE_FLOAT: float}.get(self.kind, str))
        store = workspace.measurements
        if cast.ndim and self.category != "Number":
            # add_measurement would write the objects' numbers again for every column, in as much time.
            store.hdf5_dict[self.owner, self.name, store.image_set_number] = cast
        else:
            store.add_measurement(self.owner, self.name, cast if cast.ndim else cast.item())


def object_columns(name: str) -> list[Column]:
    """The count, number and location that CellProfiler expects of every set of objects."""
    return [
        Column(IMAGE, "Count", name, kind=COLTYPE_INTEGER),
        Column(name, "Number", "Object_Number", kind=COLTYPE_INTEGER),
        *(Column(name, "Location", f"Center_{axis}") for axis in "XYZ"),
    ]


class _OneSliceObjects(Objects):
    """CellProfiler drops the z axis of objects in a stack of one slice, which breaks later modules."""

    segmented = property(lambda self: Objects.segmented.fget(self)[None], Objects.segmented.fset)
    shape = property(lambda self: self.segmented.shape)

    def get_labels(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(labels[None], numbers) for labels, numbers in super().get_labels()]


def add_objects(workspace: Any, name: str, labels: np.ndarray, parent: Image | None) -> Objects:
    """Hand on the objects 1..n, with the measurements of `object_columns`."""
    objects = _OneSliceObjects() if labels.shape[:-2] == (1,) else Objects()
    objects.segmented = labels
    objects.parent_image = parent
    workspace.object_set.add_objects(objects, name)
    count = int(labels.max())
    centres = second_moments(find_runs(labels), count)[1].T[::-1]
    values = [count, np.arange(1, count + 1), *centres, np.zeros(count)]
    for column, value in zip(object_columns(name), values):
        column.record(workspace, value)
    return objects


def subset_columns(whole: str, name: str) -> list[Column]:
    return [
        Column(whole, "Children", f"{name}_Count", kind=COLTYPE_INTEGER),
        Column(name, "Parent", whole, kind=COLTYPE_INTEGER),
        *object_columns(name),
    ]


def add_subset(workspace: Any, whole: str, objects: LabelInput, name: str, members: np.ndarray) -> None:
    """Hand on some of the objects `whole`, with the measurements of `subset_columns`."""
    add_objects(workspace, name, keep_objects(objects.labels, members), objects.image)
    for column, values in zip(subset_columns(whole, name), [members, np.flatnonzero(members) + 1]):
        column.record(workspace, values)


def add_image(workspace: Any, name: str, pixels: np.ndarray, parent: Image) -> None:
    image = Image(pixels, parent_image=parent, dimensions=parent.dimensions, convert=False)
    workspace.image_set.add(name, image)


class GreyInput(NamedTuple):
    image: Image
    pixels: np.ndarray
    mask: np.ndarray | None


def read_grey(workspace: Any, name: str) -> GreyInput:
    image = workspace.image_set.get_image(name)
    pixels = one_channel(image.pixel_data, f'image "{name}"') if image.multichannel else image.pixel_data
    if pixels.ndim < image.dimensions:
        raise ValueError(
            f'The image "{name}" is a single 2D image, but the pipeline is 3D. Use a 2D pipeline, or '
            'set "Process as 3D?" to No in NamesAndTypes.'
        )
    require_faithful_loading(workspace, image)
    return GreyInput(image, pixels, image.mask if image.has_mask else None)


class LabelInput(NamedTuple):
    labels: np.ndarray
    image: Image | None
    """The one in which the objects were found, if it is known."""
    mask: np.ndarray | None


def read_labels(workspace: Any, name: str) -> LabelInput:
    objects = workspace.object_set.get_objects(name)
    if objects.overlapping():
        raise ValueError(f'The objects "{name}" overlap. Select objects that do not.')
    # CellProfiler drops the z axis of objects in a stack of one slice.
    labels, image = objects.segmented, objects.parent_image
    labels = labels[None] if labels.ndim == 2 and workspace.pipeline.volumetric() else labels
    if image is None or image.pixel_data.shape[: image.dimensions] != labels.shape:
        return LabelInput(labels, None, None)
    return LabelInput(labels, image, image.mask if image.has_mask else None)


class NucsegModule(Module):
    """Subclasses say what they measure in `columns`, and turn their settings into `options`."""

    stops_for_oversized = True  # `nucseg run` leaves out those image sets instead

    def columns(self) -> Sequence[Column]:
        raise NotImplementedError

    def options(self) -> Any:
        """The settings as the algorithm takes them. Impossible ones raise ValueError."""
        raise NotImplementedError

    def record(self, workspace: Any, values: Sequence[Any]) -> None:
        """Record the first columns."""
        for column, value in zip(self.columns(), values):
            column.record(workspace, value)

    def volumetric(self) -> bool:
        return True

    def validate_module(self, pipeline: Any) -> None:
        try:
            self.options()
        except ValueError as error:
            raise ValidationError(str(error), self.visible_settings()[-1]) from error

    def prepare_run(self, workspace: Any) -> bool:
        # Headless, nothing else checks the settings, and a mistyped number would act as the default.
        for setting in self.visible_settings():
            if isinstance(setting, (Number, Choice)):
                self._require_valid(setting, workspace.pipeline)
        self.options()
        for _, cause in self.oversized(workspace) if self.stops_for_oversized else ():
            raise ValueError(cause)
        return True

    def oversized(self, workspace: Any) -> Iterator[tuple[int, str]]:
        return oversized_image_sets(workspace.measurements, workspace.pipeline.volumetric())

    def _require_valid(self, setting: Setting, pipeline: Any) -> None:
        try:
            setting.test_valid(pipeline)
        except ValidationError as error:
            raise ValueError(
                f'In {self.module_name}, correct the setting "{setting.text}", '
                f'which is "{setting.value_text}": {error.message}'
            ) from None

    def get_measurement_columns(self, pipeline: Any) -> list[tuple[str, str, str]]:
        return [(column.owner, column.name, column.kind) for column in self.columns()]

    def get_categories(self, pipeline: Any, object_name: str) -> list[str]:
        return sorted({column.category for column in self._matching(object_name)})

    def get_measurements(self, pipeline: Any, object_name: str, category: str) -> list[str]:
        return sorted({column.feature for column in self._matching(object_name, category)})

    def get_measurement_images(
        self, pipeline: Any, object_name: str, category: str, measurement: str
    ) -> list[str]:
        return [each.image for each in self._matching(object_name, category, measurement) if each.image]

    def _matching(self, *start: str) -> Iterator[Column]:
        return (column for column in self.columns() if column[: len(start)] == start)

"""
MeasureSpotPositions
====================

**MeasureSpotPositions** measures where spots, such as FISH signals, lie in their nuclei: how near
the periphery, and how near each other.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **RelateObjects**, whose distances are not normalized and ignore the voxel spacing.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

Nuclei, and one or more sets of spots as objects. A wrong outline gives wrong positions, so use
only the nuclei that **IdentifyNuclei** trusts; fish_positions_2d.cppipe shows how.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

Measurements, and three files for the whole run: the cumulative distributions of each group as a
plot and as a table, and Kolmogorov-Smirnov tests of the volume fractions against random placement
and between groups. The tests take each spot as independent, and are not corrected for their number.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Positions run from 0 at the periphery to 1 at the center.** Some other tools count the other way.
Lengths are in the unit of the pixel size. Spots outside the nuclei have NaN. So have positions in
nuclei that are cut by the image's border, the mask, or the top or bottom of a stack.

**Spot measurements** (category *Position*):

-  *Nucleus:* The number of the nucleus that holds the spot's center, or 0.
-  *EdgeDistance:* To the edge of the nucleus, which lies between pixels. Touching nuclei bound
   each other.
-  *Radial:* That distance over the largest in the nucleus.
-  *VolumeFraction:* The share of the nucleus that is nearer the edge than the spot is. For random
   spots it is uniform in a nucleus of any shape, so use this one for statistics.
-  *Nearest:* For each set of spots, this one included, the distance to its nearest spot in the same
   nucleus. *NearestRelative* is that over the diameter of a disc or ball as large as the nucleus.

**Nucleus measurements** (category *Position*): for each set, the *Count* of its spots, and the
*Mean* of each of their measurements.

References
^^^^^^^^^^

-  Gudla PR et al. (2008) "A high-throughput system for segmenting nuclei using multiscale
   techniques." *Cytometry A* 73, 451.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np
from _nucseg_display import backdrop, show
from _nucseg_module import Column, NucsegModule, read_grey, read_labels
from _nucseg_settings import OptionalInput, SpacingSettings
from _nucseg_spot_report import Samples, draw_distributions, report_files, write_report
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Binary, Divider, HiddenCount, Measurement, Setting
from cellprofiler_core.setting.do_something import DoSomething, RemoveSettingButton
from cellprofiler_core.setting.subscriber import ImageSubscriber, LabelSubscriber
from cellprofiler_core.setting.text import Directory, Float, Text

from nucseg_algos import measure_spots, nearest_spot_distances, spot_centres
from nucseg_algos.core.checks import require_shape
from nucseg_algos.core.pictures import GREEN, contrast, outlined
from nucseg_algos.spots.distributions import known

POSITIONS = {
    "EdgeDistance": "edge_distance",
    "Radial": "radial_position",
    "VolumeFraction": "volume_fraction",
}


class SpotSet:
    def __init__(self, siblings: list[SpotSet]) -> None:
        self.divider = Divider()
        self.remover = RemoveSettingButton("", "Remove this set", siblings, self)
        self.name = LabelSubscriber("Select the spots", doc="The spots of one probe or channel, as objects.")
        self.image = OptionalInput(
            "Weight the centers by intensity?",
            "Select *Yes* for centers that are finer than a pixel. With *No*, each is that of the outline.",
            ImageSubscriber("Select the spots' image", doc="The image in which the spots were found."),
        )
        self.shifted = Binary(
            "Correct a chromatic shift?",
            False,
            doc="Select *Yes* if beads appear displaced in this channel against the nuclear one.",
        )
        doc = "How much further along this axis a bead appears in this channel. It is subtracted."
        self.shift = [
            Float(f"Shift in {axis}, in {unit}", 0.0, doc=doc)
            for axis, unit in zip("XYZ", ("pixels", "pixels", "slices"))
        ]

    def settings(self) -> list[Setting]:
        return [self.name, *self.image.settings(), self.shifted, *self.shift]

    def visible_settings(self) -> list[Setting]:
        return [
            self.divider,
            self.name,
            *self.image.visible_settings(),
            self.shifted,
            *self.shift * self.shifted.value,
        ]

    def centres(self, workspace: Any, shape: tuple[int, ...]) -> np.ndarray:
        labels = read_labels(workspace, self.name.value).labels
        require_shape(labels, shape, f'spots "{self.name.value}"', "nuclei")
        centres = spot_centres(labels, self.image.name and read_grey(workspace, self.image.name).pixels)
        return centres - [each.value * self.shifted.value for each in self.shift[: len(shape)]][::-1]


class MeasureSpotPositions(NucsegModule):
    module_name = "MeasureSpotPositions"
    category = "Measurement"
    variable_revision_number = 1

    def create_settings(self) -> None:
        self.x_name = LabelSubscriber("Select the nuclei", doc="Whole, single nuclei.")
        self.pixel_size = Float(
            "Micrometers per pixel",
            1.0,
            minval=1e-9,
            doc="Leave it at 1 for lengths in pixels. The distance between slices follows from the spacing.",
        )
        self.spacing = SpacingSettings()
        self.sets: list[SpotSet] = []
        self.set_count = HiddenCount(self.sets, "Number of spot sets")
        self.add_set()
        self.add_button = DoSomething("", "Add another set of spots", self.add_set)
        self.divider = Divider()
        self.summarize = Binary(
            "Write distributions and tests for the run?",
            True,
            doc="Select *Yes* for the three summary files.",
        )
        self.group = OptionalInput(
            "Compare groups?",
            "Select *Yes* to pool the spots by a metadata tag, such as the treatment.",
            Measurement("Select the metadata tag", lambda: IMAGE, doc="Images of equal value form a group."),
        )
        self.folder = Directory(
            "Select the summary's folder",
            "Default Output Folder|",
            allow_metadata=False,
            doc="For its three files.",
        )
        self.file = Text("Name the summary", "SpotPositions", doc="The start of the names of its files.")
        self.overwrite = Binary(
            "Overwrite an earlier summary?",
            False,
            doc="With *No*, a run that would do so stops before it starts.",
        )

    def add_set(self) -> None:
        self.sets.append(SpotSet(self.sets))

    def prepare_settings(self, values: list[str]) -> None:
        self.sets[:] = [SpotSet(self.sets) for _ in range(int(values[0]))]

    def settings(self) -> list[Setting]:
        summary = [self.summarize, *self.group.settings(), self.folder, self.file, self.overwrite]
        sets = [setting for each in self.sets for setting in each.settings()]
        return [self.set_count, self.x_name, self.pixel_size, *self.spacing.settings(), *summary, *sets]

    def visible_settings(self) -> list[Setting]:
        shown = [self.x_name, self.pixel_size, *self.spacing.visible_settings()]
        for each in self.sets:
            shown += each.visible_settings() + [each.remover] * (len(self.sets) > 1)
        summary = [*self.group.visible_settings(), self.folder, self.file, self.overwrite]
        return [*shown, self.add_button, self.divider, self.summarize, *summary * self.summarize.value]

    def options(self) -> list[str]:
        names = [each.name.value for each in self.sets]
        if len({self.x_name.value, *names}) <= len(names):
            raise ValueError("Select different objects for the nuclei and for each set of spots.")
        return names

    def prepare_run(self, workspace: Any) -> bool:
        if self.summarize.value and not self.overwrite.value and not workspace.pipeline.test_mode:
            for file in filter(lambda each: each.exists(), self._files()):
                raise ValueError(f'"{file}" exists. Choose another output folder, or allow overwriting it.')
        numbers = workspace.measurements.get_image_numbers()
        if self.summarize.value and len(numbers) and (self.group.name or "").startswith("Metadata_"):
            self._group_of(workspace.measurements, numbers[0])
        return super().prepare_run(workspace)

    def _files(self) -> list[Any]:
        return report_files(self.folder.get_absolute_path(), self.file.value)

    def _spot_column(self, spots: str, feature: str) -> Column:
        return Column(spots, "Position", f"{feature}_{self.x_name.value}")

    def columns(self) -> list[Column]:
        names, columns = [each.name.value for each in self.sets], []
        features = [
            *POSITIONS,
            *(f"{kind}_{other}" for other in names for kind in ("Nearest", "NearestRelative")),
        ]
        for name in names:
            columns.append(self._spot_column(name, "Nucleus")._replace(kind=COLTYPE_INTEGER))
            columns += [self._spot_column(name, feature) for feature in features]
            columns.append(Column(self.x_name.value, "Position", f"Count_{name}", kind=COLTYPE_INTEGER))
            columns += [
                Column(self.x_name.value, "Position", f"Mean{feature}_{name}") for feature in features
            ]
        return columns

    def run(self, workspace: Any) -> None:
        if self.summarize.value:
            self._group_of(workspace.measurements, workspace.measurements.image_set_number)  # fail early
        nuclei = read_labels(workspace, self.x_name.value)
        steps = np.array(self.spacing.for_objects(nuclei.image, nuclei.labels.ndim) or (1, 1))
        centres = [each.centres(workspace, nuclei.labels.shape) for each in self.sets]
        spacing = steps / steps[-1] * self.pixel_size.value
        everything = measure_spots(nuclei.labels, np.concatenate(centres), spacing=spacing, mask=nuclei.mask)
        ends = np.cumsum([0, *map(len, centres)])
        sets, count, values = (
            [everything[start:stop] for start, stop in zip(ends, ends[1:])],
            nuclei.labels.max(),
            [],
        )
        for spots in sets:
            measures = [getattr(spots, name) for name in POSITIONS.values()]
            for others in sets:
                nearest = nearest_spot_distances(spots, None if others is spots else others)
                measures += [nearest, nearest / spots.nucleus_diameter]
            values += [spots.nucleus, *measures, np.bincount(spots.nucleus, minlength=count + 1)[1:]]
            values += [_means(measure, spots.nucleus, count) for measure in measures]
        self.record(workspace, values)
        if self.show_window:
            data, depth = workspace.display_data, tuple(range(nuclei.labels.ndim - 2))
            data.pixels, data.labels = backdrop(nuclei).max(axis=depth), nuclei.labels.max(axis=depth)
            data.points, data.fractions = np.concatenate(centres)[:, -2:], everything.volume_fraction
            data.table = [["", "Spots", "Placed", "Mean fraction"]]
            for name, spots in zip(self.options(), sets):
                placed = known(spots.volume_fraction)
                mean = f"{placed.mean():.2f}" if len(placed) else "-"
                data.table.append([name, str(len(spots.nucleus)), str(len(placed)), mean])

    def display(self, workspace: Any, figure: Any) -> None:
        data = workspace.display_data
        title = "Blue peripheral, red central, gray not placed"
        show(figure, [(title, outlined(0.6 * contrast(data.pixels), (data.labels, GREEN)))], data.table)
        (y, x), placed, axes = data.points.T, ~np.isnan(data.fractions), figure.subplot(0, 0)
        axes.scatter(x[~placed], y[~placed], 10, "gray", marker="x", linewidths=0.7)
        axes.scatter(x[placed], y[placed], 10, data.fractions[placed], cmap="coolwarm", vmin=0, vmax=1)

    def _group_of(self, store: Any, number: int) -> str:
        if self.group.name is None:
            return "All"
        if not store.has_feature(IMAGE, self.group.name):
            raise ValueError(
                f'There is no metadata tag "{self.group.name}" to group the spots by. Select another.'
            )
        return str(store.get_measurement(IMAGE, self.group.name, number))

    def post_run(self, workspace: Any) -> None:
        if not self.summarize.value:
            return
        store, samples = workspace.measurements, {}
        for spots in self.options():
            names = [self._spot_column(spots, feature).name for feature in ("VolumeFraction", "Radial")]
            groups = defaultdict(list)
            for number in store.get_image_numbers() if store.has_feature(spots, names[0]) else []:
                groups[self._group_of(store, number)].append(
                    [store.get_measurement(spots, name, number) for name in names]
                )
            samples[spots] = {group: np.hstack(groups[group]) for group in sorted(groups)}
        write_report(samples, self._files())
        if self.show_window:
            workspace.display_data.samples = samples

    def display_post_run(self, workspace: Any, figure: Any) -> None:
        samples: Samples = getattr(workspace.display_data, "samples", {})
        if samples:
            figure.set_subplots((len(samples), 1))
        for place, (spots, groups) in enumerate(samples.items()):
            draw_distributions(figure.subplot(place, 0), spots, groups)


def _means(values: np.ndarray, nucleus: np.ndarray, count: int) -> np.ndarray:
    """For the nuclei 1..count; NaN where no spot has a value."""
    present = ~np.isnan(values)
    total, spots = (np.bincount(nucleus[present], each, count + 1)[1:] for each in (values[present], None))
    return total / np.where(spots, spots, np.nan)

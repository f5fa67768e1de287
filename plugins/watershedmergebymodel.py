"""
WatershedMergeByModel
=====================

**WatershedMergeByModel** turns a binary image of nuclei into objects, and separates the nuclei
that touch.

A watershed first cuts the foreground into too many fragments. The module learns from the whole
nuclei in the same image what one looks like, and joins the fragments that make a better nucleus
together than apart.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          NO           YES
============ ============ ===============

See also
^^^^^^^^

See also **ThresholdMultiscaleEntropy**, **ClassifyNucleiSingleCluster** and **Watershed**.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

A grayscale image of a nuclear stain, and a binary image of the same size from
**ThresholdMultiscaleEntropy** or any other threshold.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

The nuclei as objects. Those on the image border are kept; **FilterObjects** can remove them. The
display shows the fragments, the relief that they came from, and the final outlines. What was
discarded as too small or as haze is outlined in magenta.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Image measurements** (category *Watershed*, and *Count*):

-  *Count:* The number of objects.
-  *Diameter:* The nucleus diameter that was used, in pixels.
-  *MinimumArea:* The K-means estimate of the least area of a nucleus, in pixels.
-  *Fragments, Merges:* How many fragments the watershed made, and how often two were joined.

**Object measurements:**

-  *Location_Center_X, Y, Z* and *Number_Object_Number*, as for all objects.

Technical notes
^^^^^^^^^^^^^^^

The object model is a Gaussian over log size and convexity. Two fragments join when the ratio of
model scores, times the ratio of the gradient inside them to that between them, reaches the
merging threshold (Lin, Eq. 11 and 12); a narrow neck counts against it. The best merge goes
first. Merging by depth and area (Gudla) joins basins that are shallow, or smaller than the
minimum area (Eq. 11), and then discards all objects below that area.

References
^^^^^^^^^^

-  Gudla PR, Nandy K, Collins J, Meaburn KJ, Misteli T, Lockett SJ (2008) "A high-throughput
   system for segmenting nuclei using multiscale techniques." *Cytometry A* 73, 451-466.
   (`link <https://doi.org/10.1002/cyto.a.20550>`__)
-  Lin G et al. (2003) *Cytometry A* 56A, 23.
"""

from __future__ import annotations

from typing import Any

from _nucseg_display import GREEN, MAGENTA, YELLOW, contrast, outlined, show
from _nucseg_module import GUDLA_2008, Column, NucsegModule, add_objects, object_columns, read_grey
from _nucseg_settings import DiameterSettings, advanced_switch
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import Float, Integer, LabelName

from nucseg_algos import Merging, Relief, SplitOptions, split_nuclei
from nucseg_algos.core.checks import require_shape

DEFAULTS = SplitOptions()


class WatershedMergeByModel(NucsegModule):
    module_name = "WatershedMergeByModel"
    category = "Object Processing"
    variable_revision_number = 1
    doi = GUDLA_2008

    def create_settings(self) -> None:
        self.x_name = ImageSubscriber(
            "Select the input image", doc="The image of the nuclear stain, enhanced or not."
        )
        self.binary_name = ImageSubscriber(
            "Select the binary image", doc="The thresholded image, in which nuclei are white."
        )
        self.y_name = LabelName("Name the output objects", "Nuclei", doc="A name for the nuclei.")
        self.diameter = DiameterSettings()
        self.advanced = advanced_switch()
        self.relief = Choice(
            "Select the relief",
            [each.value for each in Relief],
            DEFAULTS.relief.value,
            doc=f"""\
The landscape that the watershed divides.

-  *{Relief.WEIGHTED_DISTANCE.value}:* Cuts at narrow necks, and prefers to follow edges (Lin).
-  *{Relief.GRADIENT.value}:* Cuts along edges alone (Gudla). Textured nuclei give many fragments.""",
        )
        self.gradient_weight = Float(
            "Weight of the gradient",
            DEFAULTS.gradient_weight,
            doc="0 cuts by shape alone. Higher values follow edges more, texture included. Lin uses 1.",
        )
        self.smoothing = Float(
            "Smoothing of the relief, in diameters",
            DEFAULTS.smoothing,
            doc="More smoothing gives fewer fragments, and leaves more nuclei joined.",
        )
        self.merging = Choice(
            "Select the merging method",
            [each.value for each in Merging],
            DEFAULTS.merging.value,
            doc=f"""\
-  *{Merging.MODEL.value}:* Joins fragments by size, shape and edges. The more accurate.
-  *{Merging.DEPTH_AND_AREA.value}:* Joins shallow and small fragments. For nuclei of one size.
-  *{Merging.NONE.value}:* Keeps the watershed's fragments.""",
        )
        self.merge_threshold = Float(
            "Merging threshold",
            DEFAULTS.merge_threshold,
            doc="Halve it if nuclei are cut in pieces; double it if touching nuclei stay joined.",
        )
        self.neck_weight = Float(
            "Weight of narrow necks",
            DEFAULTS.neck_weight,
            doc="How much a narrow neck between two fragments counts against joining them. Lin uses 0.",
        )
        self.max_depth = Float(
            "Maximum depth, as a share of the relief's range",
            DEFAULTS.max_depth,
            doc="Shallower basins always merge. The default is the paper's 4, read as 4 gray levels of 255.",
        )
        self.alpha = Float(
            "Minimum area, in deviations from the mean",
            DEFAULTS.alpha,
            doc="""\
The paper's alpha. K-means picks out the lone nuclei, and the minimum area lies this many
standard deviations from their mean area.""",
        )
        self.least_size = Integer(
            "Smallest object, in pixels (0 for automatic)",
            0,
            doc="""\
Objects of a smaller area are discarded, and the minimum area is never less. Automatic is a fifth
of a typical nucleus; enter 1 to keep micronuclei. Objects cut by the border need 40% of it.""",
        )
        self.discard_haze = Binary(
            "Discard objects without a clear edge?",
            DEFAULTS.discard_haze,
            doc="Removes haze and out-of-focus blobs, whose outlines are softer than those of the nuclei.",
        )

    def settings(self) -> list[Setting]:
        return [
            *[self.x_name, self.binary_name, self.y_name, *self.diameter.settings(), self.advanced],
            *[self.relief, self.gradient_weight, self.smoothing],
            *[self.merging, self.merge_threshold, self.neck_weight, self.max_depth, self.alpha],
            *[self.least_size, self.discard_haze],
        ]

    def visible_settings(self) -> list[Setting]:
        shown = [self.x_name, self.binary_name, self.y_name, *self.diameter.visible_settings(), self.advanced]
        if not self.advanced.value:
            return shown
        by_distance = self.relief.value == Relief.WEIGHTED_DISTANCE
        shown += [self.relief] + [self.gradient_weight] * by_distance + [self.smoothing, self.merging]
        if self.merging.value == Merging.MODEL:
            shown += [self.merge_threshold] + [self.neck_weight] * by_distance
        elif self.merging.value == Merging.DEPTH_AND_AREA:
            shown += [self.max_depth, self.alpha]
        return [*shown, self.least_size, self.discard_haze]

    def options(self) -> SplitOptions:
        if not self.advanced.value:
            return DEFAULTS
        return SplitOptions(
            relief=self.relief.value,
            merging=self.merging.value,
            smoothing=self.smoothing.value,
            gradient_weight=self.gradient_weight.value,
            merge_threshold=self.merge_threshold.value,
            neck_weight=self.neck_weight.value,
            max_depth=self.max_depth.value,
            alpha=self.alpha.value,
            least_size=self.least_size.value or None,
            discard_haze=self.discard_haze.value,
        )

    def columns(self) -> list[Column]:
        name = self.y_name.value
        return [
            Column(IMAGE, "Watershed", f"Diameter_{name}"),
            Column(IMAGE, "Watershed", f"MinimumArea_{name}"),
            Column(IMAGE, "Watershed", f"Fragments_{name}", kind=COLTYPE_INTEGER),
            Column(IMAGE, "Watershed", f"Merges_{name}", kind=COLTYPE_INTEGER),
            *object_columns(name),
        ]

    def run(self, workspace: Any) -> None:
        source, binary = (read_grey(workspace, each.value) for each in (self.x_name, self.binary_name))
        require_shape(binary.pixels, source.pixels.shape, "binary image")
        mask = source.image.mask & binary.image.mask
        diameter = self.diameter.value(workspace)
        result = split_nuclei(
            source.pixels, binary.pixels, diameter=diameter, mask=mask, options=self.options()
        )
        add_objects(workspace, self.y_name.value, result.labels, source.image)
        values = [result.diameter, result.min_area, result.fragment_count, result.merge_count]
        for column, value in zip(self.columns(), values):
            column.record(workspace, value)
        if self.show_window:
            data = workspace.display_data
            data.pixels, data.relief = source.pixels, result.relief
            data.fragments, data.labels = result.fragments, result.labels
            data.table = [
                ["Nucleus diameter", f"{result.diameter:.1f} pixels"],
                ["Minimum area (Eq. 11)", f"{result.min_area:.0f} pixels"],
                ["Fragments", str(result.fragment_count)],
                ["Merges", str(result.merge_count)],
                ["Objects", str(result.labels.max())],
            ]

    def display(self, workspace: Any, figure: Any) -> None:
        data, grey = workspace.display_data, contrast(workspace.display_data.pixels)
        discarded = data.fragments * (data.labels == 0)
        pictures = [
            ("Fragments, before merging", outlined(grey, (data.fragments, YELLOW))),
            (
                f"{self.y_name.value} (discards in magenta)",
                outlined(grey, (discarded, MAGENTA), (data.labels, GREEN)),
            ),
            ("Relief", data.relief),
        ]
        show(figure, pictures, data.table)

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
YES          YES          YES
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

from _nucseg_display import keep_for_display, show
from _nucseg_module import GUDLA_2008, Column, NucsegModule, add_objects, object_columns, read_grey
from _nucseg_settings import DiameterSettings, SpacingSettings, advanced_switch
from _nucseg_split_settings import SplitSettings
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import LabelName

from nucseg_algos import SplitOptions, split_nuclei
from nucseg_algos.core.checks import require_shape
from nucseg_algos.core.pictures import GREEN, MAGENTA, YELLOW, contrast, outlined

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
        self.spacing = SpacingSettings()
        self.split = SplitSettings(DEFAULTS)

    def settings(self) -> list[Setting]:
        shared = [*self.diameter.settings(), *self.spacing.settings()]
        return [self.x_name, self.binary_name, self.y_name, *shared, self.advanced, *self.split.settings()]

    def visible_settings(self) -> list[Setting]:
        shared = [*self.diameter.visible_settings(), *self.spacing.visible_settings()]
        tuning = self.split.visible_settings() if self.advanced.value else []
        return [self.x_name, self.binary_name, self.y_name, *shared, self.advanced, *tuning]

    def options(self) -> SplitOptions:
        return self.split.options() if self.advanced.value else DEFAULTS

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
        masks = [each.mask for each in (source, binary) if each.mask is not None]
        result = split_nuclei(
            source.pixels,
            binary.pixels,
            diameter=self.diameter.value(workspace),
            spacing=self.spacing.value(source.image),
            mask=masks[0] & masks[-1] if masks else None,
            options=self.options(),
        )
        add_objects(workspace, self.y_name.value, result.labels, source.image)
        self.record(workspace, [result.diameter, result.min_area, result.fragment_count, result.merge_count])
        if self.show_window:
            labels = {"fragments": result.fragments, "labels": result.labels}
            keep_for_display(workspace, result.labels, pixels=source.pixels, relief=result.relief, **labels)
            workspace.display_data.table = [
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

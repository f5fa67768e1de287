"""
Segment3DGradientDistance
=========================

**Segment3DGradientDistance** finds the nuclei in a 3D stack, and separates those that touch.

It corrects for the loss of light with depth, thresholds the stack, and cuts the foreground into
fragments with a watershed that allows for the voxel spacing. It then learns from the stack's own
whole nuclei what one looks like, and joins the fragments that make a better nucleus together
than apart.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
NO           YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **WatershedMergeByModel**, which splits a binary stack from any threshold, and
**ClassifyNucleiSingleCluster**.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

A grayscale stack of a nuclear stain. In **NamesAndTypes**, select "Process as 3D?" and enter the
relative pixel spacing.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

The nuclei as objects and, if you wish, the corrected stack and the relief. Objects on the border
are kept. The display shows outlines from above (XY) and from the side (XZ), before and after
merging.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Image measurements** (categories *Segment3D*, *FisherRatio* and *Count*):

-  *Count:* The number of objects.
-  *Diameter, Height:* The size of the typical nucleus that was used, in pixels and in slices.
-  *LargestGain:* The most by which the depth correction brightened a slice.
-  *Fragments, Merges:* How many fragments the watershed made, and how often two were joined.
-  *FisherRatio:* For each feature, how well it tells the fragments that stayed alone from those
   that were merged. NaN if either kind is missing, or the object model did not measure it.

**Object measurements** (category *Segment3D*):

-  *Volume:* The number of voxels.
-  *Texture:* The standard deviation of the corrected and filtered intensity.
-  *Convexity:* The volume over that of the convex hull.
-  *Shape:* The cube of the number of surface faces, over 36 pi times the squared volume.
-  *Area, MeanRadius:* The area and mean radius of the object seen from above, in pixels.
-  *Circularity:* In that view, the mean distance of the pixels from the center, over its
   standard deviation. A disc has 2.83.
-  *Eccentricity:* In that view, the largest radius over the smallest.
-  *ModelScore:* The log of the object's likelihood under the model: 0 at best, and below -5 for
   an unusual object.
-  *IsSingle:* 0 if the object looks like a cluster, otherwise 1.
-  *Location_Center_X, Y, Z* and *Number_Object_Number*, as for all objects.

Technical notes
^^^^^^^^^^^^^^^

The advanced settings follow the steps of the paper in order, and can switch each one off. Some
of the paper's equations are reconstructed; the nucseg manual says which.

References
^^^^^^^^^^

-  Lin G et al. (2003) *Cytometry A* 56A, 23.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from _nucseg_display import sections, show
from _nucseg_module import Column, NucsegModule, add_image, add_objects, object_columns, read_grey
from _nucseg_settings import DiameterSettings, OptionalImage, SpacingSettings, advanced_switch
from _nucseg_split_settings import SplitSettings
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import Float, LabelName

from nucseg_algos import (
    STACK_SPLIT,
    Attenuation,
    Feature,
    SplitOptions,
    StackOptions,
    StackThreshold,
    segment_gradient_distance,
)
from nucseg_algos.core.pictures import GREEN, YELLOW, contrast, outlined

DEFAULTS = StackOptions()


class Segment3DGradientDistance(NucsegModule):
    module_name = "Segment3DGradientDistance"
    category = "Object Processing"
    variable_revision_number = 1

    def create_settings(self) -> None:
        self.x_name = ImageSubscriber("Select the input image", doc="The stack of the nuclear stain.")
        self.y_name = LabelName("Name the output objects", "Nuclei", doc="A name for the nuclei.")
        self.diameter = DiameterSettings()
        self.spacing = SpacingSettings()
        self.corrected = OptionalImage("corrected stack", "Corrected", "the stack after the depth correction")
        self.relief = OptionalImage("relief", "Relief", "the landscape that the watershed divided")
        self.advanced = advanced_switch()
        self.attenuation = Choice(
            "Select the depth correction",
            [each.value for each in Attenuation],
            DEFAULTS.attenuation.value,
            doc=f"""\
-  *{Attenuation.SMOOTH.value}:* Undoes one steady decay, fitted to the slices that hold nuclei,
   by a factor of at most 4.
-  *{Attenuation.EACH_SLICE.value}:* Gives every slice's foreground the same mean. This also
   brightens the blur above and below the nuclei.
-  *{Attenuation.NONE.value}:* Leaves the stack as it is.""",
        )
        self.median = Binary(
            "Apply a median filter to each slice?", DEFAULTS.median, doc="A 3 x 3 median removes shot noise."
        )
        self.threshold = Choice(
            "Select the threshold",
            [each.value for each in StackThreshold],
            DEFAULTS.threshold.value,
            doc=f"""\
-  *{StackThreshold.LOCAL_CONTRAST.value}:* Takes what is brighter than its surroundings. The hazier the
   stack, the closer it looks. A stack without nuclei gives no objects.
-  *{StackThreshold.OTSU.value}:* One threshold for the whole stack. It suits clean, evenly lit
   stacks, and passes a binary stack from another module unchanged.""",
        )
        self.clean_up = Binary(
            "Fill holes and remove specks?",
            DEFAULTS.clean_up,
            doc="Fills holes up to half a nucleus in area, and removes specks up to a twentieth in volume.",
        )
        self.opening = Float(
            "Radius of the opening, in diameters",
            DEFAULTS.opening,
            doc="Removes whatever is too thin for a ball of this radius. 0 skips the opening.",
        )
        self.fit_height = Binary(
            "Measure the height of the nuclei?",
            DEFAULTS.fit_height,
            doc="""\
Nuclei can be flat, or drawn out by blur along z. With *Yes*, distances along z are scaled to make
the typical one round. With *No*, they follow the spacing alone.""",
        )
        self.split = SplitSettings(STACK_SPLIT)

    def settings(self) -> list[Setting]:
        shared = [each for group in self._groups() for each in group.settings()]
        return [self.x_name, self.y_name, *shared, self.advanced, *self._steps(), *self.split.settings()]

    def visible_settings(self) -> list[Setting]:
        shared = [each for group in self._groups() for each in group.visible_settings()]
        tuning = [*self._steps(), *self.split.visible_settings()] if self.advanced.value else []
        return [self.x_name, self.y_name, *shared, self.advanced, *tuning]

    def _groups(self) -> list[Any]:
        return [self.diameter, self.spacing, self.corrected, self.relief]

    def _steps(self) -> list[Setting]:
        return [self.attenuation, self.median, self.threshold, self.clean_up, self.opening, self.fit_height]

    def options(self) -> tuple[StackOptions, SplitOptions]:
        if not self.advanced.value:
            return DEFAULTS, STACK_SPLIT
        return StackOptions(*(setting.value for setting in self._steps())), self.split.options()

    def columns(self) -> list[Column]:
        name = self.y_name.value
        return [
            *(Column(IMAGE, "Segment3D", f"{each}_{name}") for each in ("Diameter", "Height", "LargestGain")),
            *(
                Column(IMAGE, "Segment3D", f"{each}_{name}", kind=COLTYPE_INTEGER)
                for each in ("Fragments", "Merges")
            ),
            *(Column(IMAGE, "FisherRatio", f"{feature.value}_{name}") for feature in Feature),
            *(Column(name, "Segment3D", feature.value) for feature in Feature),
            Column(name, "Segment3D", "ModelScore"),
            Column(name, "Segment3D", "IsSingle", kind=COLTYPE_INTEGER),
            *object_columns(name),
        ]

    def run(self, workspace: Any) -> None:
        source = read_grey(workspace, self.x_name.value)
        if not source.image.volumetric:
            raise ValueError(
                f'{self.module_name} needs a stack, but "{self.x_name.value}" is 2D. In NamesAndTypes, '
                'set "Process as 3D?" to Yes; or, for 2D images, use WatershedMergeByModel.'
            )
        options, split = self.options()
        result = segment_gradient_distance(
            source.pixels,
            spacing=self.spacing.value(source.image),
            diameter=self.diameter.value(workspace),
            mask=source.mask,
            options=options,
            split=split,
        )
        splitting = result.splitting
        add_objects(workspace, self.y_name.value, result.labels, source.image)
        if self.corrected.wanted.value:
            add_image(workspace, self.corrected.name.value, result.corrected, source.image)
        if self.relief.wanted.value:
            add_image(workspace, self.relief.name.value, splitting.relief, source.image)
        per_image = [result.diameter, result.height, result.gains.max(), splitting.fragment_count]
        per_image += [splitting.merge_count, *splitting.fisher_ratios.values()]
        self.record(workspace, [*per_image, *result.features.values(), splitting.scores, result.single])
        if self.show_window:
            arrays = [source.pixels, splitting.fragments, result.labels]
            workspace.display_data.views = sections(arrays, result.labels, self.spacing.value(source.image))
            workspace.display_data.table = [
                ["Diameter", f"{result.diameter:.1f} pixels"],
                ["Height", f"{result.height:.1f} slices"],
                ["Largest gain", f"{result.gains.max():.2f}"],
                ["Fragments", str(splitting.fragment_count)],
                ["Merges", str(splitting.merge_count)],
                ["Objects", str(len(result.single))],
            ]

    def display(self, workspace: Any, figure: Any) -> None:
        pictures: list[tuple[str, np.ndarray]] = []
        for title, (pixels, fragments, labels) in workspace.display_data.views:
            if not pictures:
                pictures.append((f"Fragments, {title}", outlined(contrast(pixels), (fragments, YELLOW))))
            pictures.append((f"Merged, {title}", outlined(contrast(pixels), (labels, GREEN))))
        show(figure, pictures, workspace.display_data.table)

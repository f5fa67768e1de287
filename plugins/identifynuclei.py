"""
IdentifyNuclei
==============

**IdentifyNuclei** finds the nuclei in a fluorescence image or stack, with nothing to tune, and
says how far each one can be trusted.

A small neural network that ships with the plugin marks the nuclei and their centers. It needs no
GPU and no installation, and finds the size of the nuclei by itself, from 8 to 200 pixels.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **IdentifyPrimaryObjects**, **FilterObjects** and **Segment3DGradientDistance**.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

A grayscale image of a nuclear stain such as DAPI or Hoechst, bright on a dark background. It needs
no illumination correction or rescaling. Brightfield and H&E images do not work.

For stacks, set "Process as 3D?" and the voxel spacing in **NamesAndTypes**.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

The nuclei as objects. The display colors their outlines by quality: green for trusted ones, then
yellow to magenta as the quality falls. A stack is shown from above and from the side.
Under the advanced settings you can also keep the trusted nuclei as a set of their own, and the
network's mask and relief as images, to divide them with another module.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Image measurements** (categories *Identify* and *Count*):

-  *Count:* The number of objects.
-  *Diameter:* The nucleus diameter that was used, in pixels.
-  *Height:* The nucleus height that was used, in slices; 1 for 2D images.
-  *DoubtfulFraction:* The share of the objects that are not trusted; 0 if there are none. Sort by
   it to find wells that are blurred, dirty or overgrown.
-  *Weights:* The name and fingerprint of the network's weights.

**Object measurements** (category *Identify*):

-  *Quality:* From 0 to 1, the chance that the object is exactly one whole nucleus. For an object
   on the border, it is the chance that it is all that the image shows of one.
-  *IsSingle:* 1 if the quality is high enough to trust the object, otherwise 0.
-  *Location_Center_X, Y, Z* and *Number_Object_Number*, as for all objects.
-  *Children* and *Parent* link the nuclei and the trusted nuclei, if you retain those.

Technical notes
^^^^^^^^^^^^^^^

The network sees the image rescaled so that nuclei are 20 pixels wide; a second network sees stacks
with nuclei 14 wide and 10 high. It predicts the foreground and the distance to each nucleus's edge,
which a watershed divides. Outlines are then drawn at full resolution. The model card in the nucseg
manual says what the networks were trained on and where they fail.

References
^^^^^^^^^^

The networks learned from images labeled by the authors of these papers.

-  Caicedo et al. (2019) *Cytometry A* 95, 952.
-  Caicedo et al. (2019) *Nature Methods* 16, 1247.
-  Kromp et al. (2020) *Scientific Data* 7, 262.
-  Tokuoka et al. (2020) *npj Systems Biology and Applications* 6, 32.
"""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from _nucseg_display import sections, show
from _nucseg_module import (
    Column,
    LabelInput,
    NucsegModule,
    add_image,
    add_objects,
    add_subset,
    object_columns,
    read_grey,
    subset_columns,
)
from _nucseg_settings import DiameterSettings, OptionalImage, SpacingSettings, advanced_switch
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, COLTYPE_VARCHAR_FILE_NAME, IMAGE
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import Directory, Filename, Float, LabelName

from nucseg_algos import IdentifyOptions, identify_nuclei
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.core.pictures import GREEN, MAGENTA, YELLOW, contrast, outlined
from nucseg_algos.learned.weights import load_weights

DEFAULTS = IdentifyOptions()
_DOUBT_SHADES = 5


class IdentifyNuclei(NucsegModule):
    module_name = "IdentifyNuclei"
    category = "Object Processing"
    variable_revision_number = 2

    def create_settings(self) -> None:
        self.x_name = ImageSubscriber("Select the input image", doc="The image of the nuclear stain.")
        self.y_name = LabelName("Name the output objects", "Nuclei", doc="A name for the nuclei.")
        self.wants_trusted = Binary(
            "Retain the trusted nuclei?",
            False,
            doc="Select *Yes* to keep the nuclei that can be trusted as a second set of objects.",
        )
        self.trusted_name = LabelName("Name the trusted nuclei", "TrustedNuclei", doc="A name for that set.")
        self.advanced = advanced_switch()
        self.diameter = DiameterSettings()
        self.spacing = SpacingSettings()
        self.discard_border = Binary(
            "Discard objects touching the border?",
            DEFAULTS.discard_border,
            doc="Select *Yes* to drop the nuclei that the side of the image, or the edge of its mask, cuts. "
            "The top and bottom of a stack do not count.",
        )
        self.least_quality = Float(
            "Least quality of an object",
            DEFAULTS.least_quality,
            doc="Objects of a lower quality are discarded. Enter 0 to keep all, or more to be stricter. "
            "Objects under 40% of the typical size, which are often debris, need more: 0.68 for 0.35.",
        )
        self.single_quality = Float(
            "Least quality of a trusted nucleus",
            DEFAULTS.single_quality,
            doc="Objects of at least this quality have *IsSingle* 1. The others count as doubtful.",
        )
        self.mask = OptionalImage("mask", "NucleiMask", "the network's foreground")
        self.relief = OptionalImage(
            "relief", "NucleiRelief", "the network's relief, dark at the center of each nucleus,"
        )
        self.own_weights = Binary(
            "Use your own weights?",
            False,
            doc="Select *Yes* to load a network trained on your own labels, as the manual describes.",
        )
        self.folder = Directory("Select the weights' folder", doc="The folder that holds the weights file.")
        self.file = Filename(
            "Select the weights file",
            "weights.npz",
            get_directory_fn=self.folder.get_absolute_path,
            set_directory_fn=lambda path: self.folder.join_parts(*self.folder.get_parts_from_path(path)),
            exts=[("Weights (*.npz)", "*.npz")],
            doc="The .npz file that the training command wrote. It holds only numbers, and cannot run code.",
        )

    def settings(self) -> list[Setting]:
        return [
            *[self.x_name, self.y_name, self.advanced, *self.diameter.settings(), *self._filters()],
            *[*self.mask.settings(), *self.relief.settings(), self.own_weights, self.folder, self.file],
            *[*self.spacing.settings(), self.wants_trusted, self.trusted_name],
        ]

    def upgrade_settings(self, values: list[str], revision: int, module_name: str) -> tuple[list[str], int]:
        if revision == 1:
            values, revision = [*values, "No", "1.0", "1.0", "No", "TrustedNuclei"], 2
        return values, revision

    def visible_settings(self) -> list[Setting]:
        # Once it is on, the second output counts as basic.
        trusted = [self.wants_trusted, self.trusted_name] * self.wants_trusted.value
        shown = [self.x_name, self.y_name, *trusted, self.advanced]
        if self.advanced.value:
            shown += [self.wants_trusted] * (not trusted)
            shown += [*self.spacing.visible_settings(), *self.diameter.visible_settings(), *self._filters()]
            shown += [*self.mask.visible_settings(), *self.relief.visible_settings(), self.own_weights]
            shown += [self.folder, self.file] * self.own_weights.value
        return shown

    def _filters(self) -> list[Setting]:
        return [self.discard_border, self.least_quality, self.single_quality]

    def options(self) -> IdentifyOptions:
        if not self.advanced.value:
            return DEFAULTS
        path = (
            os.path.join(self.folder.get_absolute_path(), self.file.value) if self.own_weights.value else None
        )
        if path:  # a missing or damaged file then stops the run before its first image
            load_weights(path)
        return IdentifyOptions(
            self.discard_border.value, self.least_quality.value, self.single_quality.value, path
        )

    def columns(self) -> list[Column]:
        name = self.y_name.value
        return [
            Column(IMAGE, "Identify", f"Diameter_{name}"),
            Column(IMAGE, "Identify", f"Height_{name}"),
            Column(IMAGE, "Identify", f"DoubtfulFraction_{name}"),
            Column(IMAGE, "Identify", f"Weights_{name}", kind=COLTYPE_VARCHAR_FILE_NAME),
            Column(name, "Identify", "Quality"),
            Column(name, "Identify", "IsSingle", kind=COLTYPE_INTEGER),
            *object_columns(name),
            *subset_columns(name, self.trusted_name.value) * self.wants_trusted.value,
        ]

    def run(self, workspace: Any) -> None:
        source = read_grey(workspace, self.x_name.value)
        advanced = self.advanced.value
        spacing = self.spacing.value(source.image, overridable=advanced)
        result = identify_nuclei(
            source.pixels,
            diameter=self.diameter.value(workspace) if advanced else None,
            spacing=spacing,
            mask=source.mask,
            options=self.options(),
        )
        objects = add_objects(workspace, self.y_name.value, result.labels, source.image)
        if result.with_border is not None:  # IdentifySecondaryObjects keeps cells out of these
            objects.unedited_segmented = result.with_border
        if self.wants_trusted.value:
            found = LabelInput(result.labels, source.image, source.mask)
            add_subset(workspace, self.y_name.value, found, self.trusted_name.value, result.single)
        if advanced and self.mask.wanted.value:
            add_image(workspace, self.mask.name.value, result.foreground, source.image)
        if advanced and self.relief.wanted.value:
            add_image(workspace, self.relief.name.value, result.relief, source.image)
        per_image = [result.diameter, result.height, result.doubtful_share, result.weights_name]
        self.record(workspace, [*per_image, result.quality, result.single])
        if self.show_window:
            data = workspace.display_data
            if spacing is None:
                data.views = [[self.y_name.value, [source.pixels, result.labels]]]
                data.relief = [("The network's relief", result.relief)]
            else:
                data.views, data.relief = sections([source.pixels, result.labels], result.labels, spacing), []
            data.quality, data.single = result.quality, result.single
            data.table = [
                ["Nuclei", str(len(result.single))],
                ["Doubtful", f"{np.count_nonzero(~result.single)} ({result.doubtful_share:.0%})"],
                ["Diameter", f"{result.diameter:.1f} pixels"],
                *[["Height", f"{result.height:.1f} slices"]] * (spacing is not None),
                ["Weights", result.weights_name],
            ]

    def display(self, workspace: Any, figure: Any) -> None:
        data = workspace.display_data
        shade = np.where(data.single, -1, np.round(data.quality * _DOUBT_SHADES))
        colours = [*np.linspace(MAGENTA, YELLOW, _DOUBT_SHADES + 1), GREEN]
        pictures: list[tuple[str, np.ndarray]] = []
        for title, (pixels, labels) in data.views:
            layers = [(keep_objects(labels, shade == each), colours[int(each)]) for each in np.unique(shade)]
            if not pictures:
                pictures.append((self.x_name.value, contrast(pixels)))
                title += ": green is trusted"
            pictures.append((title, outlined(contrast(pixels), *layers)))
        show(figure, pictures + data.relief, data.table)

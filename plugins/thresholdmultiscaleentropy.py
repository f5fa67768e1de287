"""
ThresholdMultiscaleEntropy
==========================

**ThresholdMultiscaleEntropy** separates nuclei from the background when the light is uneven and
the nuclei differ in brightness.

It divides the image into tiles. A tile that holds both nucleus and background gets a threshold
of its own; any other grows until it does. Each outline is then drawn at the same share of its
own nucleus's brightness. A field without nuclei gives an empty result.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **EnhanceEdgesMultiscale**, **WatershedMergeByModel** and **Threshold**.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

A grayscale image of a nuclear stain, bright on a dark background. It needs no illumination
correction.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

A binary image of the nuclei and, if you wish, an image of the threshold at each pixel. The
display shows the outlines, the thresholds, and how far each tile had to grow.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Image measurements** (category *EntropyThreshold*):

-  *Diameter:* The nucleus diameter that was used, in pixels.
-  *TileSize:* The side of the smallest tiles, in pixels.
-  *MeanThreshold:* The mean of the threshold map.
-  *ForegroundFraction:* The share of the unmasked pixels that are foreground.

Technical notes
^^^^^^^^^^^^^^^

Otsu's method divides the tiles' Shannon entropies into high and low. Tiles of high entropy are
thresholded by Otsu's method, and the others double in size. The advanced settings switch off,
one by one, what this module adds to the paper. The image is lightly smoothed before it is
compared with the threshold map.

References
^^^^^^^^^^

-  Gudla PR, Nandy K, Collins J, Meaburn KJ, Misteli T, Lockett SJ (2008) "A high-throughput
   system for segmenting nuclei using multiscale techniques." *Cytometry A* 73, 451-466.
   (`link <https://doi.org/10.1002/cyto.a.20550>`__)
"""

from __future__ import annotations

from typing import Any

from _nucseg_display import keep_for_display, show
from _nucseg_module import GUDLA_2008, Column, NucsegModule, add_image, read_grey
from _nucseg_settings import DiameterSettings, OptionalImage, SpacingSettings, advanced_switch
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import Float, ImageName, Integer

from nucseg_algos import ThresholdOptions, threshold_entropy
from nucseg_algos.core.pictures import GREEN, contrast, outlined

DEFAULTS = ThresholdOptions()


class ThresholdMultiscaleEntropy(NucsegModule):
    module_name = "ThresholdMultiscaleEntropy"
    category = "Image Processing"
    variable_revision_number = 1
    doi = GUDLA_2008

    def create_settings(self) -> None:
        self.x_name = ImageSubscriber(
            "Select the input image", doc="The image of the nuclear stain, enhanced or not."
        )
        self.y_name = ImageName("Name the output image", "Foreground", doc="A name for the binary image.")
        self.map = OptionalImage("threshold map", "ThresholdMap", "the threshold at each pixel")
        self.diameter = DiameterSettings()
        self.spacing = SpacingSettings()
        self.advanced = advanced_switch()
        self.follow_brightness = Binary(
            "Fit each outline to its nucleus's brightness?",
            True,
            doc="With *No*, the tiles' thresholds are final: bright nuclei swell and dim ones shrink.",
        )
        self.edge_level = Float(
            "Outline level, from background (0) to nucleus (1)",
            DEFAULTS.edge_level,
            doc="Lower it for more generous outlines, or raise it for tighter ones. Try steps of 0.05.",
        )
        self.least_contrast = Float(
            "Least contrast, in multiples of the noise",
            DEFAULTS.least_contrast,
            doc="""\
A tile is thresholded only if its bright and dark pixels differ by this many standard deviations
of the noise. Raise it if empty wells give objects. With 0, as in the paper, they always do.""",
        )
        self.tile_size = Integer(
            "Smallest tile, in pixels (0 for automatic)",
            0,
            doc="Automatic is 0.8 nucleus diameters. The paper's 16 pixels can fit inside a large nucleus.",
        )
        self.subtract_background = Binary(
            "Subtract the background first?",
            DEFAULTS.subtract_background,
            doc="The background is whatever is more than four nuclei wide.",
        )
        self.square_root = Binary(
            "Threshold the square root of the intensity?",
            DEFAULTS.square_root,
            doc="This keeps bright nuclei from hiding dim neighbors.",
        )
        self.blend_tiles = Binary(
            "Blend the thresholds of neighboring tiles?",
            DEFAULTS.blend_tiles,
            doc="With *No*, outlines can show steps where tiles meet.",
        )
        self.clean_up = Binary(
            "Fill holes and remove specks?",
            DEFAULTS.clean_up,
            doc="Fills holes up to a quarter of a nucleus in size, and removes specks up to a twentieth.",
        )

    def settings(self) -> list[Setting]:
        shared = [*self.map.settings(), *self.diameter.settings(), *self.spacing.settings()]
        outline = [self.follow_brightness, self.edge_level]
        return [self.x_name, self.y_name, *shared, self.advanced, *outline, *self._tiling()]

    def visible_settings(self) -> list[Setting]:
        shown = [self.x_name, self.y_name, *self.map.visible_settings(), *self.diameter.visible_settings()]
        shown += [*self.spacing.visible_settings(), self.advanced]
        if self.advanced.value:
            shown += [self.follow_brightness] + [self.edge_level] * self.follow_brightness.value
            shown += self._tiling()
        return shown

    def _tiling(self) -> list[Setting]:
        repairs = [self.subtract_background, self.square_root, self.blend_tiles, self.clean_up]
        return [self.least_contrast, self.tile_size, *repairs]

    def options(self) -> ThresholdOptions:
        if not self.advanced.value:
            return DEFAULTS
        return ThresholdOptions(
            tile_size=self.tile_size.value or None,
            least_contrast=self.least_contrast.value,
            subtract_background=self.subtract_background.value,
            square_root=self.square_root.value,
            blend_tiles=self.blend_tiles.value,
            edge_level=self.edge_level.value if self.follow_brightness.value else None,
            clean_up=self.clean_up.value,
        )

    def columns(self) -> list[Column]:
        return [
            Column(IMAGE, "EntropyThreshold", "Diameter", self.y_name.value),
            Column(IMAGE, "EntropyThreshold", "TileSize", self.y_name.value, COLTYPE_INTEGER),
            Column(IMAGE, "EntropyThreshold", "MeanThreshold", self.y_name.value),
            Column(IMAGE, "EntropyThreshold", "ForegroundFraction", self.y_name.value),
        ]

    def run(self, workspace: Any) -> None:
        source = read_grey(workspace, self.x_name.value)
        result = threshold_entropy(
            source.pixels,
            diameter=self.diameter.value(workspace),
            spacing=self.spacing.value(source.image),
            mask=source.mask,
            options=self.options(),
        )
        add_image(workspace, self.y_name.value, result.foreground, source.image)
        if self.map.wanted.value:
            add_image(workspace, self.map.name.value, result.threshold_map, source.image)
        mean_threshold = result.threshold_map.mean()
        self.record(
            workspace, [result.diameter, result.tile_size, mean_threshold, result.foreground_fraction]
        )
        if self.show_window:
            maps = {"thresholds": result.threshold_map, "doublings": result.doublings}
            keep_for_display(
                workspace, result.foreground, pixels=source.pixels, foreground=result.foreground, **maps
            )
            workspace.display_data.table = [
                ["Nucleus diameter", f"{result.diameter:.1f} pixels"],
                ["Smallest tile", f"{result.tile_size} pixels"],
                ["Thresholds", f"{result.threshold_map.min():.3g} to {result.threshold_map.max():.3g}"],
                ["Foreground", f"{result.foreground_fraction:.1%}"],
            ]

    def display(self, workspace: Any, figure: Any) -> None:
        data = workspace.display_data
        smallness = 1 - data.doublings / max(data.doublings.max(), 1)
        pictures = [
            (f"{self.y_name.value} outlines", outlined(contrast(data.pixels), (data.foreground, GREEN))),
            ("Threshold at each pixel", contrast(data.thresholds)),
            ("Tiles: darker ones grew more", smallness),
        ]
        show(figure, pictures, data.table)

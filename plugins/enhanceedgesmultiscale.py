"""
EnhanceEdgesMultiscale
======================

**EnhanceEdgesMultiscale** deepens the dark seams between touching nuclei, so that later modules
can tell them apart.

It describes the image by its edges at several scales, stretches the edges that border a seam,
and rebuilds the image from them. Use the result to find nuclei, and the original image to
measure intensities.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **ThresholdMultiscaleEntropy** and **WatershedMergeByModel**, which come next.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

A grayscale image of a nuclear stain, bright on a dark background. A stack is enhanced plane by
plane.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

The enhanced image, in the intensity units of the input. The display shows both, and the change
between them: blue where the image became darker, red where it became brighter.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Image measurements** (category *Enhance*):

-  *Diameter:* The nucleus diameter that was used, in pixels.
-  *Scales:* The number of wavelet scales.
-  *Noise:* The standard deviation of the input's noise.

Technical notes
^^^^^^^^^^^^^^^

The transform is the dyadic spline wavelet transform of Mallat and Zhong. An edge is a point
where the gradient's modulus peaks along the gradient. The image is rebuilt by conjugate
gradients from these points and the coarsest band alone. The paper stretches all edges by one
factor, which does little but multiply the image; the default stretches those along seams.

References
^^^^^^^^^^

-  Gudla PR, Nandy K, Collins J, Meaburn KJ, Misteli T, Lockett SJ (2008) "A high-throughput
   system for segmenting nuclei using multiscale techniques." *Cytometry A* 73, 451-466.
   (`link <https://doi.org/10.1002/cyto.a.20550>`__)
"""

from __future__ import annotations

from typing import Any

import numpy as np
from _nucseg_display import keep_for_display, show
from _nucseg_module import GUDLA_2008, Column, NucsegModule, add_image, read_grey
from _nucseg_settings import DiameterSettings, advanced_switch
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER, IMAGE
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber
from cellprofiler_core.setting.text import Float, ImageName, Integer, Text

from nucseg_algos import EnhanceOptions, enhance_edges
from nucseg_algos.core.pictures import contrast

DEFAULTS = EnhanceOptions()


class EnhanceEdgesMultiscale(NucsegModule):
    module_name = "EnhanceEdgesMultiscale"
    category = "Image Processing"
    variable_revision_number = 1
    doi = GUDLA_2008

    def create_settings(self) -> None:
        self.x_name = ImageSubscriber("Select the input image", doc="The image of the nuclear stain.")
        self.y_name = ImageName("Name the output image", "Enhanced", doc="A name for the enhanced image.")
        self.diameter = DiameterSettings()
        self.advanced = advanced_switch()
        self.seam_stretch = Float(
            "Stretching factor for seams",
            DEFAULTS.seam_stretch,
            doc="""\
How many times deeper the seams between nuclei become. Raise it if touching nuclei stay joined;
lower it if lobed nuclei come apart. 1 leaves the seams as they are.""",
        )
        self.stretch = Text(
            "Stretching factors for all edges",
            "1",
            doc="""\
The paper's *k*. Enter one factor for all scales, or one for each scale from fine to coarse with
spaces between them, such as *1 2 2 1*. The first scale holds detail one pixel wide, and each
further one twice as wide.""",
        )
        self.scales = Integer(
            "Number of scales (0 for automatic)",
            0,
            doc="""\
From 1 to 8; the paper uses 6. Automatic takes one scale for each stretching factor if there are
several, and otherwise as many as it takes to cover a seam.""",
        )
        self.noise_floor = Float(
            "Drop edges weaker than this many times the noise",
            DEFAULTS.noise_floor,
            doc="""\
0 keeps every edge. About 3 removes most noise, and is faster. But a threshold that follows can
then no longer measure the noise, and may find objects in an empty field.""",
        )
        self.iterations = Integer(
            "Number of iterations",
            DEFAULTS.iterations,
            doc="More iterations rebuild the image more exactly, and take longer. The paper uses 15.",
        )
        self.free_coarse_band = Binary(
            "Let the coarse band follow the edges?",
            DEFAULTS.free_coarse_band,
            doc="""\
With *Yes*, as in the paper, stretching all edges also raises the contrast of whole regions.
With *No*, regions keep their brightness and only detail is stretched.""",
        )
        self.clip = Binary(
            "Keep the result within the input's range?",
            DEFAULTS.clip,
            doc="""\
Stretched edges overshoot. With *No*, the result can leave the range 0 to 1, and needs
**RescaleIntensity** before it is saved or given to a stock module.""",
        )

    def settings(self) -> list[Setting]:
        return [self.x_name, self.y_name, *self.diameter.settings(), self.advanced, *self._tuning()]

    def visible_settings(self) -> list[Setting]:
        basic = [self.x_name, self.y_name, *self.diameter.visible_settings(), self.advanced]
        return basic + (self._tuning() if self.advanced.value else [])

    def _tuning(self) -> list[Setting]:
        stretching = [self.seam_stretch, self.stretch, self.scales, self.noise_floor]
        return [*stretching, self.iterations, self.free_coarse_band, self.clip]

    def options(self) -> EnhanceOptions:
        if not self.advanced.value:
            return DEFAULTS
        return EnhanceOptions(
            seam_stretch=self.seam_stretch.value,
            stretch=self._stretch_factors(),
            scales=self.scales.value or None,
            noise_floor=self.noise_floor.value,
            iterations=self.iterations.value,
            free_coarse_band=self.free_coarse_band.value,
            clip=self.clip.value,
        )

    def _stretch_factors(self) -> list[float]:
        # "1,5" stays an error: it could be one factor or two.
        try:
            return [float(word) for word in self.stretch.value.replace(", ", " ").split()]
        except ValueError:
            raise ValueError(
                "The stretching factors must be numbers with spaces between them, such as "
                f'"1 2.5 2", not "{self.stretch.value}".'
            ) from None

    def columns(self) -> list[Column]:
        return [
            Column(IMAGE, "Enhance", "Diameter", self.y_name.value),
            Column(IMAGE, "Enhance", "Scales", self.y_name.value, COLTYPE_INTEGER),
            Column(IMAGE, "Enhance", "Noise", self.y_name.value),
        ]

    def run(self, workspace: Any) -> None:
        source = read_grey(workspace, self.x_name.value)
        result = enhance_edges(
            source.pixels,
            diameter=self.diameter.value(workspace),
            spacing=source.image.spacing if source.image.volumetric else None,
            mask=source.mask,
            options=self.options(),
        )
        add_image(workspace, self.y_name.value, result.image, source.image)
        self.record(workspace, [result.diameter, result.scales, result.noise])
        if self.show_window:
            bright = result.image > result.image.mean()
            keep_for_display(workspace, bright, before=source.pixels, after=result.image)
            workspace.display_data.table = [
                ["Nucleus diameter", f"{result.diameter:.1f} pixels"],
                ["Scales", str(result.scales)],
                ["Edge points", f"{result.maxima_count:,}"],
                ["Noise", f"{result.noise:.2g}"],
            ]

    def display(self, workspace: Any, figure: Any) -> None:
        data = workspace.display_data
        before, after = contrast(data.before), contrast(data.after, like=data.before)
        darker, brighter = (np.clip(5 * change, 0, 1) for change in (before - after, after - before))
        change = np.stack([brighter, darker / 2, darker], axis=-1)
        pictures = [
            (self.x_name.value, before),
            (self.y_name.value, after),
            ("Change (blue is darker)", np.minimum(0.35 * before[..., None] + change, 1)),
        ]
        show(figure, pictures, data.table)

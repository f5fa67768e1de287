"""The advanced settings of the watershed and of merging, which two modules share."""

from __future__ import annotations

from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.multichoice import MultiChoice
from cellprofiler_core.setting.text import Float, Integer

from nucseg_algos import Feature, Merging, Relief, SplitOptions


class SplitSettings:
    def __init__(self, defaults: SplitOptions) -> None:
        self.relief = Choice(
            "Select the relief",
            [each.value for each in Relief],
            defaults.relief.value,
            doc=f"""\
The landscape that the watershed divides.

-  *{Relief.WEIGHTED_DISTANCE.value}:* Cuts at narrow necks, preferably along edges (Lin).
-  *{Relief.GRADIENT.value}:* Cuts along edges alone, texture included (Gudla).
-  *{Relief.IMAGE.value}:* Takes the input as the relief, dark inside the nuclei, such as the
   one from **IdentifyNuclei**.
-  *{Relief.NONE.value}:* Skips the watershed; each connected part is one object.""",
        )
        self.gradient_radius = Float(
            "Radius of the gradient, in diameters",
            defaults.gradient_radius,
            doc="The gradient is the range of intensity within this radius. 0 takes the nearest pixels.",
        )
        self.gradient_weight = Float(
            "Weight of the gradient",
            defaults.gradient_weight,
            doc="0 cuts by shape alone. Higher values follow edges more, texture included. Lin uses 1.",
        )
        self.smoothing = Float(
            "Smoothing of the relief, in diameters",
            defaults.smoothing,
            doc="More smoothing gives fewer fragments, and leaves more nuclei joined.",
        )
        self.merging = Choice(
            "Select the merging method",
            [each.value for each in Merging],
            defaults.merging.value,
            doc=f"""\
-  *{Merging.MODEL.value}:* Joins fragments by size, shape and edges. The more accurate.
-  *{Merging.DEPTH_AND_AREA.value}:* Joins shallow and small fragments. For nuclei of one size.
-  *{Merging.NONE.value}:* Keeps the watershed's fragments.""",
        )
        self.features = MultiChoice(
            "Select the model's features",
            [each.value for each in Feature],
            [each.value for each in defaults.features],
            doc="Volume is the area in 2D. The help of **Segment3DGradientDistance** defines all eight.",
        )
        self.by_equation_8 = Binary(
            "Choose training objects as Lin does?",
            False,
            doc="""\
The model learns from objects that do not touch the border. With *No*, it takes the more convex
half of them. With *Yes*, those above a limit in volume, convexity and circularity alike.""",
        )
        self.selectivity = Float(
            "Limit, in deviations above the mean",
            0.0,
            doc="Lin's *t*. Higher values leave fewer training objects.",
        )
        self.lenient = Binary(
            "Forgive large, round and cut objects?",
            defaults.lenient,
            doc="With *No*, as in Lin's paper, any departure from the mean counts against an object in full.",
        )
        self.merge_threshold = Float(
            "Merging threshold",
            defaults.merge_threshold,
            doc="Halve it if nuclei are cut in pieces; double it if touching nuclei stay joined.",
        )
        self.neck_weight = Float(
            "Weight of narrow necks",
            defaults.neck_weight,
            doc="How much a narrow neck between two fragments counts against joining them. Lin uses 0.",
        )
        self.max_depth = Float(
            "Maximum depth, as a share of the relief's range",
            defaults.max_depth,
            doc="Shallower basins always merge. The default is the paper's 4, read as 4 gray levels of 255.",
        )
        self.alpha = Float(
            "Minimum area, in deviations from the mean",
            defaults.alpha,
            doc="""\
The paper's alpha. K-means picks out the lone nuclei, and the minimum area lies this many
standard deviations from their mean area.""",
        )
        self.least_size = Integer(
            "Smallest object, in pixels or voxels (0 for automatic)",
            0,
            doc="""\
Smaller objects are discarded, and the minimum area is never less. Automatic is a fifth
of a typical nucleus; enter 1 to keep micronuclei. Objects cut by the border need 40% of it.""",
        )
        self.discard_haze = Binary(
            "Discard objects without a clear edge?",
            defaults.discard_haze,
            doc="Removes haze and out-of-focus blobs, whose outlines are softer than those of the nuclei.",
        )

    def settings(self) -> list[Setting]:
        return [
            *[self.relief, self.gradient_radius, self.gradient_weight, self.smoothing, self.merging],
            *[self.features, self.by_equation_8, self.selectivity, self.lenient],
            *[self.merge_threshold, self.neck_weight, self.max_depth, self.alpha],
            *[self.least_size, self.discard_haze],
        ]

    def visible_settings(self) -> list[Setting]:
        by_distance = self.relief.value == Relief.WEIGHTED_DISTANCE
        shown = [self.relief]
        if self.relief.value != Relief.NONE:
            shown += (
                [self.gradient_radius] + [self.gradient_weight] * by_distance + [self.smoothing, self.merging]
            )
            if self.merging.value == Merging.MODEL:
                shown += [self.features, self.by_equation_8] + [self.selectivity] * self.by_equation_8.value
                shown += [self.lenient, self.merge_threshold] + [self.neck_weight] * (
                    self.relief.value != Relief.GRADIENT
                )
            elif self.merging.value == Merging.DEPTH_AND_AREA:
                shown += [self.max_depth, self.alpha]
        return [*shown, self.least_size, self.discard_haze]

    def options(self) -> SplitOptions:
        return SplitOptions(
            relief=self.relief.value,
            merging=Merging.MODEL if self.relief.value == Relief.NONE else self.merging.value,
            smoothing=self.smoothing.value,
            gradient_radius=self.gradient_radius.value,
            gradient_weight=self.gradient_weight.value,
            merge_threshold=self.merge_threshold.value,
            neck_weight=self.neck_weight.value,
            features=self.features.selections,
            selectivity=self.selectivity.value if self.by_equation_8.value else None,
            lenient=self.lenient.value,
            max_depth=self.max_depth.value,
            alpha=self.alpha.value,
            least_size=self.least_size.value or None,
            discard_haze=self.discard_haze.value,
        )

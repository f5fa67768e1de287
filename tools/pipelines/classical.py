"""The pipelines of the two papers' methods."""

from __future__ import annotations

from typing import Any

from .parts import diameter_from, input_modules, noted, output_modules


def classified_outputs() -> list[Any]:
    colours = {"SingleNuclei": "#1AFF4D", "Clusters": "#FF33FF"}
    return output_modules(colours, "green for single nuclei, magenta for likely clusters")


def multiscale_2d() -> list[Any]:
    diameter = diameter_from("Enhance_Diameter_Enhanced")
    return [
        *input_modules("Finds nuclei in 2D images by the method of Gudla 2008, with no trained weights."),
        noted(
            "EnhanceEdgesMultiscale",
            "Deepens the seams between touching nuclei, and estimates the nucleus diameter for the whole "
            "pipeline. If results are poor, check that diameter first, and enter it here if it is far off.",
            x_name="DNA",
        ),
        noted(
            "ThresholdMultiscaleEntropy",
            "Separates nuclei from the background. If outlines are too tight or too wide, change the "
            "outline level under the advanced settings.",
            x_name="Enhanced",
            **diameter,
        ),
        noted(
            "WatershedMergeByModel",
            "Separates touching nuclei. If nuclei are cut in pieces, lower the merging threshold under the "
            "advanced settings; if they stay joined, raise it.",
            x_name="Enhanced",
            binary_name="Foreground",
            **diameter,
        ),
        noted(
            "ClassifyNucleiSingleCluster",
            "Marks objects that are probably still several nuclei: Classify_IsSingle is 0 for those. To be "
            "stricter, raise the least probability under the advanced settings.",
            show=True,
            x_name="Nuclei",
            image_name="DNA",
        ),
        *classified_outputs(),
    ]


def gudla2008() -> list[Any]:
    published: dict[str, Any] = {"advanced": True, "diameter__source": "Enter it", "diameter__pixels": 55.0}
    return [
        *input_modules(
            "The steps of Gudla 2008 with the published parameters. They suit only images like the paper's: "
            "evenly sized nuclei about 55 pixels wide. For your own images, use multiscale_2d.cppipe."
        ),
        noted(
            "EnhanceEdgesMultiscale",
            "Stretches all edges 4 times at 6 scales, and rebuilds the image in 15 iterations. The paper's "
            "Table 5 varies the factor and the scales.",
            x_name="DNA",
            seam_stretch=1.0,
            stretch="4",
            scales=6,
            iterations=15,
            free_coarse_band=True,
            clip=False,
            **published,
        ),
        noted(
            "ThresholdMultiscaleEntropy",
            "Thresholds in growing tiles of 16 pixels. Of our repairs, only the guard against empty fields "
            "is on. If nuclei come out shredded, enlarge the tiles first.",
            x_name="Enhanced",
            tile_size=16,
            follow_brightness=False,
            subtract_background=False,
            square_root=False,
            blend_tiles=False,
            clean_up=False,
            **published,
        ),
        noted(
            "WatershedMergeByModel",
            "Divides the gradient, and merges by depth and area. Objects under 550 pixels are always "
            "discarded: change that first for smaller nuclei.",
            x_name="Enhanced",
            binary_name="Foreground",
            split__relief="Gradient",
            split__merging="Depth and area (Gudla)",
            split__smoothing=0.0,
            split__least_size=550,
            split__discard_haze=False,
            **published,
        ),
        noted(
            "ClassifyNucleiSingleCluster",
            "Always divides the objects into single nuclei and clusters, as the paper does. If it rejects "
            "good nuclei, stop it from always finding a cluster class.",
            show=True,
            x_name="Nuclei",
            image_name="DNA",
            advanced=True,
            assume_clusters=True,
        ),
        *classified_outputs(),
    ]


def gradient_distance_3d() -> list[Any]:
    return [
        *input_modules(
            "Finds nuclei in 3D stacks by the method of Lin 2003, with no trained weights.", stacks=True
        ),
        noted(
            "Segment3DGradientDistance",
            "Finds the nuclei and separates those that touch. If results are poor, check the spacing in "
            "NamesAndTypes first, then the diameter that this module shows; enter it if it is far off.",
            show=True,
            x_name="DNA",
        ),
        *output_modules({"Nuclei": "#1AFF4D"}, "green", "tiff"),
    ]


def lin2003() -> list[Any]:
    return [
        *input_modules(
            "The steps of Lin 2003 with the published parameters. They suit only stacks like the paper's: "
            "clean, with nuclei about 24 pixels wide. For your own stacks, use gradient_distance_3d.cppipe.",
            stacks=True,
        ),
        noted(
            "Segment3DGradientDistance",
            "Corrects each slice, applies one Otsu threshold, opens by 3 pixels, and merges by all eight "
            "features at a threshold of 1.2. For other nuclei, change the diameter first.",
            show=True,
            x_name="DNA",
            diameter__source="Enter it",
            diameter__pixels=24.0,
            advanced=True,
            attenuation="Each slice alone (Lin)",
            threshold="Global Otsu (Lin)",
            opening=0.125,
            fit_height=False,
            split__gradient_radius=0.125,
            split__gradient_weight=1.0,
            split__by_equation_8=True,
            split__lenient=False,
            split__merge_threshold=1.2,
            split__neck_weight=0.0,
            split__discard_haze=False,
        ),
        *output_modules({"Nuclei": "#1AFF4D"}, "green", "tiff"),
    ]

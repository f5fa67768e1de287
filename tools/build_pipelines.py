"""Write the files in pipelines/ with CellProfiler's own serialiser: `make pipelines`."""

from __future__ import annotations

from typing import Any

from nucseg import PIPELINES
from nucseg.workbench import Pipeline, make_module

# CellProfiler's own rule, less hidden files and the outputs of an earlier run.
IMAGE_FILTER = (
    r'and (extension does isimage) (directory doesnot containregexp "[\\\\/]\\.") '
    '(file doesnot startwith ".") (file doesnot endwith "_labels.tiff") (file doesnot contain "_outlines.")'
)


def noted(name: str, note: str, *, show: bool = False, **values: Any) -> Any:
    module = make_module(name, **values)
    module.notes, module.show_window = [note], show
    return module


def diameter_from(measurement: str) -> dict[str, Any]:
    return {"diameter__source": "Use a measurement", "diameter__measurement": measurement}


def input_modules(purpose: str, *, stacks: bool = False) -> list[Any]:
    naming = "Calls every image DNA. To measure other channels too, name them here."
    if stacks:
        naming = (
            f"Enter your stacks' spacing here first: pixel width in X and Y, slice distance in Z. {naming}"
        )
    return [
        noted(
            "Images",
            f"{purpose} Drop your nuclear-stain images or their folder below. If it holds other "
            "channels too, add a rule that picks the nuclear one.",
            filter_choice="Custom",
            filter=IMAGE_FILTER,
        ),
        noted("Metadata", "Not needed. Switch it on to put plate and well names in the tables."),
        noted("NamesAndTypes", naming, process_as_3d=stacks),
        noted("Groups", "Not needed: each image is analyzed alone. Group only for movies."),
    ]


def save(image: str, suffix: str, note: str, **values: Any) -> Any:
    names: dict[str, Any] = {
        "file_image_name": "DNA",
        "wants_file_name_suffix": True,
        "file_name_suffix": suffix,
    }
    return noted("SaveImages", note, image_name=image, root_dir="Default Input Folder|", **names, **values)


def output_modules(outlines: dict[str, str], legend: str, picture_format: str = "png") -> list[Any]:
    overlay = noted(
        "OverlayOutlines",
        f"Draws the outlines: {legend}. Change the colors here.",
        image_name="Stretched",
        output_image_name="Outlines",
    )
    for _ in list(outlines)[1:]:
        overlay.add_outline()
    for group, (objects, colour) in zip(overlay.outlines, outlines.items()):
        group.objects_name.value, group.color.value = objects, colour
    export = noted(
        "ExportToSpreadsheet",
        "Writes Image.csv, one row an image, and Nuclei.csv, one row an object. Add Measure modules "
        "above this one for more columns. Earlier results are not overwritten without asking.",
        wants_prefix=False,
        wants_everything=False,
    )
    export.add_object_group()
    export.object_groups[0].name.value, export.object_groups[1].name.value = "Image", "Nuclei"
    return [
        noted(
            "ConvertObjectsToImage",
            "Makes an image in which each object's pixels hold its number. Nothing to change.",
            object_name="Nuclei",
            image_name="Labels",
            image_mode="uint16",
        ),
        save(
            "Labels",
            "_labels",
            "Saves <name>_labels.tiff. It looks black until you raise the contrast. If images in "
            "different folders share a name, choose to create subfolders, here and in the next SaveImages.",
            bit_depth="No conversion",
        ),
        noted(
            "RescaleIntensity",
            "Brightens the image for the outline picture only. Nothing to change.",
            x_name="DNA",
            y_name="Stretched",
        ),
        overlay,
        save(
            "Outlines",
            "_outlines",
            "Saves the outline picture. Look at a few before you trust the tables; untick this module "
            "to save time and space.",
            file_format=picture_format,
        ),
        export,
    ]


def classified_outputs() -> list[Any]:
    colours = {"SingleNuclei": "#1AFF4D", "Clusters": "#FF33FF"}
    return output_modules(colours, "green for single nuclei, magenta for likely clusters")


def trusted_nuclei(note: str) -> Any:
    trusted = noted(
        "FilterObjects",
        note,
        x_name="Nuclei",
        y_name="TrustedNuclei",
    )
    rule = trusted.measurements[0]
    rule.measurement.value, rule.min_limit.value, rule.wants_maximum.value = "Identify_IsSingle", 1.0, False
    return trusted


def identify(stacks: bool) -> Any:
    first = "the spacing in NamesAndTypes, then " * stacks
    return noted(
        "IdentifyNuclei",
        "Finds the nuclei, and gives each a quality from 0 to 1. There is nothing to tune. If results "
        f"are poor, check {first}the diameter that it shows, and enter it under the advanced settings.",
        show=True,
        x_name="DNA",
    )


def nuclei(stacks: bool) -> list[Any]:
    kind, colours = "3D stacks" if stacks else "2D images", {"Nuclei": "#FF33FF", "TrustedNuclei": "#1AFF4D"}
    purpose = f"Finds nuclei in {kind} with a small neural network: the recommended start."
    legend = "green for trusted nuclei, magenta for doubtful ones"
    return [
        *input_modules(purpose, stacks=stacks),
        identify(stacks),
        trusted_nuclei(
            "Picks out the trusted nuclei, for the outline picture. To measure only those, give "
            "TrustedNuclei to your Measure modules."
        ),
        *output_modules(colours, legend, "tiff" if stacks else "png"),
    ]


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


def main() -> None:
    pipelines = {
        build.__name__: build() for build in (multiscale_2d, gudla2008, gradient_distance_3d, lin2003)
    }
    for ndim in (2, 3):
        pipelines[f"nuclei_{ndim}d"] = nuclei(stacks=ndim == 3)
    for name, modules in pipelines.items():
        pipeline = Pipeline()
        for number, module in enumerate(modules, 1):
            module.set_module_num(number)
            pipeline.add_module(module)
        with (PIPELINES / f"{name}.cppipe").open("w") as file:
            pipeline.dump(file, save_image_plane_details=False)


if __name__ == "__main__":
    main()

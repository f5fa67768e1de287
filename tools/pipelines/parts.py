"""The input and output modules that the pipelines share."""

from __future__ import annotations

from typing import Any

from nucseg.embedded import make_module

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


def paired_inputs(purpose: str, stacks: bool, other: str, kind: str, folder: str | None = None) -> list[Any]:
    """Each image, as DNA, with the file of its name that ends in `other`, or lies in `folder`."""
    (images, metadata, names, groups), suffix = input_modules(purpose, stacks=stacks), other.lower()
    rule, elsewhere = rf'or (file does containregexp "(?i)_{suffix}\\.[^.]*$")', ""
    if folder:
        rule += rf' (directory does containregexp "[\\\\/]{folder}$")'
        elsewhere = f', or x.tif in a folder named "{folder}"'
    images.notes = [
        f"{purpose} Drop the images below. The {other} file of x.tif is x_{suffix}.tif{elsewhere}; their "
        "file types may differ. A file with no partner is skipped."
    ]
    metadata.wants_metadata.value = True
    metadata.extraction_methods[0].file_regexp.value = rf"(?i)^(?P<Name>.*?)(_{suffix})?\.[^.]*$"
    metadata.add_extraction_method()
    by_folder = metadata.extraction_methods[1]
    by_folder.source.value = "Folder name"
    by_folder.folder_regexp.value = (
        r"^(?P<Folder>.*?)([\\/](images|labels))?$" if folder else "(?P<Folder>.*)"
    )
    metadata.notes = [
        f"Takes each file's name, less _{suffix}, and its folder, to pair the files by. Change it for other "
        "names."
    ]
    names.assignment_method.value, names.matching_choice.value = "Images matching rules", "Metadata"
    names.add_assignment()
    nuclear, second = names.assignments
    nuclear.rule_filter.value = rule.replace("or ", "and ", 1).replace(" does ", " doesnot ")
    second.rule_filter.value, second.load_as_choice.value = rule, kind
    second.image_name.value = second.object_name.value = other
    names.join.build([{"DNA": tag, other: tag} for tag in ("Folder", "Name")])
    spacing = "Enter your stacks' spacing here first. " * stacks
    names.notes = [f"{spacing}Pairs DNA with {other}. Click Update to see that every pair was found."]
    return [images, metadata, names, groups]


def export(note: str, *tables: str) -> Any:
    module = noted(
        "ExportToSpreadsheet",
        f"{note} Earlier results are not overwritten without asking.",
        wants_prefix=False,
        wants_everything=False,
    )
    for _ in tables[1:]:
        module.add_object_group()
    for group, table in zip(module.object_groups, tables):
        group.name.value = table
    return module


def save(image: str, suffix: str, note: str, **values: Any) -> Any:
    names: dict[str, Any] = {
        "file_image_name": "DNA",
        "wants_file_name_suffix": True,
        "file_name_suffix": suffix,
    }
    return noted("SaveImages", note, image_name=image, root_dir="Default Input Folder|", **names, **values)


def outline_picture(image: str, outlines: dict[str, str], legend: str, picture_format: str) -> list[Any]:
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
    return [
        noted(
            "RescaleIntensity",
            "Brightens the image for the outline picture only. Nothing to change.",
            x_name=image,
            y_name="Stretched",
            # The default method gives the same picture, but finds the range pixel by pixel in Python.
            rescale_method="Choose specific values to be reset to the full intensity range",
            wants_automatic_low="Minimum for each image",
            wants_automatic_high="Maximum for each image",
        ),
        overlay,
        save(
            "Outlines",
            "_outlines",
            "Saves the outline picture. Look at a few before you trust the tables; untick this module "
            "to save time and space.",
            file_format=picture_format,
        ),
    ]


def output_modules(outlines: dict[str, str], legend: str, picture_format: str = "png") -> list[Any]:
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
        *outline_picture("DNA", outlines, legend, picture_format),
        export(
            "Writes Image.csv, one row an image, and Nuclei.csv, one row an object. Add Measure modules "
            "above this one for more columns.",
            "Image",
            "Nuclei",
        ),
    ]

"""The pipelines that start with IdentifyNuclei."""

from __future__ import annotations

from typing import Any

from .parts import export, input_modules, noted, output_modules, paired_inputs


def identify(stacks: bool) -> Any:
    first = "the spacing in NamesAndTypes, then " * stacks
    return noted(
        "IdentifyNuclei",
        "Finds the nuclei, and gives each a quality from 0 to 1. There is nothing to tune. If results "
        f"are poor, check {first}the diameter that it shows, and enter it under the advanced settings. "
        "To measure only nuclei with a trusted outline, give TrustedNuclei to your Measure modules.",
        show=True,
        x_name="DNA",
        wants_trusted=True,
    )


def nuclei(stacks: bool) -> list[Any]:
    kind, colours = "3D stacks" if stacks else "2D images", {"Nuclei": "#FF33FF", "TrustedNuclei": "#1AFF4D"}
    purpose = f"Finds nuclei in {kind} with a small neural network: the recommended start."
    legend = "green for trusted nuclei, magenta for doubtful ones"
    return [
        *input_modules(purpose, stacks=stacks),
        identify(stacks),
        *output_modules(colours, legend, "tiff" if stacks else "png"),
    ]


def accuracy(stacks: bool) -> list[Any]:
    purpose = "Scores a segmentation against label images, in which each nucleus has its own number."
    return [
        *paired_inputs(purpose, stacks, "Truth", "Objects", "labels"),
        noted(
            "IdentifyNuclei",
            "The segmentation to score. Replace it with any modules that make objects named Nuclei.",
            x_name="DNA",
        ),
        noted(
            "MeasureSegmentationAccuracy",
            "Compares Nuclei with Truth. If your labels leave out nuclei on the border, ignore those here. "
            "If you replace IdentifyNuclei, select another mark of single nuclei, or none.",
            show=True,
            x_name="Nuclei",
            true_name="Truth",
            single__wanted=True,
            single__choice="Identify_IsSingle",
            image__wanted=True,
            image__choice="DNA",
        ),
        export(
            "Writes the scores of the whole run to Experiment.csv, of each image to Image.csv, and of each "
            "object to Nuclei.csv and Truth.csv.",
            *["Experiment", "Image", "Nuclei", "Truth"],
        ),
    ]

"""The pipelines that go from nuclei to the positions of spots in them."""

from __future__ import annotations

from typing import Any

from .learned import identify
from .parts import export, noted, outline_picture, paired_inputs

_SIGMAS = (1, 3)  # pixels
_DEVIATIONS = 13.0  # of an image whose negative half is cut off; about 6 of the noise


def _threshold(prefix: str = "") -> dict[str, Any]:
    values = {
        "global_operation": "Robust Background",
        "number_of_deviations": _DEVIATIONS,
        "upper_outlier_fraction": 0.1,
    }
    return {prefix + key: value for key, value in {**values, "threshold_smoothing_scale": 0.0}.items()}


def _find_spots(stacks: bool) -> list[Any]:
    notes = (
        "Smooths the noise. Raise the sigma if your spots are wider than about 6 pixels.",
        "Estimates the background under the spots. Keep its sigma two or three times the last one.",
    )
    filters = [
        noted("GaussianFilter", note, x_name="FISH", y_name=name, sigma=sigma)
        for note, name, sigma in zip(notes, ("Smoothed", "Background"), _SIGMAS)
    ]
    subtract = noted(
        "ImageMath",
        "Subtracts the background. Nothing to change.",
        operation="Subtract",
        output_image_name="Peaks",
    )
    subtract.images[0].image_name.value, subtract.images[1].image_name.value = "Smoothed", "Background"
    advice = (
        "Lower the number of deviations if spots are missed; raise it if noise is found. Change this first."
    )
    mask = noted(
        "MaskImage",
        "Looks for spots in the trusted nuclei and their rims only. Nothing to change.",
        image_name="Peaks",
        masked_image_name="NuclearPeaks",
        object_name="Rims",
    )
    rims = noted(
        "DilateObjects",
        "Widens the nuclei, so that spots on their edge are found whole. Nothing to change.",
        x_name="TrustedNuclei",
        y_name="Rims",
        structuring_element="ball,2" if stacks else "disk,3",
    )
    if stacks:
        finders = [
            noted(
                "Threshold",
                f"Marks the spots. {advice}",
                x_name="NuclearPeaks",
                y_name="Marked",
                **_threshold(),
            ),
            noted(
                "ConvertImageToObjects",
                "Numbers the spots. Nothing to change.",
                x_name="Marked",
                y_name="Spots",
            ),
        ]
    else:
        finders = [
            noted(
                "IdentifyPrimaryObjects",
                f"Finds the spots. {advice}",
                x_name="NuclearPeaks",
                y_name="Spots",
                size_range=(2, 20),
                exclude_border_objects=False,
                use_advanced=True,
                automatic_smoothing=False,
                smoothing_filter_size=0,
                automatic_suppression=False,
                maxima_suppression_size=3,
                low_res_maxima=False,
                **_threshold("threshold__"),
            )
        ]
    return [*filters, subtract, rims, mask, *finders]


def fish_positions(stacks: bool) -> list[Any]:
    purpose = "Measures where FISH spots or foci lie in their nuclei."
    inputs = paired_inputs(purpose, stacks, "FISH", "Grayscale image")
    pattern = inputs[1].extraction_methods[0].file_regexp
    pattern.value = pattern.value.replace("(?P<Name>.*?)", "(?P<Name>(?P<Condition>[^_]*?)(_.*?)??)")
    inputs[1].notes = [
        f"{inputs[1].notes[0]} The name up to its first underscore is the Condition to compare."
    ]
    measure = noted(
        "MeasureSpotPositions",
        "Measures the positions, from 0 at the periphery to 1 at the center, and compares the conditions in "
        "SpotPositions.png and SpotPositions_Tests.csv. Enter the micrometers per pixel for true lengths.",
        show=True,
        x_name="TrustedNuclei",
        sets__0__name="Spots",
        sets__0__image__wanted=True,
        sets__0__image__choice="FISH",
        group__wanted=True,
        group__choice="Metadata_Condition",
    )
    colours = {"TrustedNuclei": "#1AFF4D", "Spots": "#FF33FF"}
    return [
        *inputs,
        identify(stacks),
        *_find_spots(stacks),
        measure,
        *outline_picture("FISH", colours, "green for nuclei, magenta for spots", "tiff" if stacks else "png"),
        export(
            "Writes Spots.csv, one row a spot, TrustedNuclei.csv, one row a nucleus, and Image.csv.",
            *["Image", "TrustedNuclei", "Spots"],
        ),
    ]

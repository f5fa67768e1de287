"""Settings that several nucseg modules share."""

from __future__ import annotations

from typing import Any

from cellprofiler_core.constants.measurement import IMAGE
from cellprofiler_core.setting import Binary, Measurement, Setting
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.text import Float, ImageName

from nucseg_algos.core.checks import MAX_DIAMETER, MIN_DIAMETER

ESTIMATE = "Estimate from each image"
ENTER = "Enter it"
MEASURED = "Use a measurement"


def advanced_switch() -> Binary:
    return Binary(
        "Use advanced settings?",
        False,
        doc="""\
Select *Yes* to see and change the method's parameters. With *No*, the defaults apply, whatever
was entered before. They were chosen to suit many kinds of image.""",
    )


class DiameterSettings:
    """The nucleus diameter: estimated, entered, or taken from an earlier module."""

    def __init__(self) -> None:
        self.source = Choice(
            "Select how to find the nucleus diameter",
            [ESTIMATE, ENTER, MEASURED],
            doc=f"""\
Every size in this module follows from the diameter of a typical nucleus.

-  *{ESTIMATE}:* Right for most images. The estimate is shown and recorded.
-  *{ENTER}:* Use this if the estimate is far off, as it can be when no nucleus lies alone, or
   when debris outnumbers the nuclei.
-  *{MEASURED}:* Take the diameter that an earlier module recorded, so that the pipeline has
   one place to set it.""",
        )
        self.pixels = Float(
            "Typical nucleus diameter, in pixels",
            30.0,
            minval=MIN_DIAMETER,
            maxval=MAX_DIAMETER,
            doc="""\
The width of a typical nucleus; for oval ones, midway between length and breadth. Measure a few
with the ruler tool of any image window. A fifth too much or too little does no harm.""",
        )
        self.measurement = Measurement(
            "Select the diameter measurement",
            lambda: IMAGE,
            doc="An image measurement in pixels, such as the *Diameter* of an earlier nucseg module.",
        )

    def settings(self) -> list[Setting]:
        return [self.source, self.pixels, self.measurement]

    def visible_settings(self) -> list[Setting]:
        return [self.source, *{ENTER: [self.pixels], MEASURED: [self.measurement]}.get(self.source.value, [])]

    def value(self, workspace: Any) -> float | None:
        if self.source.value == MEASURED:
            name = self.measurement.value
            if not workspace.measurements.has_current_measurements(IMAGE, name):
                raise ValueError(
                    f'No earlier module records the diameter measurement "{name}". '
                    f'Select another, or choose "{ESTIMATE}".'
                )
            return workspace.measurements.get_current_image_measurement(name)
        return self.pixels.value if self.source.value == ENTER else None


class SpacingSettings:
    """The voxel spacing of stacks: the pipeline's, or one entered here."""

    def __init__(self) -> None:
        self.override = Binary(
            "Override the voxel spacing of stacks?",
            False,
            doc="""\
The spacing normally comes from **NamesAndTypes**. Select *Yes* if the stacks come from
**LoadData**, which cannot set it, or if you have resized them. 2D images ignore this.""",
        )
        self.z = Float("Distance between slices", 1.0, minval=1e-9, doc="In micrometers, or any other unit.")
        self.xy = Float(
            "Pixel width", 1.0, minval=1e-9, doc="In the same unit as the distance between slices."
        )

    def settings(self) -> list[Setting]:
        return [self.override, self.z, self.xy]

    def visible_settings(self) -> list[Setting]:
        return self.settings() if self.override.value else [self.override]

    def value(self, image: Any, overridable: bool = True) -> tuple[float, ...] | None:
        if not image.volumetric:
            return None
        return self._entered() if overridable and self.override.value else image.spacing

    def for_objects(self, image: Any, ndim: int) -> tuple[float, ...] | None:
        """Objects that were loaded from a file have no image to give their spacing."""
        if ndim == 2 or image is not None:
            return None if ndim == 2 else self.value(image)
        if not self.override.value:
            raise ValueError(
                f'The objects do not know their voxel spacing. Set "{self.override.text}" to Yes.'
            )
        return self._entered()

    def _entered(self) -> tuple[float, ...]:
        return self.z.value, self.xy.value, self.xy.value


class OptionalImage:
    """An output image that is made only on request."""

    def __init__(self, what: str, name: str, meaning: str) -> None:
        self.wanted = Binary(f"Retain the {what}?", False, doc=f"Select *Yes* to keep {meaning} as an image.")
        self.name = ImageName(f"Name the {what}", name, doc="A name for that image.")

    def settings(self) -> list[Setting]:
        return [self.wanted, self.name]

    def visible_settings(self) -> list[Setting]:
        return self.settings() if self.wanted.value else [self.wanted]


class OptionalInput:
    """An image or a measurement that is read only on request."""

    def __init__(self, question: str, doc: str, choice: Setting) -> None:
        self.wanted, self.choice = Binary(question, False, doc=doc), choice

    def settings(self) -> list[Setting]:
        return [self.wanted, self.choice]

    def visible_settings(self) -> list[Setting]:
        return self.settings() if self.wanted.value else [self.wanted]

    @property
    def name(self) -> str | None:
        return self.choice.value if self.wanted.value else None

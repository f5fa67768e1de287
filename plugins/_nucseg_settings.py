"""Settings that several nucseg modules share."""

from __future__ import annotations

from typing import Any

from cellprofiler_core.constants.measurement import IMAGE
from cellprofiler_core.setting import Binary, Measurement, Setting
from cellprofiler_core.setting.choice import Choice
from cellprofiler_core.setting.text import Float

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

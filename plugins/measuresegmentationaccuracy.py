"""
MeasureSegmentationAccuracy
===========================

**MeasureSegmentationAccuracy** scores objects from any module against true ones that you have
labeled, and shows which kind of error each is.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **MeasureObjectOverlap**, which scores pixels where this module scores objects.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

The objects to score, and the true objects of the same field. Load a label image, in which each
nucleus has its own number, as *Objects* in **NamesAndTypes**; accuracy_2d.cppipe shows how. Pixels
outside the mask of the objects' image are left out of both.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

Measurements. The display colors the found and the true objects by their outcome.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

All are in the category *Accuracy*. Two objects match if their intersection over union (IoU) exceeds
the threshold. A percentage of nothing, or one that lacks its optional input, is NaN.

**Image measurements:**

-  *TrueCount, FoundCount, Matches.*
-  *Precision, Recall, F1:* From 0 to 1. A field that is rightly empty scores 1.
-  *Fmean:* The mean of F1 over the thresholds 0.50, 0.55 ... 0.90. It rewards exact outlines.
-  *Splits, Merges:* The number of nuclei in several pieces, and of objects that hold several nuclei.
-  *PercentMissed:* Nuclei of which objects cover no more than half. *PercentMissedByThreshold* are
   those that the binary image lacked too, and *PercentMissedByMerging* the rest.
-  *PercentClusteredBefore, PercentClusteredAfter:* Nuclei that touch another, and that share an
   object. *PercentDeclustered* is the fall from one to the other.
-  *PercentSinglePPV, PercentClusterPPV:* Of the objects called single, those that are right; of the
   others, those that are not. *Yield* is the right singles over the true nuclei.
-  *MeanRMSD:* How far the outlines of matched objects lie from the true ones, in xy pixels.
-  *EdgeContrast:* The mean contrast between a true nucleus and its edge with a neighbor.

**Object measurements**, for the found and for the true objects:

-  *Outcome:* 1 right (IoU over 0.5), 2 merged, 3 split, 4 misshapen, 5 false or missed; 0 ignored.
-  *IoU:* With the best partner.
-  *RMSD:* The deviation of the outline; NaN unless the IoU is over 0.5.

**Experiment measurements:** *Precision, Recall, F1* and *Fmean* of all objects of the run together.

References
^^^^^^^^^^

-  Gudla PR et al. (2008) "A high-throughput system for segmenting nuclei using multiscale
   techniques." *Cytometry A* 73, 451. Its Eq. 13 to 17 define the last five lines of measurements.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from _nucseg_display import backdrop, keep_for_display, show
from _nucseg_module import GUDLA_2008, Column, NucsegModule, read_grey, read_labels
from _nucseg_settings import OptionalInput, SpacingSettings
from cellprofiler_core.constants.measurement import COLTYPE_FLOAT, COLTYPE_INTEGER, EXPERIMENT, IMAGE
from cellprofiler_core.setting import Binary, Measurement, Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber, LabelSubscriber
from cellprofiler_core.setting.text import Float

from nucseg_algos import Outcome, compare_segmentations
from nucseg_algos.core.checks import require_instances, require_shape
from nucseg_algos.core.labels import keep_objects
from nucseg_algos.core.pictures import GREEN, MAGENTA, YELLOW, contrast, outlined

COUNTS = {"TrueCount": "true_count", "FoundCount": "found_count", "Splits": "splits", "Merges": "merges"}
RATIOS = {
    "Fmean": "fmean",
    "PercentMissed": "missed",
    "PercentMissedByThreshold": "missed_by_threshold",
    "PercentMissedByMerging": "missed_by_merging",
    "PercentClusteredBefore": "clustered_before",
    "PercentClusteredAfter": "clustered_after",
    "PercentDeclustered": "declustering",
    "PercentSinglePPV": "single_ppv",
    "PercentClusterPPV": "cluster_ppv",
    "Yield": "yield_ratio",
    "MeanRMSD": "mean_rmsd",
    "EdgeContrast": "mean_edge_contrast",
}
BY_THRESHOLD = ["Precision", "Recall", "F1"]
COLOURS = {
    Outcome.RIGHT: ("Green: right", GREEN),
    Outcome.MERGED: ("Magenta: merged", MAGENTA),
    Outcome.SPLIT: ("Yellow: split", YELLOW),
    Outcome.MISSHAPEN: ("Blue: misshapen", (0.2, 0.7, 1.0)),
    Outcome.UNMATCHED: ("Red: false or missed", (1.0, 0.15, 0.1)),
    Outcome.IGNORED: ("Gray: ignored", (0.6, 0.6, 0.6)),
}


class MeasureSegmentationAccuracy(NucsegModule):
    module_name = "MeasureSegmentationAccuracy"
    category = "Measurement"
    variable_revision_number = 1
    doi = GUDLA_2008

    def create_settings(self) -> None:
        self.x_name = LabelSubscriber("Select the objects to score", doc="The objects that a module found.")
        self.true_name = LabelSubscriber("Select the true objects", doc="Your labels of the same field.")
        self.threshold = Float(
            "IoU threshold",
            0.5,
            minval=0.5,
            maxval=1.0,
            doc="For *Matches*, *Precision*, *Recall* and *F1*. At 0.5 a match is the same nucleus; at 0.9 "
            "it also has nearly the same outline.",
        )
        self.ignore_border = Binary(
            "Ignore objects touching the border?",
            False,
            doc="Select *Yes* to leave out the nuclei that the side of the image cuts, and their objects. Do "
            "so if either your labels or the objects lack them.",
        )
        self.single = OptionalInput(
            "Score the calls of single nuclei?",
            "Select *Yes* for the PPV and the yield.",
            Measurement(
                "Select the measurement that marks single nuclei",
                lambda: self.x_name.value,
                doc="1 for a single nucleus and 0 for others, such as *IsSingle* of **IdentifyNuclei**.",
            ),
        )
        self.foreground = OptionalInput(
            "Find the cause of missed nuclei?",
            "Select *Yes* to tell nuclei that the threshold missed from those that were lost later.",
            ImageSubscriber(
                "Select the binary image", doc="The foreground that was divided into the objects."
            ),
        )
        self.image = OptionalInput(
            "Measure the edge contrast?",
            "Select *Yes* to measure how well touching nuclei stand apart in an image.",
            ImageSubscriber("Select the image", doc="The nuclear stain, plain or enhanced."),
        )
        self.spacing = SpacingSettings()

    def settings(self) -> list[Setting]:
        return self._basic() + [setting for group in self._groups() for setting in group.settings()]

    def visible_settings(self) -> list[Setting]:
        return self._basic() + [setting for group in self._groups() for setting in group.visible_settings()]

    def _basic(self) -> list[Setting]:
        return [self.x_name, self.true_name, self.threshold, self.ignore_border]

    def _groups(self) -> list[Any]:
        return [self.single, self.foreground, self.image, self.spacing]

    def options(self) -> None:
        if self.x_name.value == self.true_name.value:
            raise ValueError("Select two different sets of objects: those to score, and the true ones.")

    def _column(self, owner: str, feature: str, kind: str = COLTYPE_FLOAT) -> Column:
        return Column(owner, "Accuracy", f"{feature}_{self.x_name.value}_{self.true_name.value}", kind=kind)

    def columns(self) -> list[Column]:
        columns = [self._column(IMAGE, feature, COLTYPE_INTEGER) for feature in [*COUNTS, "Matches"]]
        columns += [self._column(IMAGE, feature) for feature in [*BY_THRESHOLD, *RATIOS]]
        for owner, other in (
            (self.x_name.value, self.true_name.value),
            (self.true_name.value, self.x_name.value),
        ):
            columns.append(Column(owner, "Accuracy", f"Outcome_{other}", kind=COLTYPE_INTEGER))
            columns += [Column(owner, "Accuracy", f"{feature}_{other}") for feature in ("IoU", "RMSD")]
        return columns + [self._column(EXPERIMENT, feature) for feature in [*BY_THRESHOLD, "Fmean"]]

    def run(self, workspace: Any) -> None:
        ours, true = (read_labels(workspace, name.value) for name in (self.x_name, self.true_name))
        require_shape(ours.labels, true.labels.shape, f'objects "{self.x_name.value}"', "true objects")
        require_instances(true.labels, f'true objects "{self.true_name.value}"')
        found, truth = (
            each.labels if ours.mask is None else each.labels * ours.mask for each in (ours, true)
        )
        single = self.single.name and workspace.measurements.get_current_measurement(
            self.x_name.value, self.single.name
        )
        foreground, image = (
            each.name and read_grey(workspace, each.name).pixels for each in self._groups()[1:3]
        )
        scores = compare_segmentations(
            truth,
            found,
            spacing=self.spacing.for_objects(ours.image, found.ndim),
            single=single,
            foreground=foreground,
            image=image,
            ignore_border=self.ignore_border.value,
        )
        iou = self.threshold.value
        values = [*(getattr(scores, name) for name in COUNTS.values()), scores.matches(iou)]
        values += [scores.precision(iou), scores.recall(iou), scores.f1(iou)]
        values += [getattr(scores, name) * (100 if "Percent" in key else 1) for key, name in RATIOS.items()]
        outcomes = []
        for objects, count in ((scores.found, ours.labels.max()), (scores.true, true.labels.max())):
            spread = np.zeros((3, count)) + np.array([[Outcome.IGNORED], [np.nan], [np.nan]])
            spread[:, objects.labels - 1] = objects.outcome, objects.iou, objects.rmsd
            values += list(spread)
            outcomes.append(spread[0])
        self.record(workspace, values)
        if self.show_window:
            keep_for_display(workspace, truth, pixels=backdrop(ours), found=found, truth=truth)
            workspace.display_data.outcomes = outcomes
            workspace.display_data.table = [
                ["", "Found", "True"],
                *(
                    [text, *(str((each == kind).sum()) for each in outcomes)]
                    for kind, (text, _) in COLOURS.items()
                    if kind in np.concatenate(outcomes)
                ),
                [f"F1 at {iou:g}, and Fmean", f"{scores.f1(iou):.3f}", f"{scores.fmean:.3f}"],
            ]

    def post_run(self, workspace: Any) -> None:
        """Pool the images' counts. Fmean pools as a mean weighted by the number of objects."""
        store = workspace.measurements
        names = [self._column(IMAGE, each).name for each in ("TrueCount", "FoundCount", "Matches", "Fmean")]
        if not store.has_feature(IMAGE, names[0]):
            return
        true, found, matches, fmean = np.nan_to_num(
            np.array([store.get_measurement(IMAGE, name, store.get_image_numbers()) for name in names], float)
        )
        parts = [matches, matches, 2 * matches, fmean * (true + found)]
        for column, part, total in zip(self.columns()[-4:], parts, [found, true, true + found, true + found]):
            column.record(workspace, part.sum() / total.sum() if total.any() else 1.0)

    def display(self, workspace: Any, figure: Any) -> None:
        data, pictures = workspace.display_data, []
        for name, labels, outcome in zip(
            (self.x_name, self.true_name), (data.found, data.truth), data.outcomes
        ):
            layers = [
                (keep_objects(labels, outcome == kind), colour) for kind, (_, colour) in COLOURS.items()
            ]
            pictures.append((name.value, outlined(contrast(data.pixels), *layers)))
        show(figure, pictures, data.table)

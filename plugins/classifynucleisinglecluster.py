"""
ClassifyNucleiSingleCluster
===========================

**ClassifyNucleiSingleCluster** sorts objects by their shape into single nuclei and clusters, so
that you can measure only those that are one nucleus.

It needs no training: it learns from the objects in each image. If none of them looks like a
cluster, all are single. It does not judge whether an object is a nucleus at all.

|

============ ============ ===============
Supports 2D? Supports 3D? Respects masks?
============ ============ ===============
YES          YES          YES
============ ============ ===============

See also
^^^^^^^^

See also **WatershedMergeByModel**, **IdentifyPrimaryObjects** and **FilterObjects**.

What do I need as input?
^^^^^^^^^^^^^^^^^^^^^^^^

Nuclei from any module, and the image in which they were found.

What do I get as output?
^^^^^^^^^^^^^^^^^^^^^^^^

Two sets of objects, the single nuclei and the clusters, shown in green and magenta. Objects cut
by the image border are sorted like the others; **FilterObjects** can remove them. An object that
lies wholly outside the image's mask is in neither set.

Measurements made by this module
^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^

**Measurements of the input objects** (category *Classify*):

-  *IsSingle:* 1 for a single nucleus, otherwise 0.
-  *SingleProbability:* From 0 to 1. It ranks objects; it is not a calibrated frequency. The two
   new sets of objects carry it too.

If you record the shape features:

-  *MinorAxis, MajorAxis:* The axes of inertia, as the lengths of the matching ellipse.
-  *MinFeret, MaxFeret, PerpendicularFeret:* The smallest width, the largest, and the width at
   right angles to the smallest.
-  *Compactness:* The squared perimeter over 4 pi times the area; 1 for a disc. In stacks, the
   cubed surface over 36 pi times the squared volume.
-  *Convexity:* The area over that of the convex hull.

The new objects have the usual *Count*, *Location*, *Number* and *Parent* measurements, and the
input objects a *Children* count for each set.

Technical notes
^^^^^^^^^^^^^^^

Objects that are clearly more concave and larger than the image's others start the cluster class.
K-means on the six features of the paper's Eq. 12 grows that class, and a quadratic Bayes
classifier trained on the result decides the borderline cases.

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
from _nucseg_module import (
    GUDLA_2008,
    Column,
    NucsegModule,
    add_subset,
    read_grey,
    read_labels,
    subset_columns,
)
from _nucseg_settings import SpacingSettings, advanced_switch
from cellprofiler_core.constants.measurement import COLTYPE_INTEGER
from cellprofiler_core.setting import Binary, Setting
from cellprofiler_core.setting.subscriber import ImageSubscriber, LabelSubscriber
from cellprofiler_core.setting.text import Float, LabelName

from nucseg_algos import ClassifyOptions, classify_nuclei
from nucseg_algos.core.checks import require_shape
from nucseg_algos.core.labels import keep_objects, relabel
from nucseg_algos.core.pictures import GREEN, MAGENTA, contrast, outlined

DEFAULTS = ClassifyOptions()
FEATURES = {
    "MinorAxis": "minor_axis",
    "MajorAxis": "major_axis",
    "MinFeret": "min_feret",
    "MaxFeret": "max_feret",
    "PerpendicularFeret": "perpendicular_feret",
    "Compactness": "compactness",
    "Convexity": "convexity",
}


class ClassifyNucleiSingleCluster(NucsegModule):
    module_name = "ClassifyNucleiSingleCluster"
    category = "Object Processing"
    variable_revision_number = 1
    doi = GUDLA_2008

    def create_settings(self) -> None:
        self.x_name = LabelSubscriber("Select the input objects", doc="The nuclei, from any module.")
        self.image_name = ImageSubscriber(
            "Select the input image",
            doc="The image of the nuclear stain. It supplies the mask, and the display's background.",
        )
        self.single_name = LabelName(
            "Name the single nuclei", "SingleNuclei", doc="A name for the objects that are one nucleus."
        )
        self.cluster_name = LabelName("Name the clusters", "Clusters", doc="A name for the other objects.")
        self.wants_features = Binary(
            "Record the shape features?",
            False,
            doc="Select *Yes* to add the axes, widths, compactness and convexity to the measurements.",
        )
        self.spacing = SpacingSettings()
        self.advanced = advanced_switch()
        self.min_probability = Float(
            "Least probability of a single nucleus",
            DEFAULTS.min_probability,
            doc="Raise it toward 1 to let fewer clusters through, at the cost of oddly shaped nuclei.",
        )
        self.assume_clusters = Binary(
            "Always find a cluster class?",
            DEFAULTS.assume_clusters,
            doc="""\
With *Yes*, as in the paper, K-means alone divides the objects in two. Where clusters are rare,
it then calls the larger single nuclei clusters.""",
        )

    def settings(self) -> list[Setting]:
        return [
            *self._basics(),
            *self.spacing.settings(),
            self.advanced,
            self.min_probability,
            self.assume_clusters,
        ]

    def visible_settings(self) -> list[Setting]:
        tuning = self.settings()[-2:] if self.advanced.value else []
        return [*self._basics(), *self.spacing.visible_settings(), self.advanced, *tuning]

    def _basics(self) -> list[Setting]:
        return [self.x_name, self.image_name, self.single_name, self.cluster_name, self.wants_features]

    def options(self) -> ClassifyOptions:
        if len({self.x_name.value, self.single_name.value, self.cluster_name.value}) < 3:
            raise ValueError(
                "The input objects, the single nuclei and the clusters need three different names."
            )
        if not self.advanced.value:
            return DEFAULTS
        return ClassifyOptions(self.min_probability.value, self.assume_clusters.value)

    def columns(self) -> list[Column]:
        columns = self._input_columns()
        for name in (self.single_name.value, self.cluster_name.value):
            columns += [
                Column(name, "Classify", "SingleProbability"),
                *subset_columns(self.x_name.value, name),
            ]
        return columns

    def _input_columns(self) -> list[Column]:
        objects = self.x_name.value
        features = ["SingleProbability", *(FEATURES if self.wants_features.value else [])]
        scores = [Column(objects, "Classify", feature) for feature in features]
        return [Column(objects, "Classify", "IsSingle", kind=COLTYPE_INTEGER), *scores]

    def run(self, workspace: Any) -> None:
        source = read_grey(workspace, self.image_name.value)
        objects = read_labels(workspace, self.x_name.value)
        labels = objects.labels
        require_shape(labels, source.pixels.shape, "objects")
        result = classify_nuclei(
            labels, spacing=self.spacing.value(source.image), mask=source.mask, options=self.options()
        )
        features = [getattr(result.features, name) for name in FEATURES.values()]
        self.record(
            workspace, [result.single, result.probability, *(features if self.wants_features.value else [])]
        )

        clustered = ~result.single & ~np.isnan(result.probability)
        for name, members in ((self.single_name.value, result.single), (self.cluster_name.value, clustered)):
            add_subset(workspace, self.x_name.value, objects, name, members)
            Column(name, "Classify", "SingleProbability").record(workspace, result.probability[members])
        if self.show_window:
            data = workspace.display_data
            keep_for_display(workspace, labels, pixels=source.pixels, labels=labels)
            data.single, data.clustered, data.probability = result.single, clustered, result.probability

    def display(self, workspace: Any, figure: Any) -> None:
        data, grey = workspace.display_data, contrast(workspace.display_data.pixels)
        single, clusters = (keep_objects(data.labels, each) for each in (data.single, data.clustered))
        percent = relabel(data.labels, np.nan_to_num(100 * data.probability))[..., None]
        shades = (percent * GREEN + (100 - percent) * MAGENTA) / 100 * (single + clusters > 0)[..., None]
        pictures = [
            (self.image_name.value, grey),
            ("Clusters in magenta", outlined(grey, (single, GREEN), (clusters, MAGENTA))),
            ("Probability (green is 1)", shades),
        ]
        table = [
            [self.single_name.value, str(data.single.sum())],
            [self.cluster_name.value, str(data.clustered.sum())],
        ]
        show(figure, pictures, table)

"""Sort objects into single nuclei and clusters (Gudla 2008): K-means, then quadratic Bayes."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Sequence

import numpy as np
from scipy.special import expit

from ..core import checks
from ..core.labels import by_label, keep_objects, object_sizes, touches_border
from ..core.stats import MAD_TO_SIGMA
from .shape_features import ShapeFeatures, shape_features

# Convexity and log size of single nuclei: assumed spreads, and how many deviations make a cluster.
_PRIOR_CONVEXITY = 1.0
_PRIOR_OBJECTS = 5
_CONVEXITY_SPREAD = 0.015
_SIZE_SPREAD = 0.25
_SIZE_WEIGHT = 0.7
_CLUSTER_DEVIATIONS = 4.0
_BORDERLINE = 2.0  # deviations either side of that, within which the classifiers decide
_SMALLEST_CLUSTER = 0.8  # typical nuclei
_LEAST_FEATURE_SPREAD = 0.05  # in the logarithm
_SHRINKAGE = 0.5  # standard deviations


@dataclass(frozen=True)
class ClassifyOptions:
    """The parameters of `classify_nuclei`."""

    min_probability: float = 0.5
    """An object is single when its probability of being so is at least this."""
    assume_clusters: bool = False
    """Always find two classes, as the paper does, even in a field of single nuclei."""

    def __post_init__(self) -> None:
        checks.require_range(self.min_probability, 0, 1, "least probability of a single nucleus")


@dataclass(frozen=True)
class Classification:
    """Entry i belongs to the label i + 1. A label without pixels has NaN and is not single."""

    single: np.ndarray
    probability: np.ndarray
    features: ShapeFeatures


def classify_nuclei(
    labels: Any,
    *,
    spacing: Sequence[float] | None = None,
    mask: Any = None,
    options: ClassifyOptions = ClassifyOptions(),
) -> Classification:
    """Say which objects are one nucleus, learning from this image's own objects.

    >>> y, x = np.mgrid[:50, :130]
    >>> discs = [np.hypot(y - 25, x - centre) < 15 for centre in (20, 70, 96)]
    >>> classify_nuclei(discs[0] + 2 * (discs[1] | discs[2])).single.tolist()
    [True, False]
    """
    objects = checks.as_labels(labels)
    valid = checks.as_mask(mask, objects.shape)
    count = int(objects.max())
    if valid is not None:
        objects = objects * valid
    present = np.zeros(count, bool)
    present[np.flatnonzero(object_sizes(objects))] = True
    if not present.all():
        objects = keep_objects(objects, present)
    features = shape_features(objects, checks.as_spacing(spacing, objects.ndim))
    whole = ~touches_border(objects, len(features.size), valid)
    probability = _single_probability(features, whole, options) if present.any() else np.empty(0)

    return Classification(
        single=np.nan_to_num(by_label(probability, present), nan=-1) >= options.min_probability,
        probability=by_label(probability, present),
        features=ShapeFeatures(
            *(by_label(getattr(features, each.name), present) for each in fields(features))
        ),
    )


def _single_probability(features: ShapeFeatures, whole: np.ndarray, options: ClassifyOptions) -> np.ndarray:
    logs = np.log(features.equation_12())
    points = (logs - logs.mean(axis=0)) / np.maximum(logs.std(axis=0), _LEAST_FEATURE_SPREAD)
    if options.assume_clusters and np.ptp(points, axis=0).any():
        extent = points.sum(axis=1)
        clustered = _kmeans(points, extent > (extent.min() + extent.max()) / 2)
        return expit(-_bayes_log_odds(points, clustered))

    evidence = _cluster_evidence(features, whole)
    suspect = evidence > 0
    if suspect.all() or not suspect.any():
        return expit(-evidence)
    # K-means goes on to halve any population. Its class stands only where the shapes bear it out.
    clustered = _kmeans(points, suspect) & (evidence > -_BORDERLINE)
    if clustered.all() or not clustered.any():
        clustered = suspect
    # Trained on few objects and on its own answers, the classifier is far too sure of itself.
    log_odds = np.clip(_bayes_log_odds(points, clustered) / 2, -_BORDERLINE, _BORDERLINE)
    return expit(-(log_odds + evidence))


def _cluster_evidence(features: ShapeFeatures, whole: np.ndarray) -> np.ndarray:
    """By how many deviations each object is too concave and too large to be one nucleus."""
    reference = whole if whole.any() else ~whole
    size, convexity = np.log(features.size), features.convexity
    # Specks must not set the typical size, nor clusters the typical convexity.
    usual = np.average(features.size[reference], weights=np.sqrt(features.size[reference]))
    reference = reference & (features.size > usual / 5)
    reference &= convexity >= np.median(convexity[reference]) - _CONVEXITY_SPREAD
    known = np.append(convexity[reference], [_PRIOR_CONVEXITY] * _PRIOR_OBJECTS)
    dent = (np.median(known) - convexity) / _robust_spread(known, _CONVEXITY_SPREAD)
    excess = size - np.median(size[reference])
    bulk = excess / _robust_spread(size[reference], _SIZE_SPREAD)
    evidence = dent + _SIZE_WEIGHT * bulk - _CLUSTER_DEVIATIONS
    return np.where(excess > np.log(_SMALLEST_CLUSTER), evidence, np.minimum(evidence, -_CLUSTER_DEVIATIONS))


def _robust_spread(values: np.ndarray, least: float) -> float:
    return max(least, float(MAD_TO_SIGMA * np.median(np.abs(values - np.median(values)))))


def _kmeans(points: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The class that grows out of the points `start`, when K-means divides all into two."""
    from sklearn.cluster import KMeans  # takes a third of a second, which most callers can skip

    centres = np.array([points[~start].mean(axis=0), points[start].mean(axis=0)])
    return KMeans(2, init=centres, n_init=1).fit_predict(points) == 1


def _bayes_log_odds(points: np.ndarray, clustered: np.ndarray) -> np.ndarray:
    """The log odds of being a cluster, by a quadratic normal classifier trained on these classes.

    Six features need seven objects a class. Made-up points round each class's mean supply
    them, and pull its covariance toward a round one.
    """
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    star = (
        _SHRINKAGE * np.sqrt(points.shape[1]) * np.vstack([np.eye(points.shape[1]), -np.eye(points.shape[1])])
    )
    filled = np.vstack(
        [points, points[~clustered].mean(axis=0) + star, points[clustered].mean(axis=0) + star]
    )
    classes = np.concatenate([clustered, np.repeat([False, True], len(star))])
    model = QuadraticDiscriminantAnalysis(priors=[1 - clustered.mean(), clustered.mean()])
    return model.fit(filled, classes).decision_function(points)

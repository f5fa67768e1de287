"""What holds for every module, checked in real CellProfiler."""

import sys

import docutils.core
import numpy as np
import pytest

from nucseg import PLUGINS
from nucseg.embedded import make_module
from nucseg.workbench import Workbench

INPUTS = {
    "IdentifyNuclei": {"x_name": "DNA"},
    "EnhanceEdgesMultiscale": {"x_name": "DNA"},
    "ThresholdMultiscaleEntropy": {"x_name": "DNA", "map__wanted": True},
    "WatershedMergeByModel": {"x_name": "DNA", "binary_name": "Binary"},
    "ClassifyNucleiSingleCluster": {"x_name": "Given", "image_name": "DNA", "wants_features": True},
    "Segment3DGradientDistance": {"x_name": "DNA", "corrected__wanted": True, "relief__wanted": True},
    "MeasureSegmentationAccuracy": {
        **{"x_name": "Given", "true_name": "Other", "spacing__override": True},
        **{
            "foreground__wanted": True,
            "foreground__choice": "Binary",
            "image__wanted": True,
            "image__choice": "DNA",
        },
    },
    "MeasureSpotPositions": {
        **{"x_name": "Given", "spacing__override": True, "summarize": False, "sets__0__name": "Other"},
        **{"sets__0__image__wanted": True, "sets__0__image__choice": "DNA"},
    },
}
pytestmark = pytest.mark.parametrize("name", INPUTS)


def run(name, image, labels, mask=None, slices=None):
    """With `slices`, or for a module that needs a stack, the field is repeated along z."""
    slices = slices or (3 if "3D" in name else None)
    if slices:
        image, labels, mask = (
            None if each is None else np.stack([each] * slices) for each in (image, labels, mask)
        )
    bench, module = Workbench((2.0, 1.0, 1.0) if slices else None), make_module(name, **INPUTS[name])
    bench.add_image("DNA", image, mask)
    bench.add_image("Binary", labels > 0)
    bench.add_objects("Given", labels)
    bench.add_objects("Other", labels)
    module.show_window = True
    module.post_run(bench.run(module))
    return bench, module


def advanced(name):
    return make_module(name, **({} if "Measure" in name else {"advanced": True}), **INPUTS[name])


def test_the_module_has_its_own_file(name):
    assert {path.stem for path in PLUGINS.glob("[!_]*.py")} == {each.lower() for each in INPUTS}


def test_help_is_complete_and_valid(name):
    module = make_module(name)
    text = sys.modules[type(module).__module__].__doc__
    for heading in ("Respects masks?", "See also", "as input?", "as output?", "Measurements", "References"):
        assert heading in text
    for page in [text, *(setting.doc for setting in module.settings())]:
        assert docutils.core.publish_string(page, settings_overrides={"halt_level": 2})


@pytest.mark.parametrize("case", ["nuclei", "blank", "one pixel", "fully masked"])
@pytest.mark.parametrize("slices", [None, 1, 2])
def test_measurements_are_those_declared(name, field, case, slices):
    image, labels, mask = {
        "nuclei": (field.image, field.labels, None),
        "blank": (0 * field.image, 0 * field.labels, None),
        "one pixel": (np.ones((1, 1)), np.zeros((1, 1), int), None),
        "fully masked": (field.image, field.labels, field.labels < 0),
    }[case]
    bench, module = run(name, image, labels, mask, slices)
    store = bench.measurements
    made = {(owner, each) for owner in store.get_object_names() for each in store.get_feature_names(owner)}
    declared = {column[:2] for column in module.get_measurement_columns(None)}
    assert {each for each in made if each[1] not in ("ImageNumber", "ObjectNumber")} == declared
    browsable = {
        (owner, "_".join(filter(None, [category, feature, image])))
        for owner, _ in declared
        for category in module.get_categories(None, owner)
        for feature in module.get_measurements(None, owner, category)
        for image in module.get_measurement_images(None, owner, category, feature) or [""]
    }
    assert browsable == declared


def test_advanced_settings_start_at_the_defaults(name):
    assert advanced(name).options() == make_module(name, **INPUTS[name]).options()


def test_a_colour_image_is_refused(name, field):
    with pytest.raises(ValueError, match=r'"DNA" is a colour image.*ColorToGray'):
        run(name, np.dstack([field.image, field.image[::-1], 0 * field.image]), field.labels)


def test_a_mistyped_number_is_refused(name, field):
    module = advanced(name)
    number = next(each for each in module.visible_settings() if type(each).__name__ == "Float")
    number.value = "0,5"
    with pytest.raises(ValueError, match=r'correct the setting .* "0,5"'):
        Workbench().run(module)

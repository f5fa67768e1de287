import docutils.core

from tools.module_reference import REFERENCE, module_reference


def test_the_module_reference_is_current_and_valid():
    assert REFERENCE.read_text(encoding="utf-8") == module_reference(), "run: make reference"
    assert docutils.core.publish_string(module_reference(), settings_overrides={"halt_level": 2})

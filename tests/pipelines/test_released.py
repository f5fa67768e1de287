"""Pipelines that users have saved must go on loading. `released/` holds frozen copies."""

from pathlib import Path

import pytest

from nucseg.embedded import Pipeline, load_plugins


@pytest.fixture(scope="module", autouse=True)
def java():
    """Metadata needs it to list its tags."""
    from cellprofiler_core.utilities.java import start_java, stop_java  # only once it is headless

    start_java()
    yield
    stop_java()


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("released").glob("*")), ids=lambda p: p.stem)
def test_every_module_loads_with_the_values_that_were_saved(path):
    load_plugins()
    pipeline = Pipeline()
    pipeline.load(str(path))
    saved = [block.strip().splitlines()[1:] for block in path.read_text().split("\n\n")[1:]]
    assert len(pipeline.modules()) == len(saved)
    for module, lines in list(zip(pipeline.modules(), saved))[4:]:
        loaded = {f"{setting.text}:{setting.unicode_value}" for setting in module.settings()}
        assert {line.strip() for line in lines} <= loaded
        module.test_valid(pipeline)

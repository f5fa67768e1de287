import importlib.util

import pytest
from hypothesis import settings

from nucseg_algos.simulation import Layout, Optics, simulate_field
from tests.shapes import SPACING

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

collect_ignore = [] if importlib.util.find_spec("cellprofiler") else ["plugins", "pipelines", "batch"]


@pytest.fixture(scope="session")
def field():
    return simulate_field((260, 320), seed=3, layout=Layout(28, coverage=0.25, clustered=0.4))


@pytest.fixture(scope="session")
def stack():
    layout = Layout(24, coverage=0.12, clustered=0.5)
    return simulate_field(
        (24, 140, 150), seed=3, layout=layout, optics=Optics(attenuation=0.5), spacing=SPACING
    )

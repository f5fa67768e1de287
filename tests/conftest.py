import importlib.util

import pytest
from hypothesis import settings

from nucseg_algos.simulation import Layout, simulate_field

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

collect_ignore = [] if importlib.util.find_spec("cellprofiler") else ["plugins", "pipelines"]


@pytest.fixture(scope="session")
def field():
    return simulate_field((260, 320), seed=3, layout=Layout(28, coverage=0.25, clustered=0.4))

"""The quick store holds what CellProfiler's own would."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nucseg.batch.engine.records import read_columns, read_relationships
from nucseg.batch.engine.store import Store
from nucseg.embedded import Measurements

NUMBERS = [1, 2, 3]
FEATURES, IMAGES = st.sampled_from(["A", "data", "Größe"]), st.sampled_from(NUMBERS)
# Mixed kinds make CellProfiler replace a column, and long ones span several chunks.
VALUES = st.one_of(st.none(), st.integers(-9, 9), st.floats(-9, 9), st.sampled_from(["a", "é"]))
LISTS = st.builds(np.arange, st.sampled_from([0, 3, 700, 5000]), dtype=st.sampled_from([int, float]))
STEPS = st.one_of(
    st.tuples(st.just("Image"), FEATURES, IMAGES, VALUES),
    st.tuples(st.sampled_from(["Nuclei", "index"]), FEATURES, IMAGES, LISTS),
    st.tuples(st.sampled_from(["remove", "relate"]), FEATURES, IMAGES, st.none()),
)


def take(store, action, feature, number, value):
    """Return all that the store then holds."""
    if action == "relate":
        store.add_relate_measurement(5, "Parent", "Nuclei", feature, *np.full((4, 2), number))
    elif action != "remove":
        store[action, feature, number] = value
    elif store.has_feature("Nuclei", feature):
        store.remove_measurement("Nuclei", feature)
    store.flush()
    columns = [read_columns(store, owner, NUMBERS) for owner in sorted(store.get_object_names())]
    return columns, read_relationships(store, NUMBERS)


@given(st.lists(STEPS, min_size=5, max_size=20), st.booleans())
def test_any_writes_read_back_as_from_the_stock_store(steps, in_memory):
    ours, stock = Store(in_memory=in_memory), Measurements(mode="memory")
    for step in steps:
        assert take(ours, *step) == take(stock, *step)
    ours.close()
    stock.close()

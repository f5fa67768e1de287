"""Workers draw only the fields that the report may show."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nucseg.batch.engine.summary import Shortlist
from nucseg.batch.job import PICTURES
from nucseg.batch.report import _most_doubtful_first


def fields(count, nuclei, seed):
    """The fewer the nuclei, the more ties."""
    random = np.random.default_rng(seed)
    totals = random.integers(0, nuclei + 1, count)
    doubts = [random.binomial(total, 0.2) / total if total else None for total in totals]
    return [
        {"number": number, "counts": {"Nuclei": total}, "doubtful": doubt}
        for number, (total, doubt) in enumerate(zip(totals, doubts))
    ]


def drawn(summaries, workers):
    shortlists = [Shortlist() for _ in range(workers)]
    for each in summaries:
        shortlist = shortlists[each["number"] % workers]
        if shortlist.admits(each["doubtful"]):
            shortlist.add([each])
            yield each["number"]


@given(
    st.builds(fields, st.integers(1, 400), st.sampled_from([0, 3, 100]), st.integers(0, 99)),
    st.integers(1, 4),
)
def test_every_field_that_the_report_shows_is_drawn(summaries, workers):
    shown = _most_doubtful_first(summaries)[:PICTURES]
    assert {each["number"] for each in shown} <= set(drawn(summaries, workers))


def test_most_fields_of_a_plate_are_not_drawn():
    assert len(list(drawn(fields(2000, 100, seed=0), workers=2))) < 400

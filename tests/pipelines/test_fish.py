import csv

import pytest

from nucseg import PIPELINES
from nucseg.headless import PipelineError, run_pipeline
from nucseg.samples import write_fish_samples
from nucseg_algos.simulation import Layout
from tests.saved import with_spacing
from tests.shapes import SPACING


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("ndim", [2, 3])
def test_a_shift_toward_the_periphery_is_recovered(ndim, tmp_path):
    images, results = tmp_path / "in", tmp_path / "out"
    if ndim == 2:
        write_fish_samples(images, 2)
    else:
        write_fish_samples(images, 2, (24, 280, 280), Layout(30, coverage=0.15, layer=0.1), SPACING)
    pipeline = with_spacing(PIPELINES / f"fish_positions_{ndim}d.cppipe", SPACING, tmp_path)
    run_pipeline(pipeline, images, results)
    control, treated, between = rows(results / "SpotPositions_Tests.csv")
    assert float(control["PValue"]) > 0.02
    assert float(treated["PValue"]) < 1e-3 and float(treated["MeanShift"]) < -0.1
    assert (between["Group"], between["Against"], float(between["PValue"]) < 0.01) == (
        "control",
        "treated",
        True,
    )
    counts = [int(row["Position_Count_Spots"]) for row in rows(results / "TrustedNuclei.csv")]
    assert counts.count(2) > 0.7 * len(counts)
    assert (results / "SpotPositions.png").exists()
    if ndim == 2:
        with pytest.raises(PipelineError, match="exists"):
            run_pipeline(pipeline, images, results)

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nucseg.batch.job import BatchError
from nucseg.batch.table import read_table

cells = st.text('aé1 ,;"\n=.', min_size=1).map(str.strip).filter(bool)


@given(
    rows=st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    padding=st.integers(0, 2),
)
def test_a_table_reads_the_same_however_it_was_saved(
    rows, delimiter, ending, encoding, padding, tmp_path_factory
):
    rows, text = [["Metadata_Well", "FileName_DNA"], *rows], io.StringIO()
    padded = [[*row, *[""] * padding] for row in [*[["Plate 1", ""]] * padding, *rows, *[["", ""]] * padding]]
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(padded)
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert read_table(path) == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("FileName_DNA\né.tif".encode("cp1252"), "CSV UTF-8"),
        ("FileName_DNA\na.tif".encode("utf-16"), "CSV UTF-8"),
        (b"File\na.tif", "no column that names images"),
        (b"FileName_DNA\n", "lists no images"),
        (b"FileName_DNA,A,A\na.tif,1,2", 'rename the column "A"'),
        (b"FileName_DNA,Dose\na.tif,0,5", 'line 2: "5" is in a column with no header'),
        (b"FileName_DNA,Dose\na.tif,1\nb.tif", "line 3: the row has fewer cells"),
        (b"FileName_DNA,Dose\n,1", "line 2: FileName_DNA is empty"),
        (b'FileName_DNA\n"a.tif\nb.tif', "not a CSV file"),
    ],
)
def test_an_unusable_table_is_refused_with_its_cause(content, cause, tmp_path):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(BatchError, match=cause):
        read_table(tmp_path / "table.csv")

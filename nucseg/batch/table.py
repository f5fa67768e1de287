"""Read a LoadData table as a spreadsheet saves it, and write it as LoadData needs it."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path

from .job import BatchError

_FILE_COLUMN = re.compile(r"(?:Image_)?(Objects)?(?:FileName|URL)_(\w+)")
_DELIMITERS = ",;\t"


def read_table(path: Path) -> list[list[str]]:
    """The header and the rows, without titles, empty rows, empty columns or spaces around the cells."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        line, delimiter, header = _find_header(text, path)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except UnicodeDecodeError:
        raise BatchError(f'{path} is not UTF-8 text. In your spreadsheet, save it as "CSV UTF-8".') from None
    except csv.Error as error:
        raise BatchError(f'{path} is not a CSV file ({error}). Save it as "CSV UTF-8".') from None
    names = [name for name in header if name]
    for name in {name for name in names if names.count(name) > 1 or "/" in name}:
        raise BatchError(f'{path}: rename the column "{name}". Names must differ, and hold no slash.')
    body = [
        _cells(row, header, f"{path}, line {number}")
        for number, row in rows
        if number > line and any(row) and row != header
    ]
    if not body:
        raise BatchError(f"{path} lists no images under its header.")
    return [names, *body]


def write_table(rows: list[list[str]], path: Path) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def loaded_names(header: list[str]) -> dict[str, bool]:
    """The images and objects that the table loads, with True for objects."""
    return {match[2]: bool(match[1]) for match in map(_FILE_COLUMN.fullmatch, header) if match}


def _find_header(text: str, path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(io.StringIO(text, newline=""), 1):
        for delimiter in _DELIMITERS:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if loaded_names(cells):
                return number, delimiter, cells
    raise BatchError(
        f"{path} has no column that names images. It needs a header such as FileName_DNA, spelled so, "
        "with commas, semicolons or tabs between the columns."
    )


def _cells(row: list[str], header: list[str], place: str) -> list[str]:
    named = [(name, cell) for name, cell in zip(header, row) if name]
    if len(named) < sum(map(bool, header)):
        raise BatchError(f"{place}: the row has fewer cells than the header.")
    for cell in (cell for name, cell in zip([*header, *[""] * len(row)], row) if cell and not name):
        raise BatchError(f'{place}: "{cell}" is in a column with no header. Name it, or delete it.')
    for name in (name for name, cell in named if not cell and _FILE_COLUMN.fullmatch(name)):
        raise BatchError(f"{place}: {name} is empty. Name the file, or delete the row.")
    return [cell for _, cell in named]

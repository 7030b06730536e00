"""Cells from the files that people save: delimited text in any usual encoding, and xlsx."""

import csv
import datetime
import io
import math
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer

from annotation.errors import UserError

# Left to choose among all encodings, the detector takes a short GBK file for Korean.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_DELIMITERS = ",;\t|"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"

# An hour's script is longer than the default limit on a cell.
csv.field_size_limit(2**24)


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[tuple[int, list[str]]]
    """Read on demand, and numbered as a spreadsheet shows them."""
    delimiter: str = ""
    name: str = ""


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(4)
    if opening == _OLD_EXCEL:
        raise UserError(f"{path} is an old or encrypted Excel file. Save it as .xlsx or as CSV.")
    return opening == b"PK\x03\x04"


def read_text(path: Path) -> str:
    readings = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # They come best first, judged as prose, which a table of numbers is not. No other encoding
    # passes for UTF-8 by chance.
    best = min(readings, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if best is None or "\0" in str(best):
        raise UserError(f"{path} is not text in a known encoding. Save it as CSV in UTF-8.")
    return io.StringIO(str(best), newline=None).read()


def text_sheets(path: Path, text: str) -> Iterator[Sheet]:
    """One reading for each delimiter. The right one is that which shows the expected header."""
    for delimiter in _DELIMITERS:
        yield Sheet(_delimited(path, text, delimiter), delimiter)


def _delimited(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for number, cells in enumerate(reader, start=1):
        # Read leniently, an open quote swallows the rows below it. Only such a row is read again,
        # strictly, so that a title or a stray space after a quote is no error.
        if reader.line_num - start > 1:
            written = [line.rstrip() + "\n" for line in lines[start : reader.line_num]]
            try:
                list(csv.reader(written, reader.dialect, strict=True))
            except csv.Error:
                raise UserError(
                    f"{path}, row {number}: a quotation mark opens a cell and is not closed at its "
                    'end. Close it, and write a quotation mark inside a cell twice: "".'
                ) from None
        start = reader.line_num
        yield number, cells


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    import openpyxl

    try:
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError, SyntaxError) as error:
        raise UserError(f"{path} is not an xlsx workbook, or is damaged.") from error
    for sheet in workbook.worksheets:
        rows = ([_as_shown(cell) for cell in row] for row in sheet.iter_rows())
        yield Sheet(enumerate(rows, start=1), name=sheet.title)


def _as_shown(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case datetime.datetime() as moment:
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        case int() as number if set(cell.number_format) == {"0"}:
            # An id such as 001, typed into a column formatted to keep its zeros.
            return str(number).zfill(len(cell.number_format))
        case value:
            return str(value)

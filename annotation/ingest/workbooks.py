"""Cells from xlsx files, as Excel shows them."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annotation.errors import UserError
from annotation.ingest.limits import check_size, read_bytes
from annotation.ingest.sheets import Sheet

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(4)
    if opening == _OLD_EXCEL:
        raise UserError(f"{path} is an old or encrypted Excel file. Save it as .xlsx or as CSV.")
    return opening == b"PK\x03\x04"


def workbook_sheets(path: Path) -> Iterator[Sheet]:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    with _damage_named(path), warnings.catch_warnings(action="ignore", category=UserWarning):
        unpacked = sum(member.file_size for member in zipfile.ZipFile(content).infolist())
        check_size(path, unpacked / 1e6, "MB when unpacked")
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    return (Sheet(_rows(path, sheet), name=sheet.title) for sheet in sheets)


def _rows(path: Path, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # The extent that a sheet states is often wrong, and one stray cell makes it billions of cells.
    sheet.reset_dimensions()
    cells = 0
    with _damage_named(path):
        for number, row in enumerate(sheet.iter_rows(), start=1):
            cells += len(row)
            check_size(path, cells, "cells")
            check_size(path, number, "lines")
            yield number, [_as_shown(cell) for cell in row]


@contextmanager
def _damage_named(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    # openpyxl passes on whatever zipfile, zlib, its XML parser or its own conversions raise.
    except Exception as error:
        raise UserError(f"{path} is not an xlsx workbook, or is damaged.") from error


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

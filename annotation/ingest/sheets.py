"""Cells from delimited text, in any encoding that people save it in."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import chardet

from annotation.errors import UserError
from annotation.ingest.limits import check_size, read_bytes

# Left to choose among all encodings, a detector takes a short GBK file for Korean.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252"]
_WORD_BEYOND_ASCII = re.compile(rb"(?<![A-Za-z])[A-Za-z]*+[\x80-\xff][0-9@-\xff]*")
_DELIMITERS = ",;\t|"

# An hour's script is longer than the default limit on a cell.
csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[tuple[int, list[str]]]
    """Read on demand, and numbered as a spreadsheet shows them."""
    delimiter: str = ""
    name: str = ""


def read_text(path: Path) -> str:
    content = read_bytes(path)
    check_size(path, max(map(content.count, _DELIMITERS.encode())), "cells")
    check_size(path, max(map(content.count, b"\n\r")), "lines")
    # Only these words tell encodings apart, and in a table of numbers the detector overlooks them.
    words = (found[0] for found in islice(_WORD_BEYOND_ASCII.finditer(content), 10_000))
    sample = content if b"\0" in content else b" ".join(words)
    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    unreadable = "is not text in a known encoding. Save it as CSV in UTF-8."
    try:
        text = content.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}, {unreadable}") from None
    if "\0" in text:
        raise UserError(f"{path} {unreadable}")
    return text


def text_sheets(path: Path, text: str) -> Iterator[Sheet]:
    """One reading for each delimiter. The right one is that which shows the expected header."""
    lines = io.StringIO(text).readlines()
    check_size(path, max(map(len, lines), default=0), "characters on a line")
    for delimiter in _DELIMITERS:
        yield Sheet(_delimited(path, lines, delimiter), delimiter)


def _delimited(path: Path, lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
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

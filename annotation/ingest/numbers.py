"""Numbers as they are written in a table's column, in English or in continental style."""

import math
import re
import unicodedata

from annotation.ingest.tables import Table

_BLANK = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class NumberColumn:
    """`1,234` can be read two ways, so the column's other cells settle which, or it is refused."""

    def __init__(self, table: Table, column: str) -> None:
        self._marks = {
            mark
            for text in map(_plain, {row.get(column) for row in table.rows})
            if _NUMBER.fullmatch(text) and not _MAY_BE_THOUSANDS.fullmatch(text)
            for mark in ".,"
            if mark in text
        } or {"," if table.delimiter == ";" else "."}

    def parse(self, cell: str) -> float | None:
        """None for a cell that holds no value. A ValueError says what is wrong with any other."""
        text = _plain(cell)
        if text.casefold() in _BLANK:
            return None
        if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
            raise ValueError(f"{cell!r} is not a number")
        if _MAY_BE_THOUSANDS.fullmatch(text) and self._marks != {text[-4]}:
            raise ValueError(
                f"{cell!r} may mean {value:g} or {round(value * 1000)}; write numbers with one "
                "kind of decimal mark and no thousands separator"
            )
        return value


def _plain(cell: str) -> str:
    """With the digits of a Chinese keyboard and the minus of a word processor made ASCII."""
    return re.sub(r"^[−–](?=.)", "-", unicodedata.normalize("NFKC", cell))

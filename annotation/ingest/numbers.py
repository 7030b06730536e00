"""Numbers as they are written in a table's column, in English or in continental style."""

import re
import unicodedata

from annotation.ingest.tables import Row, Table
from annotation.questions import Scale

_BLANK = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "none", "null"}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?\d{1,3}[., '’]\d{3}\b")
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
# Sums of squares, and their products, must stay finite.
_LARGEST = 1e30
_MOST_STEPS = 1e6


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
        if not _NUMBER.fullmatch(text):
            hint = "; write it without a thousands separator" * bool(_GROUPED.match(text))
            raise ValueError(f"{cell[:40]!r} is not a number{hint}")
        if abs(value := float(text.replace(",", "."))) > _LARGEST:
            raise ValueError(f"{cell[:40]!r} is too large")
        if _MAY_BE_THOUSANDS.fullmatch(text) and self._marks != {text[-4]}:
            raise ValueError(
                f"{cell!r} may mean {value:g} or {round(value * 1000)}; write numbers with one "
                "kind of decimal mark and no thousands separator"
            )
        return value


class ScaleColumns:
    """A scale's ends and perhaps its step, which an export states on each row."""

    _COLUMNS = ("scale_low", "scale_high", "scale_step")

    def __init__(self, table: Table) -> None:
        self._numbers = [NumberColumn(table, column) for column in self._COLUMNS]
        self._parsed: dict[tuple[str, ...], Scale | None] = {}

    def parse(self, row: Row) -> Scale | None:
        cells = tuple(map(row.get, self._COLUMNS))
        if cells not in self._parsed:
            self._parsed[cells] = _scale(*map(NumberColumn.parse, self._numbers, cells))
        return self._parsed[cells]


def _scale(low: float | None, high: float | None, step: float | None) -> Scale | None:
    if low is None or high is None or low >= high:
        return None
    if step is None:
        return Scale.between(low, high)
    if not (high - low) / _MOST_STEPS <= step <= high - low:
        raise ValueError(f"a scale from {low:g} to {high:g} cannot have steps of {step:g}")
    return Scale(low, high, step)


def holds_numbers(table: Table, column: str) -> bool:
    """Mostly: one mistyped cell is to be refused by its row, and not to hide its whole column."""
    cells = [
        text for row in table.rows if (text := _plain(row.get(column))).casefold() not in _BLANK
    ]
    return 2 * sum(bool(_NUMBER.fullmatch(text)) for text in cells) > len(cells)


def _plain(cell: str) -> str:
    """With the digits of a Chinese keyboard and the minus of a word processor made ASCII."""
    return re.sub(r"^[−–](?=.)", "-", unicodedata.normalize("NFKC", cell))

"""Figures as they are printed, in sentences and in tables alike."""

from collections.abc import Iterable, Iterator, Sequence

from annotation.phrases import listed
from annotation.questions import Scale
from annotation.report.document import Cell, Column, Table
from annotation.stats.values import Bounds, Interval, Undefined

LONGEST_UNWRAPPED = 48
NAME_OPENS, NAME_CLOSES = "\u2068", "\u2069"
"""Unicode's invisible isolates, which mark a user's name within a sentence."""


def number(value: float, digits: int = 2) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−")


def with_interval(value: float, bounds: Bounds, digits: int = 2) -> str:
    if isinstance(bounds, Undefined):
        return number(value, digits)
    low, high = (number(each, digits) for each in bounds)
    return f"{number(value, digits)}, 95% CI {low} to {high}"


def digits_for(values: Iterable[float]) -> int:
    """Enough decimals for about three significant digits."""
    largest = max(map(abs, values), default=0)
    return 3 if largest < 1 else 2 if largest <= 20 else 1


def scale_digits(scale: Scale) -> int:
    return digits_for([scale.low, scale.high])


def joined(names: Sequence[str], most: int = 6) -> str:
    if 1 < len(names) <= most:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return listed(names, most)


def named(*names: str) -> str:
    """Marked for the page to set off, since a system may well be called `noise` or `best`."""
    return joined([f"{NAME_OPENS}{unmarked(name)}{NAME_CLOSES}" for name in names], 4)


def unmarked(text: str) -> str:
    return text.replace(NAME_OPENS, "").replace(NAME_CLOSES, "")


def printed_row(table: Table, row: int) -> Iterator[tuple[Column, str, bool]]:
    """The cells that a reader sees: each one's column, its text, and whether it is bold."""
    blank = table.runs if table.continues_run(row) else 0
    for index, (column, cell) in enumerate(zip(table.columns, table.rows[row], strict=True)):
        if column.heading:
            yield (
                column,
                "" if index < blank else _printed(cell, column),
                (row, index) in table.best,
            )


def _printed(cell: Cell, column: Column) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, Undefined):
        return "–"
    if isinstance(cell, Interval):
        return f"[{number(cell.low, column.digits)}, {number(cell.high, column.digits)}]"
    if column.kind == "p":
        return "<0.001" if cell < 0.001 else number(cell, 3)
    return number(cell, 0 if column.kind in ("count", "text") else column.digits)


def why_undefined(columns: Sequence[Column], rows: Iterable[Sequence[Cell]]) -> str:
    """A footnote that gives the reason for every dash."""
    headings: dict[str, dict[str, None]] = {}
    for row in rows:
        for column, cell in zip(columns, row, strict=True):
            if isinstance(cell, Undefined) and column.heading:
                headings.setdefault(cell.reason, {})[column.heading] = None
    parts = [f"{joined(list(where))}: {reason}" for reason, where in headings.items()]
    return f"A dash is undefined ({'; '.join(parts)})." if parts else ""

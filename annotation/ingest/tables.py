"""A table with named columns, found in a file that may hold a title, notes and empty rows too."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from annotation.errors import UserError
from annotation.ingest.names import folded, tidy
from annotation.ingest.sheets import Sheet
from annotation.phrases import counted, listed
from annotation.spreadsheet import unguarded

_HEADER_WITHIN_ROWS = 30
_MOST_CAUSES = 25


class Row(NamedTuple):
    place: str
    """Where the user finds it, such as `row 12`."""
    cells: Mapping[str, str]
    """By `column_key`."""

    def get(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Table:
    path: Path
    columns: Mapping[str, str]
    """The heading as written, by `column_key`."""
    rows: Sequence[Row]
    delimiter: str = ""
    notes: Sequence[str] = field(default_factory=list)
    """What was assumed or passed over, which the user should know."""

    def has(self, *columns: str) -> bool:
        return all(column in self.columns for column in columns)

    def renamed(self, sources: Mapping[str, str]) -> "Table":
        """Give columns new names. `sources` maps each new name to the column that holds it."""
        keys = {new: column_key(source) for new, source in sources.items()}
        if not keys:
            return self
        if missing := [sources[new] for new, key in keys.items() if key not in self.columns]:
            raise UserError(
                f"{self.path} has no column {listed(map(repr, missing))}. "
                f"Its columns are: {listed(self.columns.values(), 30)}."
            )
        kept = {key: key for key in self.columns if key not in keys.values()} | keys
        return replace(
            self,
            columns={new: new if new in keys else self.columns[key] for new, key in kept.items()},
            rows=[
                Row(row.place, {new: row.get(key) for new, key in kept.items()})
                for row in self.rows
            ],
        )

    def refuse(self, faults: Sequence[str]) -> None:
        """Raise if there are faults, naming as many as a person would read."""
        if faults:
            more = len(faults) - _MOST_CAUSES
            raise UserError(
                f"Nothing was imported: {self.path} has {counted(len(faults), 'problem')}.",
                [*faults[:_MOST_CAUSES], *([f"and {more:,} more"] if more > 0 else [])],
            )


def column_key(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", folded(tidy(heading)))


def find_table(
    path: Path, sheets: Iterable[Sheet], is_header: Callable[[Collection[str]], bool], wanted: str
) -> Table:
    """The table under the first row whose `column_key`s pass for a header."""
    found = []
    likeliest: list[str] = []
    for sheet in sheets:
        for _, cells in islice(sheet.rows, _HEADER_WITHIN_ROWS):
            if is_header({column_key(cell) for cell in cells}):
                found.append((sheet, cells))
                break
            likeliest = max(likeliest, [cell for cell in cells if cell.strip()], key=len)
        if found and sheet.delimiter:
            break
    if len(found) > 1:
        names = listed(repr(sheet.name) for sheet, _ in found)
        raise UserError(f"{path} has such a table on several sheets: {names}. Save one as CSV.")
    if not found:
        if not likeliest:
            raise UserError(f"{path} is empty.")
        raise UserError(
            f"{path} has no header with the columns {wanted}. Its widest row near the top reads: "
            f"{listed(repr(cell[:40]) for cell in likeliest)}. If the columns have other names, "
            "say which is which with --columns, as in --columns item=UTT_ID."
        )
    return _table_under(path, *found[0])


def _table_under(path: Path, sheet: Sheet, header: list[str]) -> Table:
    headings = [unguarded(tidy(cell)) for cell in header]
    keys = [column_key(heading) for heading in headings]
    named = {at: key for at, key in enumerate(keys) if key}
    last = max(named)
    twice = [key for key, count in Counter(named.values()).items() if count > 1]
    faults = [f"the header has the column {key!r} twice" for key in sorted(twice)]
    rows = []
    for number, written in sheet.rows:
        cells = [unguarded(tidy(cell)) for cell in written]
        # The header comes again where files were joined end to end.
        if not any(cells) or (cells[last:] and cells[: last + 1] == headings[: last + 1]):
            continue
        if sheet.delimiter and any(cells[len(header) :]):
            faults.append(
                f"row {number} has {len(cells)} cells under {len(header)} columns; "
                f"put a cell that holds {sheet.delimiter!r} in quotation marks"
            )
        filled = {key: cell for key, cell in zip(keys, cells, strict=False) if key}
        rows.append(Row(f"row {number}", filled))
    table = Table(path, {key: headings[at] for at, key in named.items()}, rows, sheet.delimiter)
    table.refuse(faults)
    return table

"""Tables for programs and spreadsheets: unrounded, with an empty cell for what is undefined."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from annotation.report.document import Document, Table
from annotation.stats.values import Interval, Undefined

Plain = str | float | None


def flattened(table: Table, simulated: bool) -> tuple[list[str], list[list[Plain]]]:
    """The header and the rows. A simulated report says so on every row."""
    header = [
        column.key + ending
        for column in table.columns
        for ending in (("_low", "_high") if column.kind == "interval" else ("",))
    ]
    rows = []
    for row in table.rows:
        cells: list[Plain] = []
        for column, cell in zip(table.columns, row, strict=True):
            if cell is None or isinstance(cell, Undefined):
                cells += [None] * (2 if column.kind == "interval" else 1)
            else:
                cells += cell if isinstance(cell, Interval) else [cell]
        rows.append([*cells, "simulated"] if simulated else cells)
    return [*header, "panel"] if simulated else header, rows


def write_workbook(path: Path, tables: Mapping[Table, str], document: Document) -> None:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    contents = [[stem, document.marked(table.title), table.note] for table, stem in tables.items()]
    _add_sheet(workbook, "contents", ["sheet", "table", "note"], contents)
    for table, stem in tables.items():
        _add_sheet(workbook, stem, *flattened(table, document.simulated))
    workbook.save(path)


def _add_sheet(
    workbook: Workbook, name: str, header: Sequence[str], rows: Sequence[Sequence[Plain]]
) -> None:
    sheet = workbook.create_sheet(name)
    sheet.freeze_panes = "A2"

    def text(words: str) -> Cell:
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", words))
        # Left to itself, openpyxl stores "=1+1" as a formula and "#N/A" as an error.
        cell.data_type = "s"
        return cell

    for row in (header, *rows):
        sheet.append([text(each) if isinstance(each, str) else each for each in row])
    for index, column in enumerate(zip(header, *rows, strict=True), start=1):
        longest = max(len(each) for each in column if isinstance(each, str))
        sheet.column_dimensions[get_column_letter(index)].width = min(70, max(10, longest + 2))
        sheet.cell(1, index).font = Font(bold=True)

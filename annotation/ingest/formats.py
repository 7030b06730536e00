"""Reads a file of any known format as one of the project's plain tables."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.errors import UserError
from annotation.ingest.parquet import is_parquet, parquet_records
from annotation.ingest.records import Records, looks_like_json, read_records, table_of
from annotation.ingest.sheets import read_text, text_sheets
from annotation.ingest.tables import Table, column_key, find_table
from annotation.ingest.workbooks import is_workbook, workbook_sheets
from annotation.phrases import listed


@dataclass(frozen=True)
class Kind:
    """A plain table, and the readers of other tools' files that hold the same.

    A reader returns None for a file that is not of its format.
    """

    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...]
    from_lines: Sequence[Callable[[Path, str], Table | None]] = ()
    from_records: Sequence[Callable[[Path, Records], Table | None]] = ()
    from_tables: Sequence[tuple[Collection[str], Callable[[Table], Table]]] = ()
    """Each with the columns by which its header is known."""


def read_table(
    path: Path,
    kind: Kind,
    columns: Mapping[str, str] | None = None,
    given: Collection[str] = (),
) -> Table:
    """`columns` names the file's column for any of the kind's; `given` ones need not be there."""
    columns = {column_key(ours): theirs for ours, theirs in (columns or {}).items()}
    if unknown := columns.keys() - {*kind.required, *kind.optional}:
        raise UserError(
            f"--columns names {listed(sorted(unknown))}, which {kind.name} do not have. Write "
            f"OURS=THEIRS, where OURS is one of: {listed([*kind.required, *kind.optional], 20)}."
        )
    required = [column for column in kind.required if column not in given]
    table = _read(path, kind, [column_key(columns.get(each, each)) for each in required])
    table = table.renamed(columns)
    if not table.rows:
        raise UserError(f"{path} holds no {kind.name}.", table.notes)
    if missing := [column for column in required if not table.has(column)]:
        raise UserError(
            f"{path} does not say the {listed(missing)}. "
            f"It has: {listed(table.columns.values(), 30)}. "
            f"Say which is which with --columns, as in --columns {missing[0]}=NAME."
        )
    return table


def _of_records(path: Path, kind: Kind, records: Records) -> Table:
    known = (read(path, records) for read in kind.from_records)
    return next(filter(None, known), None) or table_of(
        path, ((f"record {number}", record) for number, record in records.items())
    )


def _read(path: Path, kind: Kind, wanted: Sequence[str]) -> Table:
    if is_workbook(path):
        sheets = workbook_sheets(path)
    elif is_parquet(path):
        return _of_records(path, kind, parquet_records(path))
    else:
        text = read_text(path)
        if table := next(filter(None, (read(path, text) for read in kind.from_lines)), None):
            return table
        if looks_like_json(path, text):
            return _of_records(path, kind, read_records(path, text))
        sheets = text_sheets(path, text)

    headers = [wanted, *(header for header, _ in kind.from_tables)]
    table = find_table(
        path,
        sheets,
        lambda keys: any(all(column in keys for column in header) for header in headers),
        ", ".join(wanted),
    )
    if table.has(*wanted):
        return table
    return next(convert(table) for header, convert in kind.from_tables if table.has(*header))

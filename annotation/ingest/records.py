"""JSON files of records: one array, or one record a line."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from annotation.errors import UserError
from annotation.ingest.limits import check_size
from annotation.ingest.names import tidy
from annotation.ingest.tables import Row, Table, column_key

Records = dict[int, dict[str, Any]]
"""By line, or by place in an array, from 1."""

_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")


def looks_like_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in (".json", ".jsonl") or text.lstrip().startswith('{"')


def read_records(path: Path, text: str) -> Records:
    check_size(path, text.count("{") + text.count("["), "JSON objects and lists")
    try:
        if text.lstrip().startswith("["):
            number = 1
            records = dict(enumerate(json.loads(text), start=1))
        else:
            records = {}
            for number, line in enumerate(text.split("\n"), start=1):
                if line.strip():
                    records[number] = json.loads(line)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}, line {number + error.lineno - 1}: this is not valid JSON ({error.msg})."
        ) from error
    except (ValueError, RecursionError):
        raise UserError(f"{path}, line {number}: a value is too long or too deep.") from None
    for number, record in records.items():
        if not isinstance(record, dict):
            raise UserError(f"{path}, record {number}: this is not a JSON object.")
    if not records:
        raise UserError(f"{path} is empty.")
    return records


def table_of(
    path: Path, records: Iterable[tuple[str, Mapping[str, Any]]], notes: Iterable[str] = ()
) -> Table:
    """A table from records, each with the place where the user finds it."""
    columns: dict[str, str] = {}
    rows = []
    for place, record in records:
        cells = {}
        for name, value in record.items():
            columns.setdefault(key := column_key(name), name)
            cells[key] = _as_cell(value)
        if _NO_CHARACTER.search("".join([*cells, *cells.values()])):
            raise UserError(f"{path}, {place}: a \\u escape stands for no character.")
        rows.append(Row(place, cells))
    return Table(path, columns, rows, notes=list(notes))


def _as_cell(value: Any) -> str:
    if isinstance(value, str):
        return tidy(value)
    if isinstance(value, float) and value.is_integer():
        # pandas writes the id 1 as 1.0 once its column has a gap.
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)

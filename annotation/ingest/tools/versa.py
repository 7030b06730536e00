"""VERSA's results: one line a clip, with its `key` and a field for each metric."""

import ast
import math
import re
from pathlib import Path

from annotation.errors import UserError
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Table
from annotation.ingest.tools.addresses import clip_at
from annotation.phrases import listed

_NUMPY_NUMBER = re.compile(r"(?<=': )np\.\w+\(([^()]*)\)")
_NO_NUMBER = re.compile(r"(?<=': )-?(nan|inf)\b")


def read_json(path: Path, records: Records) -> Table | None:
    if not all("key" in record for record in records.values()):
        return None
    fields = [(name, value) for record in records.values() for name, value in record.items()]
    metrics = sorted({name for name, value in fields if type(value) in (int, float)} - {"key"})
    rows = [
        (f"line {line}", {**clip_at(str(record["key"])), **_score(name, record.get(name))})
        for line, record in records.items()
        for name in metrics
    ]
    others = sorted({name for name, _ in fields} - {*metrics, "key"})
    note = f"Passed over the fields of {path} that are not numbers: {listed(others)}."
    return table_of(path, rows, [note] if others else [])


def _score(metric: str, value: object) -> dict[str, object]:
    """A ratio such as SIR is infinite as a rule where there is only one source."""
    if value in (math.inf, -math.inf):
        return {"metric": metric, "value": None, "error": "the value is infinite"}
    return {"metric": metric, "value": value}


def read_printed(path: Path, text: str) -> Table | None:
    """Earlier releases print each line as Python does. It is parsed as a literal, and never run."""
    if not text.startswith("{'key': "):
        return None
    records = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if literal := _NO_NUMBER.sub("None", _NUMPY_NUMBER.sub(r"\1", line.strip())):
            try:
                records[number] = {str(k): v for k, v in ast.literal_eval(literal).items()}
            except (
                SyntaxError,
                ValueError,
                TypeError,
                AttributeError,
                RecursionError,
                MemoryError,
            ):
                raise UserError(f"{path}, line {number}: this is not as VERSA writes it.") from None
    return read_json(path, records)

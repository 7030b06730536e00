"""Scores computed elsewhere, from a table or from VERSA's results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from annotation.ingest.formats import Kind, read_table
from annotation.ingest.names import Names
from annotation.ingest.numbers import NumberColumn
from annotation.ingest.rating_tools import clip_at
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Row, Table
from annotation.model import Score
from annotation.phrases import listed

_LOWER_IS_BETTER = re.compile(
    r"(.*_)?(content|reverb|[wcp]er|mcd|f0rmse|rmse|mae|mse|fad|error|distance)([_@].*)?", re.I
)
_YES, _NO = ("true", "1", "yes"), ("false", "0", "no")


@dataclass(frozen=True)
class MetricRead:
    name: str
    model: str
    """Empty if the file does not say."""
    higher_is_better: bool
    scores: list[Score]


def read_scores(
    path: Path,
    names: Names,
    *,
    metric: str | None = None,
    system: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> tuple[list[MetricRead], list[str]]:
    """The scores of each metric and model, and notes. `metric` and `system` fill in for columns."""
    given = [column for column, value in (("metric", metric), ("system", system)) if value]
    table = read_table(path, _SCORES, columns, given)
    values = NumberColumn(table, "value")
    metrics: dict[tuple[str, str], MetricRead] = {}
    first: dict[tuple[str | None, ...], tuple[str, Score]] = {}
    faults = []
    for row in table.rows:
        try:
            score = _score(row, names, values, metric, system)
        except ValueError as fault:
            faults.append(f"{row.place}: {fault}")
            continue
        key = (score.metric, row.get("model"))
        place, earlier = first.setdefault(
            (*key, score.system, score.item, score.system_b), (row.place, score)
        )
        if earlier is score:
            read = MetricRead(*key, _higher_is_better(row, score.metric), [])
            metrics.setdefault(key, read).scores.append(score)
        elif earlier != score:
            faults.append(f"{row.place} and {place} give one clip two values of {score.metric!r}")
    table.refuse(faults)
    return list(metrics.values()), list(table.notes)


def _score(
    row: Row, names: Names, values: NumberColumn, metric: str | None, system: str | None
) -> Score:
    named = {
        "metric": names.metric(row.get("metric") or metric or ""),
        "system": names.system(system or row.get("system")),
        "item": names.item(row.get("item")),
    }
    if empty := [column for column, name in named.items() if not name]:
        hint = "; give it with --system NAME" if empty == ["system"] else ""
        raise ValueError(f"it has no {' and no '.join(empty)}{hint}")
    value = values.parse(row.get("value"))
    return Score(
        named["metric"],
        named["system"],
        named["item"],
        value,
        reason=None if value is not None else row.get("error") or "the imported file has no value",
        failed=value is None and row.get("failed").casefold() not in _NO,
        system_b=names.system(row.get("system_b")) or None,
    )


def _higher_is_better(row: Row, metric: str) -> bool:
    stated = row.get("higher_is_better").casefold()
    return stated in _YES if stated in _YES + _NO else not _LOWER_IS_BETTER.fullmatch(metric)


def _versa(path: Path, records: Records) -> Table | None:
    """One line a clip: its `key`, then a field for each metric. A run covers one system."""
    if not all("key" in record for record in records.values()):
        return None
    fields = [(name, value) for record in records.values() for name, value in record.items()]
    metrics = {name for name, value in fields if type(value) in (int, float)} - {"key"}
    rows = [
        (f"line {line}", {**clip_at(str(record["key"])), "metric": name, "value": record.get(name)})
        for line, record in records.items()
        for name in sorted(metrics)
    ]
    others = sorted({name for name, _ in fields} - metrics - {"key"})
    note = f"Passed over the fields of {path} that are not numbers: {listed(others)}."
    return table_of(path, rows, [note] if others else [])


_SCORES = Kind(
    "scores",
    required=("system", "item", "metric", "value"),
    optional=("model", "error", "failed", "higher_is_better", "system_b"),
    from_records=(_versa,),
)

"""Scores computed elsewhere, from a long or a wide table, or from VERSA's results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from annotation.errors import UserError
from annotation.ingest.formats import Kind, read_table
from annotation.ingest.limits import check_size
from annotation.ingest.names import Names, folded
from annotation.ingest.numbers import NumberColumn, ScaleColumns, holds_numbers
from annotation.ingest.tables import Row, Table, column_key
from annotation.ingest.tools import versa
from annotation.model import Score
from annotation.phrases import listed
from annotation.questions import Scale

# On a name's words, joined by spaces. `content` and `per` are also in the names of other things.
_LOWER_IS_BETTER = re.compile(
    r"^(content|reverb)$|\bper$|\b([wc]er|mcd|rmse|mae|mse|fad|errors?|distance)\b(?! equal)"
)
# German Excel translates true and false when it saves an export again.
_YES, _NO = ("true", "1", "yes", "wahr"), ("false", "0", "no", "falsch")


@dataclass(frozen=True)
class MetricRead:
    name: str
    model: str
    """Empty if the file does not say."""
    higher_is_better: bool
    scale: Scale | None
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
    table = read_table(path, _SCORES, columns, ["metric", "value", *["system"] * bool(system)])
    if not table.has("value"):
        table = _long(table, metric)
    elif not table.has("metric"):
        metric = metric or (columns or {}).get("value")
    values, scales = NumberColumn(table, "value"), ScaleColumns(table)
    metrics: dict[tuple[str, str], MetricRead] = {}
    first: dict[tuple[str | None, ...], tuple[str, Score]] = {}
    faults = []
    for row in table.rows:
        try:
            score, scale = _score(row, names, values, metric, system), scales.parse(row)
            higher_is_better = _yes(row, "higher_is_better", if_empty=_rises(score.metric))
        except ValueError as fault:
            faults.append(f"{row.place}: {fault}")
            continue
        key = (score.metric, row.get("model"))
        place, earlier = first.setdefault(
            (*key, score.system, score.item, score.system_b), (row.place, score)
        )
        if earlier is score:
            read = MetricRead(*key, higher_is_better, scale, [])
            scores = metrics.setdefault(key, read).scores
            scores.append(score)
            if (score.system_b is None) != (scores[0].system_b is None):
                faults.append(f"{row.place}: {score.metric!r} is of both clips and pairs")
        elif earlier != score:
            faults.append(f"{row.place} and {place} give one clip two values of {score.metric!r}")
    table.refuse(faults)
    notes = list(table.notes)
    if system and (own := sorted({row.get("system") for row in table.rows} - {"", system})):
        notes.append(f"--system {system} replaced what {path} names: {listed(own)}.")
    return list(metrics.values()), notes


@lru_cache
def _rises(metric: str) -> bool:
    """Whether higher is better, to judge by a name such as `WER (%)`, `f0rmse` or `mos ↑`."""
    if "↑" in metric or "↓" in metric:
        return "↑" in metric
    words = re.findall("[a-z]+", folded(metric.partition("@")[0]))
    return not _LOWER_IS_BETTER.search(" ".join(words))


def _score(
    row: Row, names: Names, values: NumberColumn, metric: str | None, system: str | None
) -> Score:
    named = {
        "metric": names.metric(row.get("metric") or metric or ""),
        "system": names.system(system or row.get("system")),
        "item": names.item(row.get("item")),
    }
    if empty := [column for column, name in named.items() if not name]:
        hint = f"; give it with --{empty[0]} NAME" if empty != ["item"] else ""
        raise ValueError(f"it has no {' and no '.join(empty)}{hint}")
    value, system_b = values.parse(row.get("value")), names.system(row.get("system_b"))
    if system_b == named["system"]:
        raise ValueError(f"it compares {system_b!r} with itself")
    return Score(
        named["metric"],
        named["system"],
        named["item"],
        value,
        reason=None if value is not None else row.get("error") or "the imported file has no value",
        failed=value is None and _yes(row, "failed", if_empty=True),
        system_b=system_b or None,
    )


def _yes(row: Row, column: str, *, if_empty: bool) -> bool:
    if (cell := row.get(column).casefold()) and cell not in _YES + _NO:
        raise ValueError(f"{column} is {row.get(column)!r}, and should be true or false")
    return cell in _YES if cell else if_empty


def _long(table: Table, metric: str | None) -> Table:
    """From a table with a column for each metric. `metric` picks one, or names the only one."""
    others = {key: name for key, name in table.columns.items() if key not in _OWN_COLUMNS}
    chosen = {key: name for key, name in others.items() if holds_numbers(table, key)}
    if metric:
        chosen = {key: metric for key in chosen if len(chosen) == 1 or key == column_key(metric)}
    if not chosen or table.has("metric"):
        raise UserError(
            f"{table.path} does not say the value. It has: {listed(table.columns.values(), 30)}. "
            "Say which is which with --columns, as in --columns value=NAME."
        )
    check_size(table.path, len(table.rows) * len(chosen), "lines")
    own = _OWN_COLUMNS & table.columns.keys()
    rows = [
        Row(row.place, {**{k: row.get(k) for k in own}, "metric": name, "value": row.get(key)})
        for row in table.rows
        for key, name in chosen.items()
    ]
    unread = [name for key, name in others.items() if key not in chosen]
    note = f"Passed over these columns of {table.path}: {listed(unread)}."
    return replace(table, rows=rows, notes=[*table.notes, *[note] * bool(unread)])


_SCORES = Kind(
    "scores",
    required=("system", "item", "metric", "value"),
    optional=(
        "model",
        "error",
        "failed",
        "higher_is_better",
        "system_b",
        "scale_low",
        "scale_high",
    ),
    from_lines=(versa.read_printed,),
    from_records=(versa.read_json,),
)
_OWN_COLUMNS = {*_SCORES.required, *_SCORES.optional}

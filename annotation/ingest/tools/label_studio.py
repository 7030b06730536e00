"""Label Studio's JSON and JSON-MIN. Each Rating, Number or numbered Choices is a question."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotation.errors import UserError
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Table
from annotation.ingest.tools import TOOLS_QUESTION
from annotation.ingest.tools.addresses import clip_at, is_audio
from annotation.phrases import counted, listed


def read(path: Path, records: Records) -> Table | None:
    minimal = any({"annotator", "annotation_id"} <= task.keys() for task in records.values())
    if not (minimal or any({"annotations", "data"} <= task.keys() for task in records.values())):
        return None
    rows: list[tuple[str, dict[str, Any]]] = []
    passed_over: list[str] = []
    for number, task in records.items():
        place = f"task {task.get('id', number)}"
        try:
            whole = _in_full(task) if minimal else task
            rows += ((place, row) for row in _ratings(whole, place, passed_over))
        except (KeyError, TypeError, AttributeError, ValueError):
            raise UserError(f"{path}, {place}: this is not as Label Studio exports it.") from None
    note = f"Passed over {counted(len(passed_over), 'answer')} of {path}: {listed(passed_over)}."
    return table_of(path, rows, [note] if passed_over else [])


def _in_full(record: dict[str, Any]) -> dict[str, Any]:
    """JSON-MIN is flat: only their place between `id` and `annotator` tells answers from data."""
    keys = list(record)
    between = keys[keys.index("id") + 1 : keys.index("annotator")]
    # Where the task's own data has an `id`, some of its other fields lie there too.
    answered = [k for k in between if k not in ("system", "item") and not is_audio(record[k])]
    result = [
        {"from_name": name, "value": value}
        for name in answered
        for value in (record[name] if isinstance(record[name], list) else [record[name]])
    ]
    return {
        "data": {key: value for key, value in record.items() if key not in answered},
        "annotations": [{"completed_by": record["annotator"], "result": result}] if result else [],
    }


def _ratings(task: Any, place: str, passed_over: list[str]) -> Iterator[dict[str, Any]]:
    data = task["data"]
    files = list(filter(is_audio, data.values()))
    # An uploaded file is renamed, and its folder is the project's number.
    clip = clip_at(files[0]) if len(files) == 1 and "/upload/" not in files[0] else {}
    answers = [each for each in task["annotations"] if not each.get("was_cancelled")]
    if not answers or len(answers) < len(task["annotations"]):
        passed_over.append(f"{place} (skipped)")
    for annotation in answers:
        rater = annotation["completed_by"]
        if isinstance(rater, dict):
            rater = rater.get("email") or rater["id"]
        for result in annotation["result"]:
            question, score = result.get("from_name"), _score(result.get("value", {}))
            if score is None:
                passed_over.append(f"{place} ({question} is not a rating)")
            else:
                yield {**clip, **data, "rater": rater, TOOLS_QUESTION: question, "score": score}


def _score(value: Any) -> Any:
    match value:
        case {"start": _}:
            return None
        case {"rating": number} | {"number": number}:
            return number
        case {"choices": [str(choice)]} | str(choice):
            # JSON-MIN writes a choice and a comment alike, so a number and a word will not do.
            after = "" if isinstance(value, dict) else r"\s*($|[-–:.)(=] ?\D)"
            opening = re.match(rf"\s*([+-]?\d+(?:\.\d+)?){after}", choice)
            return opening and opening[1]
    return None

"""The results of other listening-test tools, as the plain ratings table."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from annotation.errors import UserError
from annotation.ingest.names import without_extension
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Table
from annotation.phrases import counted, listed

# webMUSHRA's own columns. Those between the test's id and the trial's are the lab's questionnaire.
WEBMUSHRA_MUSHRA = ("session_test_id", "trial_id", "rating_stimulus", "rating_score")
WEBMUSHRA_LIKERT = ("session_test_id", "trial_id", "stimuli", "stimuli_rating")
P808 = ("workerid", "file", "vote")

_VOICEMOS_RATING = re.compile(r"([^,]+),([^,]+),([^,]*),[^,]*,[^,_]*_[^,_]*_([^,_]+)_[^,]*")
_VOICEMOS_MEAN = re.compile(r"(sys\w+-utt\w+\.wav),([^,]*)")


def clip_at(address: str) -> dict[str, str]:
    """System and item from a path or URL that ends in `<system>/<item>.<extension>`."""
    parts = urlsplit(address) if re.match(r"\w+://|/data/", address) else None
    # Label Studio serves a local file as /data/local-files/?d=<path>.
    path = parse_qs(parts.query).get("d", [unquote(parts.path)])[0] if parts else address
    *folders, name = re.split(r"[/\\]", path)
    return {"system": folders[-1] if folders else "", "item": without_extension(name)}


def webmushra(table: Table) -> Table:
    """`mushra.csv`, and the `lss.csv` and `lms.csv` of Likert pages. A page's id is the item."""
    mushra = table.has(*WEBMUSHRA_MUSHRA)
    _, item, system, score = WEBMUSHRA_MUSHRA if mushra else WEBMUSHRA_LIKERT
    keys = list(table.columns)
    who = keys[keys.index("session_test_id") + 1 : keys.index(item)]
    who = ["session_uuid"] if "session_uuid" in who else who
    scale = {"scale_low": 0, "scale_high": 100} if mushra else {}
    rows = []
    for row in table.rows:
        rater = {"rater": " ".join(filter(None, map(row.get, who)))} if who else {}
        plain = {"system": row.get(system), "item": row.get(item), "score": row.get(score)}
        rows.append((row.place, {**row.cells, **rater, **plain, **scale}))
    return table_of(table.path, rows)


def p808(table: Table) -> Table:
    """The P.808 toolkit's votes per worker. The system is the condition, or else the folder."""
    rows = []
    for row in table.rows:
        clip = clip_at(row.get("file"))
        clip["system"] = row.get("condition_num") or clip["system"]
        plain = {"rater": row.get("workerid"), "score": row.get("vote"), **clip}
        rows.append((row.place, {**row.cells, **plain}))
    return table_of(table.path, rows)


def voicemos(path: Path, text: str) -> Table | None:
    """TRAINSET, DEVSET and TESTSET, with every rating; or `*_mos_list.txt`, with means."""
    lines = [
        (f"line {at}", s) for at, line in enumerate(text.split("\n"), 1) if (s := line.strip())
    ]
    layouts = (_VOICEMOS_RATING, _VOICEMOS_MEAN)
    layout = next((each for each in layouts if lines and each.fullmatch(lines[0][1])), None)
    if layout is None or ".wav," not in lines[0][1]:
        return None
    rows = []
    for place, line in lines:
        if not (match := layout.fullmatch(line)):
            raise UserError(f"{path}, {place}: this is not laid out like the first line.")
        if layout is _VOICEMOS_RATING:
            system, file, score, rater = match.groups()
        else:
            (file, score), rater = match.groups(), "mean of listeners"
            system = file.partition("-")[0]
        item = file.removeprefix(f"{system}-")
        rows.append((place, {"rater": rater, "system": system, "item": item, "score": score}))
    means = [
        f"{path} holds only each clip's mean, so it is read as one rater, 'mean of listeners'."
    ]
    return table_of(path, rows, means if layout is _VOICEMOS_MEAN else [])


def label_studio(path: Path, records: Records) -> Table | None:
    """The full JSON export. Each Rating, Number or numbered Choices control is a question."""
    if not any("annotations" in task and "data" in task for task in records.values()):
        return None
    rows: list[tuple[str, dict[str, Any]]] = []
    passed_over: list[str] = []
    for number, task in records.items():
        place = f"task {task.get('id', number)}"
        try:
            rows += ((place, row) for row in _task_ratings(task, place, passed_over))
        except (KeyError, TypeError, AttributeError):
            raise UserError(f"{path}, {place}: this is not as Label Studio exports it.") from None
    note = f"Passed over {counted(len(passed_over), 'answer')} of {path}: {listed(passed_over)}."
    return table_of(path, rows, [note] if passed_over else [])


def _task_ratings(task: Any, place: str, passed_over: list[str]) -> Iterator[dict[str, Any]]:
    data = task["data"]
    files = [v for v in data.values() if isinstance(v, str) and _is_audio(v)]
    clip = clip_at(files[0]) if len(files) == 1 else {}
    if files and "/upload/" in files[0]:
        # An uploaded file is renamed, and its folder is the project's number.
        clip = {}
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
                yield {**clip, **data, "rater": rater, "question": question, "score": score}


def _is_audio(address: str) -> bool:
    return bool(re.search(r"\.(wav|flac|mp3|ogg|opus)($|[?&])", address, re.IGNORECASE))


def _score(value: Any) -> Any:
    if "start" in value:
        return None
    if len(choices := value.get("choices", [])) == 1:
        number = re.match(r"\s*([+-]?\d+(?:\.\d+)?)", choices[0])
        return number and number[1]
    return value.get("rating", value.get("number"))

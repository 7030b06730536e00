"""A lead's own questions, and their own wording for built-in ones, from a TOML file."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotation.errors import UserError
from annotation.ingest.sheets import read_text
from annotation.questions import BUILT_IN, Question, Scale, Words

_KEYS = {"wording", "low", "high", "step", "paired", "labels"}
# The rater's keyboard answers with one digit and a half.
_MOST_STEPS = 11


def read_questions(path: Path) -> dict[str, Question]:
    try:
        tables = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from error
    questions, faults = {}, []
    for name, table in tables.items():
        try:
            questions[name] = _question(name, table)
        except (ValueError, TypeError) as fault:
            faults.append(f"[{name}]: {fault}")
    if faults:
        raise UserError(f"{path} has questions that cannot be asked.", faults)
    return questions


def _question(name: str, table: Any) -> Question:
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError("a name has only letters, digits, - and _")
    if not isinstance(table, dict) or table.keys() - _KEYS:
        raise ValueError(f"expected a table with some of: {', '.join(sorted(_KEYS))}")
    if name not in BUILT_IN and "wording" not in table:
        raise ValueError("it needs a wording")
    base = BUILT_IN.get(name, Question(name, Scale(1, 5), Words("", "")))
    scale = replace(
        base.scale, **{k: float(table[k]) for k in ("low", "high", "step") if k in table}
    )
    paired = bool(table.get("paired", base.paired))
    if not (scale.step > 0 and 1 <= (scale.high - scale.low) / scale.step < _MOST_STEPS):
        raise ValueError(f"a scale has 2 to {_MOST_STEPS} steps")
    if scale.step not in (0.5, 1) or scale.steps[-1] != scale.high:
        raise ValueError("a scale goes from low to high in steps of 1 or 0.5")
    if paired and scale.low != -scale.high:
        raise ValueError("a paired scale has 0 in its middle, as with low = -3 and high = 3")
    labels = base.labels if scale == base.scale else {}
    if "labels" in table:
        labels = {float(value): _words(words) for value, words in dict(table["labels"]).items()}
    if labels.keys() - set(scale.steps):
        raise ValueError("a label is for a value that is not a step of the scale")
    wording = _words(table["wording"]) if "wording" in table else base.wording
    return Question(name, scale, wording, labels, paired)


def _words(written: Any) -> Words:
    match written:
        case str(text):
            return Words(text, text)
        case {"en": str(en), "zh": str(zh)}:
            return Words(en, zh)
    raise ValueError('words are "text", or {en = "text", zh = "文字"}')

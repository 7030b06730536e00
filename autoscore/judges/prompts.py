"""Rubrics, which are text files with a version in their names, and the prompts made from them."""

import hashlib
import json
import re
from functools import cache
from importlib.resources import files
from string import Template

from autoscore.judges.calls import Audio

_AUDIO_MARK = "<audio>"


@cache
def _rubric(name: str) -> str:
    return (files(__package__) / "rubrics" / f"{name}.txt").read_text(encoding="utf-8")


def rubric_settings(name: str) -> dict[str, str]:
    """With a digest, so that scores from before and after an edit are never pooled."""
    return {"rubric": name, "rubric_hash": hashlib.sha256(_rubric(name).encode()).hexdigest()[:8]}


def prompt(rubric: str, *audio: Audio, **texts: str) -> tuple[str | Audio, ...]:
    """The rubric with audio at its marks and the texts filled in.

    A paragraph about a text that is empty is left out.
    """
    given = {name: _as_data(text) for name, text in texts.items() if text.strip()}
    paragraphs = [
        paragraph
        for paragraph in _rubric(rubric).split("\n\n")
        if given.keys() >= set(Template(paragraph).get_identifiers())
    ]
    first, *rest = (
        Template(piece).substitute(given).strip()
        for piece in "\n\n".join(paragraphs).split(_AUDIO_MARK)
    )
    return (first, *(part for pair in zip(audio, rest, strict=True) for part in pair))


def _as_data(text: str) -> str:
    """One quoted line, which holds neither a verdict to echo nor a chat template's own marks."""
    text = re.sub(r"(?i)(?<![a-z])(score|output [ab])[\s*_`\]]*[:：]", r"\1,", text)
    return json.dumps(text.strip().replace("<|", "< |"), ensure_ascii=False)

"""A script as it was read aloud: each word with its time, and with what became of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from annotation.script import Turn

_ADDED = ("insertion", "repetition")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_BETWEEN_CHARACTERS = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")


class Word(NamedTuple):
    """A word as it is written, or a run of words that were said and are not in the script."""

    turn: int
    start: int
    end: int
    """Where it lies in its turn's text. Added words have no width, and come at this place."""
    kind: str
    heard: str
    start_s: float
    end_s: float
    units: int = 1
    """How many of the error rate's words or characters share its fate."""


def words_of(turns: Sequence[Turn], aligned: Sequence[Sequence[Any]]) -> list[Word]:
    """From the `content` metric's evidence, whose units are normalised: `21` may be three."""
    return list(_words(turns, aligned))


def _words(turns: Sequence[Turn], aligned: Sequence[Sequence[Any]]) -> Iterator[Word]:
    written = False
    for (turn, offset, added), group in groupby(aligned, lambda w: (w[5], w[6], w[0] in _ADDED)):
        kinds, _, heard, starts_s, ends_s, *_ = zip(*group, strict=True)
        found = _WORD.match(turns[turn].text, offset)
        end = found.end() if found else offset
        wrong = [kind for kind in kinds if kind != "correct"]
        kind = wrong[0] if wrong else "correct"
        if kind == "omission" and any(heard):
            kind = "substitution"
        # Added words carry the place of the word before them, or of the first if there is none.
        place = (offset, end) if not added else (end, end) if written else (offset, offset)
        said = _BETWEEN_CHARACTERS.sub("", " ".join(filter(None, heard)))
        yield Word(turn, *place, kind, said, starts_s[0], ends_s[-1], len(wrong or kinds))
        written |= not added


def word_at(words: Sequence[Word], at_s: float) -> int | None:
    """The last to have begun, of those that were said."""
    index = bisect_right(words, at_s, key=lambda word: word.start_s) - 1
    while index >= 0 and words[index].kind == "omission":
        index -= 1
    return index if index >= 0 else None


def same_place_s(words: Sequence[Word], at_s: float, others: Sequence[Word]) -> float:
    """When another reading reaches the word that this one is at, or would have, if it skips it."""
    if (index := word_at(words, at_s)) is None:
        return 0.0
    here = words[index]
    later = (w for w in others if w.kind not in _ADDED and (w.turn, w.end) >= (here.turn, here.end))
    return next(later, others[-1]).start_s

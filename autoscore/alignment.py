"""A script beside what was heard, word by word and in time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from autoscore.metric import Clip
from autoscore.sound import Word
from autoscore.text import language_of, pieces_of, tokens_of

Kind = Literal["correct", "substitution", "omission", "insertion", "repetition"]

_ALIKE = 0.7


class AlignedWord(NamedTuple):
    kind: Kind
    script: str
    """Normalised; empty for an insertion or a repetition."""
    heard: str
    """Normalised; empty for an omission, which takes no time and lies where it was due."""
    start_s: float
    end_s: float
    turn: int
    offset: int
    """Where it begins in its turn's text. An added word has the place of the word before it."""


class _Written(NamedTuple):
    text: str
    turn: int
    offset: int


def written_words(clip: Clip) -> list[_Written]:
    words = []
    for index, turn in enumerate(clip.turns):
        pieces = pieces_of(turn.text)
        ends = list(accumulate(map(len, pieces)))
        for text, piece in tokens_of(pieces, language_of(clip)):
            words.append(_Written(text, index, ends[piece] - len(pieces[piece].lstrip())))
    return words


def align(clip: Clip, transcript: Sequence[Word]) -> list[AlignedWord]:
    """An alignment with the fewest edits, for a clip whose script has at least one word."""
    script = written_words(clip)
    tokens = tokens_of([word.text for word in transcript], language_of(clip))
    heard = [transcript[piece]._replace(text=text) for text, piece in tokens]

    aligned, now_s, last = [], heard[0].start_s if heard else 0.0, script[0]
    for written_at, heard_at in _pairs([w.text for w in script], [w.text for w in heard]):
        written = last._replace(text="") if written_at is None else script[written_at]
        said = Word("", now_s, now_s) if heard_at is None else heard[heard_at]
        kind: Kind = "correct" if written.text == said.text else "substitution"
        kind = "omission" if not said.text else "insertion" if not written.text else kind
        times_s = round(said.start_s, 2), round(said.end_s, 2)
        aligned.append(AlignedWord(kind, written.text, said.text, *times_s, *written[1:]))
        now_s, last = said.end_s, written
    return list(_mark_repetitions(aligned))


def _pairs(script: list[str], heard: list[str]) -> Iterator[tuple[int | None, int | None]]:
    steps = [
        block.tag
        for block in Levenshtein.opcodes(script, heard)
        for _ in range(max(block.src_end - block.src_start, block.dest_end - block.dest_start))
    ]
    # A stray "the" can split a dropped sentence in two at no cost. Sliding gaps rejoins them.
    steps = _slide_gaps(_slide_gaps(steps[::-1], script[::-1], heard[::-1])[::-1], script, heard)
    written, said = count(), count()
    for step in steps:
        yield None if step == "insert" else next(written), None if step == "delete" else next(said)


def _slide_gaps(steps: list[str], script: list[str], heard: list[str]) -> list[str]:
    """Move each run of omitted or added words as far on as it goes without another edit."""
    slid: list[str] = []
    gap: list[str] = []
    written = said = 0
    for step in steps:
        words, at = (script, written) if gap[:1] == ["delete"] else (heard, said)
        if step == "equal" and words[at - len(gap)] == words[at]:
            slid.append(step)
        elif step in gap[:1]:
            gap.append(step)
        elif step in ("delete", "insert"):
            slid, gap = slid + gap, [step]
        else:
            slid, gap = [*slid, *gap, step], []
        written += step != "insert"
        said += step != "delete"
    return slid + gap


def _mark_repetitions(words: list[AlignedWord]) -> Iterator[AlignedWord]:
    """Added words are a repetition if they are much like the words just before or after them."""
    said = [word.heard for word in words if word.heard]
    at = 0
    for added, group in groupby(words, lambda word: word.kind == "insertion"):
        run = list(group)
        end = at + sum(bool(word.heard) for word in run)
        repeated = added and any(
            Indel.normalized_similarity(said[at:end], said[max(0, at - by) : end - by]) >= _ALIKE
            or Indel.normalized_similarity(said[at:end], said[at + by : end + by]) >= _ALIKE
            # A phrase said three times over repeats at a shorter distance than the run's length.
            for by in {len(run), *range(1, min(len(run), 60))}
        )
        yield from (word._replace(kind="repetition") if repeated else word for word in run)
        at = end

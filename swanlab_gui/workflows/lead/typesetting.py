"""A script as runs of like lettering. Done in the window, an hour of words would stall it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from annotation.script import Turn
from swanlab_gui.workflows.lead.reading import Word

SPEAKER, PLAIN = "speaker", "correct"


class Run(NamedTuple):
    kind: str
    text: str


@dataclass(frozen=True, slots=True)
class Typeset:
    paragraphs: Sequence[Sequence[Run]] = ()
    words: Sequence[Word] = ()
    spans: Sequence[tuple[int, int]] = ()
    """Each word's place as Qt counts: in UTF-16, with one for the end of a paragraph."""


def typeset(turns: Sequence[Turn], words: Sequence[Word] = ()) -> Typeset:
    by_turn = {turn: list(own) for turn, own in groupby(words, lambda word: word.turn)}
    paragraphs, spans, place = [], [], 0
    for index, turn in enumerate(turns):
        pieces = list(_pieces(turn, by_turn.get(index, ())))
        for piece, is_word in pieces:
            end = place + len(piece.text.encode("utf-16-le", "surrogatepass")) // 2
            spans += [(place, end)] * is_word
            place = end
        place += 1
        runs = groupby((piece for piece, _ in pieces), lambda piece: piece.kind)
        paragraphs.append([Run(kind, "".join(each.text for each in run)) for kind, run in runs])
    return Typeset(paragraphs, words, spans)


def _pieces(turn: Turn, words: Sequence[Word]) -> Iterator[tuple[Run, bool]]:
    """What lies between two words of one fate is lettered like them."""
    if turn.speaker:
        yield Run(SPEAKER, f"{turn.speaker}  "), False
    done, last = 0, PLAIN
    for word in words:
        start, added = max(word.start, done), word.start == word.end
        between = turn.text[done:start] + " " * (added and word.end > 0)
        yield Run(word.kind if word.kind == last else PLAIN, between), False
        yield Run(word.kind, word.heard if added else turn.text[start : word.end]), True
        if word.end == 0:
            yield Run(PLAIN, " "), False
        done, last = max(done, word.end), word.kind
    yield Run(PLAIN, turn.text[done:]), False

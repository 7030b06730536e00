"""Scripts and transcripts in one spelling, so that only what is said can differ."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from autoscore.metric import Clip
from autoscore.spelling import chinese, english_words

_HAN = "\u3007\u3400-\u9fff\U00020000-\U0002ffff"
_CODES = {"english": "en", "chinese": "zh", "mandarin": "zh"}
_UNSPACED = {"zh", "ja", "japanese", "th", "thai", "yue", "cantonese", "lo", "my", "km"}
# Directions to a synthesiser and a recogniser's marks: [laughs], <break/>, <|zh|>.
_TAG = re.compile(r"\[[^\[\]]{1,30}\]|<[|/a-zA-Z][^<>]{0,40}>")


class Token(NamedTuple):
    """A word, or a character in a language that is written without spaces."""

    text: str
    piece: int
    """Which of the pieces of the original text it came from."""


def language_of(clip: Clip) -> str:
    """The stated language; else Chinese if the script has more characters than English words."""
    if clip.language:
        stated = re.split("[-_]", clip.language.casefold())[0]
        return _CODES.get(stated, stated)
    script = " ".join(turn.text for turn in clip.turns)
    mostly_han = len(re.findall(f"[{_HAN}]", script)) > len(re.findall("[A-Za-z]+", script))
    return "zh" if mostly_han else "en"


def unit_of(language: str) -> str:
    return "character" if language in _UNSPACED else "word"


def pieces_of(text: str) -> list[str]:
    """Split into words and Chinese characters, each with the space before it."""
    return re.findall(rf"\s*(?:[{_HAN}]|[^\s{_HAN}]+)", text)


def normalise(text: str, language: str) -> list[str]:
    """The units that an error rate counts, without case, punctuation or ways to write a number."""
    text = _TAG.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    # Soft hyphens and zero-width marks, which come along with pasted text.
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    if language == "en":
        return english_words(text)
    if language == "zh":
        text = chinese(text)
    text = "".join(each if unicodedata.category(each)[0] in "LMN" else " " for each in text)
    return list("".join(text.split())) if language in _UNSPACED else text.split()


def tokens_of(pieces: Sequence[str], language: str) -> list[Token]:
    """Normalise the pieces as one text, and trace each unit back to the piece that it came from.

    Pieces cannot be normalised one by one: `twenty` and ` one` are together `21`.
    """
    whole = normalise("".join(pieces), language)
    apart = [
        Token(text, index)
        for index, piece in enumerate(pieces)
        for text in _normalise_piece(piece, language)
    ] or [Token("", 0)]
    tokens = []
    for block in Levenshtein.opcodes(whole, [token.text for token in apart]):
        for index in range(block.src_start, block.src_end):
            nearest = min(block.dest_start + index - block.src_start, max(0, block.dest_end - 1))
            tokens.append(Token(whole[index], apart[nearest].piece))
    return tokens


_normalise_piece = lru_cache(maxsize=50_000)(normalise)

"""Scripts and transcripts in one spelling, so that only what is said can differ."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import cn2an
import opencc
from rapidfuzz.distance import Levenshtein
from whisper_normalizer.english import EnglishTextNormalizer

from autoscore.metric import Clip

_HAN = "\u3007\u3400-\u9fff\U00020000-\U0002ffff"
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
        return re.split("[-_]", clip.language.casefold())[0]
    script = " ".join(turn.text for turn in clip.turns)
    chinese = len(re.findall(f"[{_HAN}]", script)) > len(re.findall("[A-Za-z]+", script))
    return "zh" if chinese else "en"


def unit_of(language: str) -> str:
    return "character" if language in _UNSPACED else "word"


def pieces_of(text: str) -> list[str]:
    """Split into words and Chinese characters, each with the space before it."""
    return re.findall(rf"\s*(?:[{_HAN}]|[^\s{_HAN}]+)", text)


def normalise(text: str, language: str) -> list[str]:
    """The units that an error rate counts, without case, punctuation or ways to write a number."""
    text = _TAG.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    if language == "en":
        # Whisper's normaliser drops what is in brackets, though a voice reads it out.
        text = re.sub(r"[()<>\[\]]", " ", text.replace("’", "'").replace("&", " and "))
        words = _english()(re.sub(r"(^|\W)'+|'+(?=\W|$)", r"\1", text)).split()
        return [word for word in words if any(character.isalnum() for character in word)]
    if language == "zh":
        text = _chinese_numbers(_simplifier()(text))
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


def _chinese_numbers(text: str) -> str:
    """Digits become the characters that are spoken, so a number weighs as much as its syllables."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("°c", "摄氏度")
    text = re.sub(r"(?<!\d)(\d{1,2}):00(?!\d)", r"\1点", text)
    text = re.sub(r"(?<!\d)(\d{1,2}):(\d\d)(?!\d)", r"\1点\2", text)
    text = re.sub(r"(?<=\d)[-~](?=\d)", "到", text)
    text = re.sub(r"(?<=[a-z])-(?=\d)", "", text)
    # Telephone numbers and codes are read digit by digit.
    text = re.sub(
        r"(?<![\d.])(0\d+|\d{11,})(?![\d月日号])",
        lambda number: "".join("零一二三四五六七八九"[int(digit)] for digit in number[0]),
        text,
    )
    # cn2an would read "10年" as the year 一零, though with under four digits it is a duration.
    text = re.sub(r"(?<!\d)(\d{1,3})(?=年)", r"\1 ", text)
    return str(cn2an.transform(text, "an2cn")).translate(str.maketrans("两〇幺", "二零一"))


@cache
def _english() -> Callable[[str], str]:
    normaliser: Callable[[str], str] = EnglishTextNormalizer()
    return normaliser


@cache
def _simplifier() -> Callable[[str], str]:
    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert

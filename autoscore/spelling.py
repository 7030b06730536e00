"""One way to write what is said in English and in Chinese. The text comes in lower case."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import cn2an
import opencc
from whisper_normalizer.english import EnglishTextNormalizer

_Rules = Sequence[tuple[str, str]]

_RANGE = r"(?<![\d.-])(\d+(?:\.\d+)?%?)[-–~](?=\d+(?![\d-]))"
# What Whisper's normaliser would leave different, though it is said alike.
_ENGLISH: _Rules = [
    ("’", "'"),
    ("&", " and "),
    # It drops what is in brackets, though a voice reads that out.
    (r"[()<>\[\]]", " "),
    (r"(^|\W)'+|'+(?=\W|$)", r"\1"),
    (r"(?<=\b[a-z])\.(?=[a-z]\b)", ""),
    (r"\bok\b", "okay"),
    (r"\bno\. ?(?=\d)", "number "),
    (r"\ba(?= (hundred|thousand|million|billion)\b)", "one"),
    (r"\b(\d{1,2}):00(?!\d)", r"\1"),
    (r"\b(\d{1,2}):(\d\d)(?!\d)", r"\1\2"),
    (_RANGE, r"\1 to "),
    (r"(?<!\S)[-−](?=\d)", "minus "),
    (r"° ?c\b", " degrees celsius"),
    (r"° ?f\b", " degrees fahrenheit"),
    ("°", " degrees "),
]
# It reads across punctuation, and would take "three, two, one" for 321.
_END_OF_CLAUSE = re.compile(r'(?:[.:;!?]|(?<!hundred)(?<!thousand)(?<!illion),)["”]?\s|—|--')

_CHINESE: _Rules = [
    (r"(?<=\d),(?=\d{3})", ""),
    (r"(?<!\d)(\d{4})[-/](\d\d?)[-/](\d\d?)(?!\d)", r"\1年\2月\3日"),
    (r"(?<!\d)(\d{1,2}):00(?!\d)", r"\1点"),
    (r"(?<!\d)(\d{1,2}):(\d\d)(?!\d)", r"\1点\2"),
    # What is no time of day is a ratio, such as a game's score.
    (r"(?<![\d点])(\d+):(?=\d)", r"\1比"),
    (_RANGE, r"\1到"),
    (r"(?<=[a-z\d])-(?=\d)", " "),
    (r"[-−](?=[\d.]+(度|摄氏度|°))", "零下"),
    ("°c", "摄氏度"),
    (r"¥([\d.]*\d[万亿]?)元?", r"\1元"),
    # cn2an would read "10年" as the year 一零, though with under four digits it is a duration.
    (r"(?<!\d)(\d{1,3})(?=年)", r"\1 "),
]
_READ_DIGIT_BY_DIGIT = re.compile(r"(?<![\d.])(0\d+|\d{11,}|\d{4}(?=[到至]\d{4}年))(?![\d月日号])")
# Two ways to write a number, and two Traditional forms that OpenCC leaves as they are.
_VARIANTS = str.maketrans("两〇幺著妳", "二零一着你")


def english_words(text: str) -> list[str]:
    """Numbers become digits, contractions are written out, and spelling is American."""
    clauses = _END_OF_CLAUSE.split(_rewritten(text, _ENGLISH))
    words = " ".join(map(_english(), clauses)).split()
    return [word for word in words if any(character.isalnum() for character in word)]


def chinese(text: str) -> str:
    """Simplified, with digits as the characters spoken, so a number weighs as its syllables do."""
    text = _READ_DIGIT_BY_DIGIT.sub(
        lambda number: "".join("零一二三四五六七八九"[int(digit)] for digit in number[0]),
        _rewritten(_simplifier()(text), _CHINESE),
    )
    return str(cn2an.transform(text, "an2cn")).translate(_VARIANTS)


def _rewritten(text: str, rules: _Rules) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


@cache
def _english() -> Callable[[str], str]:
    normaliser: Callable[[str], str] = EnglishTextNormalizer()
    return normaliser


@cache
def _simplifier() -> Callable[[str], str]:
    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert

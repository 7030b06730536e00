"""The names that people give to languages."""

import re

_LANGUAGES = {
    "en": re.compile(r"en([-_].*)?|eng|english|englisch|英文|英语"),
    "zh": re.compile(r"zh([-_].*)?|zho|chi|cmn|cn|chinese|chinesisch|mandarin|中文|汉语|普通话"),
}


def language_code(name: str) -> str:
    """`en` or `zh` for any of their usual names; another language stays as it was written."""
    folded = name.casefold()
    return next((code for code, names in _LANGUAGES.items() if names.fullmatch(folded)), name)

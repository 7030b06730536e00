"""Names of systems, items, raters and questions, as files spell them and as a study does."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from annotation.phrases import listed
from annotation.questions import BUILT_IN

_AUDIO_EXTENSION = re.compile(r"\.(wav|flac|mp3|ogg|opus)$", re.IGNORECASE)
_INVISIBLE = re.compile("[\ufeff\u200b\u2060]")


def tidy(text: str) -> str:
    """Without what cannot be seen: stray spaces, and the decomposed accents of macOS file names."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def folded(text: str) -> str:
    """For comparing: without letter case, or the full-width letters of a Chinese keyboard."""
    return unicodedata.normalize("NFKC", text).casefold()


def without_extension(file_name: str) -> str:
    return _AUDIO_EXTENSION.sub("", file_name)


class Names:
    """Resolves a name that differs only in case or spacing to the study's, or to its first use."""

    def __init__(
        self,
        *,
        clips: Collection[tuple[str, str]] = (),
        items: Iterable[str] = (),
        raters: Iterable[str] = (),
        questions: Iterable[str] = (),
        metrics: Iterable[str] = (),
    ) -> None:
        self.system = _Spellings(system for system, _ in clips)
        self._item = _Spellings([*(item for _, item in clips), *items])
        self.rater = _Spellings(raters)
        self.question = _Spellings([*BUILT_IN, *questions])
        self.metric = _Spellings(metrics)

    def item(self, name: str) -> str:
        """An item may be written as its file is named."""
        return self._item(name if name in self._item.resolved else without_extension(name))

    def notes(self) -> list[str]:
        respelled = [
            f"{written!r} as {name!r}"
            for kind in (self.system, self._item, self.rater, self.question, self.metric)
            for written, name in kind.resolved.items()
            if written != name
        ]
        return [f"Read {listed(respelled)}."] if respelled else []


class _Spellings:
    def __init__(self, known: Iterable[str]) -> None:
        self.resolved = {name: name for name in known}
        self._by_key = {self._key(name): name for name in self.resolved}

    def __call__(self, name: str) -> str:
        if name not in self.resolved:
            self.resolved[name] = self._by_key.setdefault(self._key(name), name)
        return self.resolved[name]

    @staticmethod
    def _key(name: str) -> str:
        return " ".join(folded(name).split())


def lost_zeros(new_items: Iterable[str], known_items: Iterable[str]) -> list[str]:
    """Items such as `1` beside a known `001`, which is what a spreadsheet makes of such an id."""
    padded = {item.lstrip("0"): item for item in known_items if item.isdecimal()}
    return [
        f"{item!r} is not {padded[item.lstrip('0')]!r}"
        for item in new_items
        if item.isdecimal() and padded.get(item.lstrip("0"), item) != item
    ]

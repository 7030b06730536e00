"""Finds the clips in a folder of `<system>/<item>.<extension>`."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from annotation.errors import UserError
from annotation.ingest.names import tidy
from annotation.phrases import listed

# What operating systems and archivers leave behind, besides names that start with a dot.
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}


@dataclass(frozen=True)
class Found:
    files: Mapping[tuple[str, str], str]
    """The path of each system's item, relative to the folder."""
    ambiguous: Mapping[tuple[str, str], list[str]]
    """Clips with several files, of which none is used."""
    passed_over: list[str]
    """Files and folders that are not clips."""


def find_clips(folder: Path, extensions: Collection[str]) -> Found:
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    paths: dict[tuple[str, str], list[str]] = defaultdict(list)
    passed_over = []
    for system in _entries(folder):
        if not system.is_dir():
            if system.suffix.lower() in extensions:
                passed_over.append(system.name)
            continue
        # WildSpeech-Bench's code saves a system's answers in a folder of this name.
        for entry in _entries(system, unfolding="wavs"):
            relative = entry.relative_to(folder).as_posix()
            if entry.suffix.lower() in extensions and not entry.is_dir() and _is_text(relative):
                paths[tidy(system.name), tidy(entry.stem)].append(relative)
            elif entry.suffix.lower() != ".rttm":  # Speaker turns, which belong beside their clip.
                passed_over.append(relative)
    if not paths:
        raise UserError(
            f"{folder} has no clips. It should hold a folder for each system, and in it a file for "
            f"each item, as in my-system/001.wav ({', '.join(extensions)}).",
            [f"passed over: {listed(map(_printable, passed_over))}"] if passed_over else [],
        )
    return Found(
        {clip: found[0] for clip, found in paths.items() if len(found) == 1},
        {clip: found for clip, found in paths.items() if len(found) > 1},
        [_printable(path) for path in passed_over],
    )


def _entries(folder: Path, unfolding: str = "") -> list[Path]:
    return sorted(
        found
        for entry in folder.iterdir()
        if not entry.name.startswith(".") and entry.name.lower() not in _LITTER
        for found in (_entries(entry) if entry.name == unfolding and entry.is_dir() else [entry])
    )


def _is_text(name: str) -> bool:
    """A name unpacked from an archive in another encoding is not, and cannot be stored."""
    return _printable(name) == name


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()

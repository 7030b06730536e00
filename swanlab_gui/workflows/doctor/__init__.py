"""Checks of what this machine can do, each with the cure for what it cannot."""

import io
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from multiprocessing.connection import Connection


class State(StrEnum):
    OK = "ok"
    LACKING = "lacking"
    """Not every machine needs it: a server has no sound, and a rater's laptop no models."""
    BROKEN = "broken"


@dataclass(frozen=True, slots=True)
class Finding:
    state: State
    words: str
    cure: str = ""


Probe = Callable[[], Iterable[Finding]]


def in_child(probe: Probe, cure: str, within_s: float = 60) -> Iterator[Finding]:
    """Qt, PortAudio and CUDA can abort or hang a process, which is then itself the finding."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(probe, cure, theirs), daemon=True)
    child.start()
    theirs.close()
    said = ""
    try:
        while ours.poll(within_s):
            match ours.recv():
                case None:
                    return
                case Finding() as finding:
                    yield finding
                case str(words):
                    said = said or f": {words}"
        yield Finding(State.BROKEN, f"no answer within {within_s:g} s{said}", cure)
    except EOFError:
        yield Finding(State.BROKEN, f"it crashed{said}", cure)
    finally:
        child.kill()
        child.join()
        ours.close()


class _Relay(io.TextIOBase):
    """Standard error for a probe. Its first line is shown if the probe then crashes."""

    def __init__(self, parent: Connection) -> None:
        self._parent = parent

    def write(self, text: str) -> int:
        if text.strip():
            self._parent.send(text.strip())
        return len(text)


def _serve(probe: Probe, cure: str, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # ALSA and the model libraries chatter.
    for stream in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    sys.stderr = _Relay(parent)
    try:
        for finding in probe():
            parent.send(finding)
    except Exception as error:
        parent.send(Finding(State.BROKEN, f"{type(error).__name__}: {error}", cure))
    parent.send(None)

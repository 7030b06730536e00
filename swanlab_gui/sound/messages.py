"""What a `Player` and its sound process say to each other, and the pipe that carries it."""

import pickle
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Generic, NamedTuple, TypeVar


@dataclass(frozen=True, slots=True)
class Track:
    """An audio file, as it is to be played."""

    path: Path
    gain: float = 1.0
    sha256: str | None = None
    """If given, a file with any other content is not played."""
    damaged: bool = False
    """For a gold trial."""
    member: str | None = None
    """Set where `path` is a pack, and the sound is this file inside it."""


class Chime(Enum):
    """A short tone in one ear."""

    LEFT = 0
    RIGHT = 1


Sound = Track | Chime


class Failure(Enum):
    """Why a track cannot be played. It has no words, since a path would name the system."""

    MISSING = auto()
    CHANGED = auto()
    UNREADABLE = auto()
    NO_ROOM = auto()


@dataclass(frozen=True, slots=True)
class Ready:
    duration_s: float
    peaks: tuple[float, ...]
    """The largest sample in each of equal stretches, for drawing a waveform."""


@dataclass(frozen=True, slots=True)
class Deck:
    """What should be sounding. One side plays at a time, and each keeps a playhead of its own."""

    sounds: tuple[Sound, ...] = ()
    upcoming: tuple[Sound, ...] = ()
    """Decoded ahead of their turn."""
    side: int = 0
    playing: bool = False
    loop_s: tuple[float, float] | None = None
    volume: float = 1.0

    @property
    def wanted(self) -> tuple[Sound, ...]:
        """The most urgent first."""
        return (*self.sounds, *self.upcoming)


@dataclass(frozen=True, slots=True)
class Order:
    serial: int
    deck: Deck
    jumps_s: Mapping[int, float] = field(default_factory=dict)
    """New playheads, by side. The others go on from where they are."""


class Heard(NamedTuple):
    """A stretch that has left the sound card."""

    side: int
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class Played:
    """One block of output, reported at the moment when it is heard."""

    serial: int
    """Of the last order obeyed."""
    playheads_s: tuple[float, ...]
    playing: bool
    heard: Heard | None = None
    dropout: bool = False


@dataclass(frozen=True, slots=True)
class Devices:
    names: tuple[str, ...]
    opened: str | None


@dataclass(frozen=True, slots=True)
class Loaded:
    sound: Sound
    result: Ready | Failure


Report = Played | Devices | Loaded

_Sent = TypeVar("_Sent")
_Received = TypeVar("_Received")


class Link(Generic[_Sent, _Received]):
    """A thread for each direction, so that neither process ever waits for the other."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._inbox = SimpleQueue[_Received | None]()
        self._outbox = SimpleQueue[_Sent | None]()
        self._writer = threading.Thread(target=self._write, args=[outgoing], daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, args=[incoming], daemon=True).start()

    def send(self, message: _Sent) -> None:
        self._outbox.put(message)

    def received(self) -> list[_Received | None]:
        """What has come since the last call. None is the last, once the other side has gone."""
        return [self._inbox.get() for _ in range(self._inbox.qsize())]

    def close(self, timeout_s: float) -> None:
        self._outbox.put(None)
        self._writer.join(timeout_s)

    def _read(self, incoming: IO[bytes]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), incoming:
            while True:
                self._inbox.put(pickle.load(incoming))
        self._inbox.put(None)

    def _write(self, outgoing: IO[bytes]) -> None:
        with suppress(OSError), outgoing:
            while (message := self._outbox.get()) is not None:
                pickle.dump(message, outgoing)
                outgoing.flush()

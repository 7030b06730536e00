"""Seats a rater: their sitting, and the levelled sound behind each of its opaque ids."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from annotation.model import is_simulated
from annotation.sitting import Sitting
from annotation.store import Study
from swanlab_gui.sound.messages import Track
from swanlab_gui.workflows.raters import admit
from swanlab_gui.workflows.tracks import tracks


@dataclass(frozen=True, slots=True)
class Seat:
    """All that a rater's window is given."""

    sitting: Sitting
    track_of: Callable[[str], Track]
    save_return: Callable[[Path], object] | None = None
    """Writes the answers so far to a file, where they have to be sent back."""
    return_name: str = ""


@dataclass(frozen=True, slots=True)
class Panel:
    """Those who may sit down."""

    raters: tuple[str, ...]
    takes_newcomers: bool
    seat: Callable[[str], Seat]


@contextmanager
def open_panel(path: Path) -> Iterator[Panel]:
    with Study.open(path) as study:
        people = tuple(name for name in study.design.raters() if not is_simulated(name))
        if not people and not study.settings.open_panel:
            admit(study, None)  # Refuses, and says why nobody can rate.
        yield Panel(people, study.settings.open_panel, partial(seat, study))


def seat(study: Study, name: str) -> Seat:
    rater = admit(study, name)
    return Seat(Sitting(study.booklet(rater)), tracks(study, rater).__getitem__)

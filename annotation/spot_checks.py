"""The lead's checks of a metric by ear."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    RANDOM = "random"
    DISAGREEMENT = "disagreement"
    """Chosen for being far from the listeners, so these say nothing of how often a metric errs."""


class Finding(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"
    UNSURE = "unsure"


@dataclass(frozen=True, slots=True)
class SpotCheck:
    metric: str
    system: str
    item: str
    kind: Kind
    value: float
    """The score that is being checked."""
    by_ear: float | None = None
    """The lead's own answer. It is stored before the score is shown, and never changes."""
    verdict: Finding | None = None
    note: str = ""

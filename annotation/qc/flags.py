"""A flag is evidence in words. It excludes nobody: only the lead does."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from annotation.questions import Question


class Concern(StrEnum):
    DISAGREES = "disagrees"
    CONSTANT = "constant"
    SIDE_BIAS = "side bias"
    GOLD = "gold"
    REPEATS = "repeats"
    RUSHED = "rushed"
    DECLINES = "cannot judge"


@dataclass(frozen=True, slots=True)
class Flag:
    concern: Concern
    words: str
    question: str | None = None
    """None where it is about all of a rater's work."""


def gap(
    one: Mapping[str, float], other: Mapping[str, float], questions: Mapping[str, Question]
) -> float:
    """The largest difference between two answers, as a share of its scale."""
    shares = (
        abs(one[name] - other[name]) / (questions[name].scale.high - questions[name].scale.low)
        for name in one.keys() & other.keys()
    )
    return max(shares, default=0.0)

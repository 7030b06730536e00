"""All that a reviewer's machine may know beyond a rater's. Nothing here names a rater."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from annotation.blind import AnswerKey, Booklet, Mark


class Decision(StrEnum):
    """From the mildest. Where two reviewers differ, the sterner decision holds."""

    ACCEPT = "accept"
    RETURN = "return"
    """The rater listens again."""
    OVERRULE = "overrule"
    """The reviewer's blind answer takes the place of the rater's."""


@dataclass(frozen=True, slots=True)
class Opinion:
    """What one unnamed rater answered, turned to the sides on which the reviewer hears them."""

    values: Mapping[str, float]
    reason: str | None = None
    marks: tuple[Mark, ...] = ()
    case: AnswerKey | None = None
    """Set where a verdict is wanted. The other opinions are there for comparison."""


@dataclass(frozen=True, slots=True, order=True)
class Verdict:
    own: AnswerKey
    """The reviewer's blind answer."""
    case: AnswerKey
    """The rater's answer."""
    decision: Decision
    reason: str = ""


class ReviewBooklet(Booklet, Protocol):
    def opinions(self, trial: str) -> Sequence[Opinion]: ...

    def verdicts(self) -> Sequence[Verdict]: ...

    def record_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        """All or none, and safely on disk; raise `UserError` if they cannot be."""

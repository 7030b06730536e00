"""A reviewer's way through their queue: answer blind, see the ratings, then decide on them."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from annotation.blind import Answer, BlindTrial, Booklet, Mark
from annotation.sitting import Sitting


class Decision(StrEnum):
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
    case: str | None = None
    """Set where a verdict is wanted. The other opinions are there for comparison."""


@dataclass(frozen=True, slots=True)
class Verdict:
    id: str
    trial: str
    """The reviewer's."""
    case: str
    """The rater's trial."""
    decision: Decision
    reason: str = ""


class ReviewBooklet(Booklet, Protocol):
    def opinions(self, trial: str) -> Sequence[Opinion]: ...

    def verdicts(self) -> Sequence[Verdict]: ...

    def record_verdicts(self, verdicts: Sequence[Verdict]) -> None:
        """All or none, and safely on disk; raise `UserError` if they cannot be."""


@dataclass(frozen=True, slots=True)
class Hearing:
    """A trial that the reviewer has answered blind, with the ratings now open to them."""

    trial: BlindTrial
    own: Answer
    opinions: tuple[Opinion, ...]

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(each.case for each in self.opinions if each.case))

    def allows(self, case: str, decision: Decision) -> bool:
        """To overrule, the reviewer must have given an answer, and another one."""
        differs = any(o.case == case and o.values != self.own.values for o in self.opinions)
        return decision is not Decision.OVERRULE or (bool(self.own.values) and differs)


class Review:
    """Show `hearing` while there is one, and else `sitting`, whose answers cannot be corrected."""

    def __init__(self, booklet: ReviewBooklet) -> None:
        self._booklet = booklet
        self._trials = booklet.trials()
        self.sitting = Sitting(booklet)

    def hearing(self) -> Hearing | None:
        """The ratings of a trial are given out only once its blind answer is stored."""
        answers = {answer.trial: answer for answer in self._booklet.answers()}
        decided = {verdict.trial for verdict in self._booklet.verdicts()}
        for trial in self._trials:
            if trial.id in answers and trial.id not in decided:
                return Hearing(trial, answers[trial.id], tuple(self._booklet.opinions(trial.id)))
        return None

    def decide(self, hearing: Hearing, decisions: Mapping[str, tuple[Decision, str]]) -> None:
        """Commit a decision and a reason for each case. Only an acceptance needs no reason."""
        verdicts = [
            Verdict(secrets.token_hex(16), hearing.trial.id, case, *decisions[case])
            for case in hearing.cases
        ]
        for verdict in verdicts:
            if verdict.decision is not Decision.ACCEPT and not verdict.reason.strip():
                raise ValueError("a return or an overrule needs a reason")
            if not hearing.allows(verdict.case, verdict.decision):
                raise ValueError("there is no other answer to overrule with")
        self._booklet.record_verdicts(verdicts)

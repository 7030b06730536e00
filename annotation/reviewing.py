"""A reviewer's way through their queue: answer blind, see the ratings, then decide on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from annotation.blind import Answer, AnswerKey, BlindTrial
from annotation.sitting import Sitting
from annotation.verdicts import Decision, Opinion, ReviewBooklet, Verdict


@dataclass(frozen=True, slots=True)
class Hearing:
    """A trial that the reviewer has answered blind, with the ratings now open to them."""

    trial: BlindTrial
    own: Answer
    opinions: tuple[Opinion, ...]

    def allows(self, opinion: Opinion, decision: Decision) -> bool:
        """To overrule, the reviewer must have given an answer, and another one."""
        has_other_answer = bool(self.own.values) and opinion.values != self.own.values
        return decision is not Decision.OVERRULE or has_other_answer


class Review:
    """Show `hearing` while there is one, and else `sitting`."""

    def __init__(self, booklet: ReviewBooklet) -> None:
        self._booklet = booklet
        self._decided = {verdict.case for verdict in booklet.verdicts()}
        self._settled_trials: set[str] = set()
        # An answer that could be changed after seeing the ratings would not be blind.
        self.sitting = Sitting(booklet, settled={trial.id for trial in booklet.trials()})

    def hearing(self) -> Hearing | None:
        """The ratings of a trial are given out only once its blind answer is stored."""
        for trial, own in self.sitting.done():
            if trial.id not in self._settled_trials:
                opinions = tuple(
                    replace(opinion, case=None) if opinion.case in self._decided else opinion
                    for opinion in self._booklet.opinions(trial.id)
                )
                if any(opinion.case for opinion in opinions):
                    return Hearing(trial, own, opinions)
                self._settled_trials.add(trial.id)
        return None

    def decide(self, hearing: Hearing, decisions: Mapping[AnswerKey, tuple[Decision, str]]) -> None:
        """Commit a decision and a reason for each case. Only an acceptance needs no reason."""
        verdicts = []
        for opinion in hearing.opinions:
            if opinion.case:
                decision, reason = decisions[opinion.case]
                if decision is not Decision.ACCEPT and not reason.strip():
                    raise ValueError("a return or an overrule needs a reason")
                if not hearing.allows(opinion, decision):
                    raise ValueError("there is no other answer to overrule with")
                verdicts.append(Verdict(hearing.own.key, opinion.case, decision, reason.strip()))
        self._booklet.record_verdicts(verdicts)
        self._decided.update(verdict.case for verdict in verdicts)

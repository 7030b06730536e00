"""One person's way through their trials. The windows only draw this."""

import secrets
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from annotation.blind import Answer, AnswerKey, BlindTrial, Booklet

Span = tuple[float, float]
"""A stretch of a clip: start and end, in seconds."""

# Spans are sums of frames over a rate, so a clip heard whole may fall a hair short of its length.
_ROUNDING = 1e-4


@dataclass
class _Draft:
    """The work on one trial. It outlives a step back to correct the trial before."""

    spans: list[list[Span]]
    heard_before: tuple[float, ...]
    values: dict[str, float] = field(default_factory=dict)
    taken_s: float = 0.0


class Sitting:
    """Starts at the first trial without an answer, so reopening resumes."""

    def __init__(self, booklet: Booklet, clock: Callable[[], float] = time.monotonic) -> None:
        self.rater = booklet.rater
        self.rules = booklet.rules
        self._booklet = booklet
        self._clock = clock
        self._id = secrets.token_hex(16)
        self._recorded = 0
        self._trials = tuple(booklet.trials())
        self._answers = {answer.trial: answer for answer in booklet.answers()}
        self._drafts: dict[str, _Draft] = {}
        self._position = self._first_unanswered()
        self._shown_at = clock()

    @property
    def trial(self) -> BlindTrial | None:
        """The trial on screen, or None once all are answered."""
        return self._trials[self._position] if self._position < self.total else None

    @property
    def upcoming(self) -> BlindTrial | None:
        """The trial that will follow this one, so that its sound can be made ready."""
        later = self._trials[self._position + 1 :]
        return next((trial for trial in later if trial.id not in self._answers), None)

    @property
    def number(self) -> int:
        """The place of the trial on screen, from 1."""
        return self._position + 1

    @property
    def total(self) -> int:
        return len(self._trials)

    @property
    def answered(self) -> int:
        return len(self._answers)

    @property
    def listening_left_s(self) -> float:
        return sum(trial.duration_s for trial in self._trials if trial.id not in self._answers)

    def hear(self, side: int, start_s: float, end_s: float) -> None:
        """Note that a stretch was audibly played. Hearing it again earns nothing."""
        spans = self._draft().spans
        apart = []
        for span in spans[side]:
            if span[0] <= end_s and start_s <= span[1]:
                start_s, end_s = min(start_s, span[0]), max(end_s, span[1])
            else:
                apart.append(span)
        spans[side] = sorted([*apart, (start_s, end_s)])

    def heard_spans(self, side: int) -> tuple[Span, ...]:
        return tuple(self._draft().spans[side])

    def heard_share(self, side: int) -> float:
        draft = self._draft()
        heard_s = sum(end_s - start_s for start_s, end_s in draft.spans[side])
        share = heard_s / self._on_screen().presentations[side].duration_s
        return min(1.0, max(share, draft.heard_before[side]))

    def heard_enough(self, side: int) -> bool:
        return self.heard_share(side) + _ROUNDING >= self.rules.heard_enough

    @property
    def unlocked(self) -> bool:
        """Whether enough of each clip has been heard to answer."""
        sides = range(len(self._on_screen().presentations))
        return all(self.heard_enough(side) for side in sides)

    @property
    def values(self) -> Mapping[str, float]:
        """What has been chosen so far, by question."""
        return self._draft().values

    def choose(self, question: str, value: float) -> bool:
        """Choose an answer, if the trial is unlocked and the question has that step."""
        asked = {each.name: each for each in self._on_screen().questions}
        accepted = self.unlocked and value in asked[question].choices
        if accepted:
            self._draft().values[question] = value
        return accepted

    @property
    def complete(self) -> bool:
        return len(self.values) == len(self._on_screen().questions)

    def submit(self, *, device: str = "", dropouts: int = 0) -> None:
        """Commit the answer, then move on. If it cannot be stored, it stays on screen."""
        if not self.complete:
            raise ValueError("every question needs an answer")
        trial, draft = self._on_screen(), self._draft()
        earlier = self._answers.get(trial.id)
        answer = Answer(
            key=AnswerKey(self._id, self._recorded + 1),
            trial=trial.id,
            values=dict(draft.values),
            heard=tuple(self.heard_share(side) for side in range(len(trial.presentations))),
            taken_s=draft.taken_s + self._clock() - self._shown_at,
            supersedes=earlier.key if earlier else None,
            device=device,
            dropouts=dropouts,
        )
        self._booklet.record(answer)
        self._recorded += 1
        self._answers[trial.id] = answer
        self._go_to(self._first_unanswered())

    @property
    def correcting(self) -> bool:
        return self.trial is not None and self.trial.id in self._answers

    @property
    def can_correct(self) -> bool:
        """Only the last answer can be corrected: earlier ones would be judged with hindsight."""
        return self._position > 0 and not self.correcting

    def correct_last(self) -> None:
        """Go back to the last trial, with its answer filled in."""
        if not self.can_correct:
            raise ValueError("there is no answer to correct")
        self._go_to(self._position - 1)
        self._draft().values = dict(self._answers[self._on_screen().id].values)

    def keep_last(self) -> None:
        """Leave a correction without changing the answer."""
        self._go_to(self._first_unanswered())

    def _first_unanswered(self) -> int:
        waiting = (at for at, trial in enumerate(self._trials) if trial.id not in self._answers)
        return next(waiting, self.total)

    def _go_to(self, position: int) -> None:
        now = self._clock()
        if self.trial is not None:
            self._draft().taken_s += now - self._shown_at
        self._position, self._shown_at = position, now

    def _on_screen(self) -> BlindTrial:
        if self.trial is None:
            raise ValueError("every trial has been answered")
        return self.trial

    def _draft(self) -> _Draft:
        trial = self._on_screen()
        if trial.id not in self._drafts:
            earlier = self._answers.get(trial.id)
            self._drafts[trial.id] = _Draft(
                spans=[[] for _ in trial.presentations],
                heard_before=earlier.heard if earlier else (0.0,) * len(trial.presentations),
                taken_s=earlier.taken_s if earlier else 0.0,
            )
        return self._drafts[trial.id]

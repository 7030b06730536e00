"""A rater's work on one trial, until it becomes an answer."""

from annotation.blind import Answer, BlindTrial, Mark

Span = tuple[float, float]
"""A stretch of a clip: start and end, in seconds."""

# Spans are sums of frames over a rate, so a clip heard whole may fall a hair short of its length.
_ROUNDING = 1e-4


class Draft:
    def __init__(self, trial: BlindTrial, heard_enough: float, earlier: Answer | None) -> None:
        """A correction starts from the `earlier` answer, and need not be listened to again."""
        self.trial = trial
        self.sides = range(len(trial.presentations))
        self.required_share = heard_enough
        self.values: dict[str, float] = dict(earlier.values) if earlier else {}
        """What has been chosen so far, by question."""
        self.marks: list[Mark] = list(earlier.marks) if earlier else []
        self.taken_s = earlier.taken_s if earlier else 0.0
        self.dropouts = earlier.dropouts if earlier else 0
        self.playheads_s = tuple(0.0 for _ in self.sides)
        self._heard_before = earlier.heard if earlier else tuple(0.0 for _ in self.sides)
        self._spans: list[list[Span]] = [[] for _ in self.sides]

    def hear(self, side: int, start_s: float, end_s: float) -> None:
        """Note that a stretch was audibly played. Hearing it again earns nothing."""
        apart = []
        for span in self._spans[side]:
            if span[0] <= end_s and start_s <= span[1]:
                start_s, end_s = min(start_s, span[0]), max(end_s, span[1])
            else:
                apart.append(span)
        self._spans[side] = sorted([*apart, (start_s, end_s)])

    def heard_spans(self, side: int) -> tuple[Span, ...]:
        return tuple(self._spans[side])

    def heard_share(self, side: int) -> float:
        heard_s = sum(end_s - start_s for start_s, end_s in self._spans[side])
        share = heard_s / self.trial.presentations[side].duration_s
        return min(1.0, max(share, self._heard_before[side]))

    def heard_enough(self, side: int) -> bool:
        return self.heard_share(side) + _ROUNDING >= self.required_share

    @property
    def unlocked(self) -> bool:
        """Whether enough of each clip has been heard to answer."""
        return all(self.heard_enough(side) for side in self.sides)

    def choose(self, question: str, value: float) -> bool:
        """Choose an answer, if the trial is unlocked and the question has that step."""
        asked = {each.name: each for each in self.trial.questions}
        accepted = self.unlocked and value in asked[question].choices
        if accepted:
            self.values[question] = value
        return accepted

    @property
    def complete(self) -> bool:
        return len(self.values) == len(self.trial.questions)

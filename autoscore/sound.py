"""A clip as metrics hear it: decoded, resampled and searched for speech once, for all of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autoscore.audio import Samples
from autoscore.metric import Clip, Result, Span
from autoscore.models import Model

RATE_HZ = 16_000

Values = NDArray[np.float64]


class Word(NamedTuple):
    text: str
    """As the recogniser wrote it, with the space before it, if any."""
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True, eq=False)
class Sound:
    clip: Clip
    samples: Samples
    """Mono, at `RATE_HZ`."""
    speech: Sequence[Span]
    """In order, and apart."""
    transcripts: dict[Model, list[Word]] = field(default_factory=dict)
    """Kept so that two metrics which need the words pay for them once."""

    @property
    def duration_s(self) -> float:
        return len(self.samples) / RATE_HZ

    def cut(self, span: Span) -> Samples:
        """The span's samples, as a view."""
        return self.samples[round(span.start_s * RATE_HZ) : round(span.end_s * RATE_HZ)]

    def speech_in(self, span: Span) -> list[Span]:
        first = bisect_right(self.speech, span.start_s, key=lambda each: each.end_s)
        after = bisect_left(self.speech, span.end_s, key=lambda each: each.start_s)
        return [
            Span(max(start_s, span.start_s), min(end_s, span.end_s))
            for start_s, end_s in self.speech[first:after]
        ]


def total_s(spans: Sequence[Span]) -> float:
    return sum(end_s - start_s for start_s, end_s in spans)


def whole_windows(duration_s: float, window_s: float, stride_s: float) -> list[Span]:
    """Windows from 0 on, without a last one that the sound does not fill."""
    length, window, stride = (round(each * RATE_HZ) for each in (duration_s, window_s, stride_s))
    return [
        Span(start / RATE_HZ, (start + window) / RATE_HZ)
        for start in range(0, length - window + 1, stride)
    ]


def joined_part(spans: Sequence[Span], part: Span) -> list[Span]:
    """Where a part of the spans, joined end to end, lies in the clip."""
    pieces, offset_s = [], 0.0
    for start_s, end_s in spans:
        from_s = start_s + max(0.0, part.start_s - offset_s)
        to_s = min(end_s, start_s + part.end_s - offset_s)
        if to_s > from_s:
            pieces.append(Span(from_s, to_s))
        offset_s += end_s - start_s
    return pieces


def too_few_windows(sound: Sound, window_s: float) -> Result:
    if not sound.speech:
        return Result(reason="no speech was found")
    return Result(reason=f"too short: fewer than two {window_s:g} s windows of speech")

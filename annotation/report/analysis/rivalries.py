"""Which of two metrics follows the listeners better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from annotation.report.analysis.matching import Level, Match
from annotation.stats.bootstrap import percentile_ci95
from annotation.stats.values import Bounds, Undefined, Value


@dataclass(frozen=True, slots=True)
class Rivalry:
    """How much better metric `a` follows the listeners than `b`, where both have a score."""

    question: str
    level: Level
    a: str
    b: str
    n: int
    plcc_difference: Value
    plcc_ci95: Bounds
    srcc_difference: Value
    srcc_ci95: Bounds
    failed_a: int
    failed_b: int


def rivalries(matches: Sequence[Match]) -> Iterator[Rivalry]:
    for first, second in combinations(matches, 2):
        if (first.kept & second.kept).any():
            yield _rivalry(first.within(second.kept), second.within(first.kept))


def _rivalry(a: Match, b: Match) -> Rivalry:
    def lead(figure: Literal["plcc", "srcc"]) -> tuple[Value, Bounds]:
        own, other = getattr(a.likeness, figure), getattr(b.likeness, figure)
        for each in (own, other):
            if isinstance(each, Undefined):
                return each, each
        draws = [side.metric.sign * getattr(side.resampled, figure) for side in (a, b)]
        bounds = percentile_ci95(draws[0] - draws[1], a.resampled.n_items)
        return a.metric.sign * own - b.metric.sign * other, bounds

    return Rivalry(
        a.rated.question.name,
        a.level,
        a.metric.name,
        b.metric.name,
        a.likeness.n,
        *lead("plcc"),
        *lead("srcc"),
        a.n_failed,
        b.n_failed,
    )

"""A metric's values beside the listeners' means, clip by clip or pair by pair."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np
import scipy

from annotation.questions import Scale
from annotation.report.analysis.listeners import Rated, Unit
from annotation.report.analysis.metrics import MetricAnalysis
from annotation.stats.bootstrap import Resampled, resample_points
from annotation.stats.correlation import Likeness, likeness
from annotation.stats.panel import Panel
from annotation.stats.values import Floats, Mask, combined, means_by, settled

Level = Literal["clip", "pair", "system"]


@dataclass(frozen=True)
class Match:
    """A metric's values beside the listeners' means, on the units that have both."""

    rated: Rated
    metric: MetricAnalysis
    all_values: Floats
    """For each rated unit."""
    kept: Mask
    n_failed: int
    """Rated clips or pairs on which the metric failed."""

    def within(self, kept: Mask) -> "Match":
        """Narrowed to some of the rated units, such as those of one language."""
        if kept[self.kept].all():
            return self
        return Match(self.rated, self.metric, self.all_values, self.kept & kept, self.n_failed)

    @cached_property
    def panel(self) -> Panel:
        return self.rated.panel.take(self.kept[self.rated.panel.unit])

    @property
    def units(self) -> list[Unit]:
        return list(compress(self.rated.units, self.kept))

    @property
    def automatic(self) -> Floats:
        return self.all_values[self.kept]

    @property
    def human(self) -> Floats:
        return self.panel.unit_means.value

    @property
    def level(self) -> Level:
        return "pair" if self.rated.question.paired else "clip"

    @property
    def common_scale(self) -> Scale | None:
        question, own = self.rated.question, self.metric.variant.scale
        same_ends = own and (own.low, own.high) == (question.scale.low, question.scale.high)
        return question.scale if same_ends and question.paired == self.metric.pairwise else None

    @cached_property
    def likeness(self) -> Likeness:
        return likeness(self.automatic, self.human, self.common_scale, self.panel.copies)

    @cached_property
    def resampled(self) -> Resampled:
        return resample_points(self.automatic, self.human, self.panel.unit_means.item)

    @property
    def system_means(self) -> tuple[Floats, Floats]:
        """Automatic and human."""
        automatic = means_by(combined(self.panel.unit_means.system), self.automatic)
        return (
            settled(automatic, float(np.abs(self.automatic).max())),
            settled(means_by(combined(self.panel.system), self.panel.value)),
        )


def match(rated: Rated, metric: MetricAnalysis) -> Match | None:
    """None where the two have nothing in common."""
    values = np.full(len(rated.units), np.nan)
    failed, largest = 0, 0.0
    for code, unit in enumerate(rated.units):
        sides = [unit]
        if unit.system_b is not None and not metric.pairwise:
            sides = [Unit(unit.system, unit.item), Unit(unit.system_b, unit.item)]
        scores = [score for side in sides if (score := metric.scores.get(side))]
        failed += any(score.failed for score in scores)
        known = [score.value for score in scores if score.value is not None]
        if len(known) == len(sides):
            values[code] = known[0] - sum(known[1:])
            largest = max(largest, *map(abs, known))
    if rated.question.paired:
        values = settled(values, largest)
    kept = ~np.isnan(values)
    return Match(rated, metric, values, kept, failed // rated.panel.copies) if kept.any() else None


class Disagreement(NamedTuple):
    unit: Unit
    human: float
    automatic: float
    human_rank: float
    """From 0 for the worst to 1 for the best."""
    automatic_rank: float


def largest_disagreements(found: Match, count: int) -> list[Disagreement]:
    """By rank, since few metrics share the listeners' scale. A pair has its winner first."""
    human, automatic = found.human, found.automatic
    ranks = [
        (scipy.stats.rankdata(each) - 0.5) / len(each)
        for each in (human, found.metric.sign * automatic)
    ]
    gap = np.abs(ranks[0] - ranks[1])
    if found.level == "pair":
        gap[(human < 0) | ((human == 0) & (ranks[1] < 0.5))] = 0
    units = found.units
    return [
        Disagreement(units[row], *(float(each[row]) for each in (human, automatic, *ranks)))
        for row in np.argsort(-gap, kind="stable")[:count].tolist()
        if gap[row] > 0
    ]

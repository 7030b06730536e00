"""How closely a metric follows the listeners."""

from dataclasses import dataclass

import numpy as np

from annotation.report.analysis.matching import Level, Match
from annotation.stats.agreement import ceiling
from annotation.stats.bootstrap import Resampled, percentile_ci95, resample_systems
from annotation.stats.correlation import Likeness, likeness
from annotation.stats.panel import Panel
from annotation.stats.values import Bounds, Undefined, Value


@dataclass(frozen=True, slots=True)
class Correlation:
    match: Match
    level: Level
    likeness: Likeness
    plcc_ci95: Bounds
    srcc_ci95: Bounds
    ceiling: Value

    @property
    def question(self) -> str:
        return self.match.rated.question.name

    @property
    def metric(self) -> str:
        return self.match.metric.name

    @property
    def strength(self) -> float:
        """For ranking: the SRCC, turned so that higher is better, and lowest if there is none."""
        srcc = self.likeness.srcc
        return -2 if isinstance(srcc, Undefined) else srcc * self.match.metric.sign

    @property
    def direction(self) -> int:
        """1 if the SRCC's interval shows agreement with listeners, −1 the opposite, else 0."""
        bounds = self.srcc_ci95
        if isinstance(bounds, Undefined):
            return 0
        return self.match.metric.sign * ((bounds.low > 0) - (bounds.high < 0))


def correlate(found: Match) -> tuple[Correlation, Correlation]:
    """At the level of clips or pairs, and at that of systems."""
    panel, means = found.panel, found.panel.unit_means
    of_units = Correlation(
        found,
        found.level,
        found.likeness,
        *_intervals(found.likeness, found.resampled),
        ceiling(panel.unit, panel.rater, panel.value),
    )
    of_systems = likeness(*found.system_means, found.common_scale)
    raters = np.bincount(panel.unit).astype(np.float64)
    resampled = resample_systems(found.automatic, found.human, raters, means.item, means.system)
    by_rater = Panel.of(panel.rater, 0 * panel.item, panel.system, panel.value)
    return of_units, Correlation(
        found,
        "system",
        of_systems,
        *_intervals(of_systems, resampled),
        ceiling(by_rater.unit, by_rater.rater, by_rater.value),
    )


def _intervals(figures: Likeness, resampled: Resampled) -> tuple[Bounds, Bounds]:
    if isinstance(figures.plcc, Undefined):
        return figures.plcc, figures.plcc
    n_items = resampled.n_items
    return percentile_ci95(resampled.plcc, n_items), percentile_ci95(resampled.srcc, n_items)

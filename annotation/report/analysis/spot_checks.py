"""What the lead's checks by ear say of each metric."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import scipy

from annotation.report.analysis.listeners import Unit
from annotation.report.analysis.metrics import MetricAnalysis
from annotation.spot_checks import Finding, Kind, SpotCheck
from annotation.stats.values import Bounds, Interval, Undefined, Value

_CHOSEN = Undefined("these clips were chosen for disagreeing, so they estimate no rate")
_UNDECIDED = Undefined("no check ended in agree or disagree")


@dataclass(frozen=True, slots=True)
class Tally:
    metric: str
    kind: Kind
    agree: int
    disagree: int
    unsure: int
    error_rate: Value
    """The share of disagreements among the random checks that were decided."""
    ci95: Bounds
    """Clopper and Pearson's."""


def standing_checks(
    checks: Iterable[SpotCheck], metrics: Mapping[str, MetricAnalysis]
) -> list[SpotCheck]:
    """Those of a score that the study still holds."""
    return [
        check
        for check in checks
        if (metric := metrics.get(check.metric))
        and (score := metric.scores.get(Unit(check.system, check.item)))
        and score.value == check.value
    ]


def tallies(checks: Iterable[SpotCheck]) -> list[Tally]:
    counts: dict[tuple[str, Kind], Counter[Finding]] = defaultdict(Counter)
    for check in checks:
        if check.verdict:
            counts[check.metric, check.kind][check.verdict] += 1
    return [_tally(*key, counts[key]) for key in sorted(counts)]


def _tally(metric: str, kind: Kind, counts: Counter[Finding]) -> Tally:
    agree, disagree, unsure = (counts[each] for each in Finding)
    if kind is not Kind.RANDOM or not agree + disagree:
        why = _UNDECIDED if kind is Kind.RANDOM else _CHOSEN
        return Tally(metric, kind, agree, disagree, unsure, why, why)
    bounds = scipy.stats.binomtest(disagree, agree + disagree).proportion_ci(method="exact")
    rate, interval = disagree / (agree + disagree), Interval(float(bounds.low), float(bounds.high))
    return Tally(metric, kind, agree, disagree, unsure, rate, interval)

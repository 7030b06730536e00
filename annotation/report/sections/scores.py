"""Each metric in detail: counts and intervals, error rates, and why some clips have no score."""

from collections.abc import Iterator

from annotation.report.analysis import Analysis
from annotation.report.document import Block, Column, Group, Table

_METRIC, _SYSTEM = Column("metric", "Metric", "text"), Column("system", "System", "text")
_N = Column("n", "n", "count")


def blocks(analysis: Analysis) -> Iterator[Block]:
    metrics = analysis.metrics.values()
    means = Table(
        "metrics",
        "Each metric by system",
        [
            *(_METRIC, _SYSTEM, Column("mean", "Mean", digits=3)),
            *(Column("ci95", "95% CI", "interval", 3), _N),
            *(Column("failed", "Failed", "count"), Column("skipped", "Skipped", "count")),
        ],
        [
            (metric.name, system, each.mean, each.ci95, each.n, each.failed, each.skipped)
            for metric in metrics
            for system, each in metric.systems.items()
        ],
        "The interval is the t interval over clips. A clip is skipped where the metric does not "
        "apply to it, as when it is too short.",
        runs=1,
    )
    rates = Table(
        "error-rates",
        "Error rates",
        [
            *(_METRIC, Column("rate", "Rate", "text"), _SYSTEM, _N),
            *(Column("mean", "Mean", digits=3), Column("pooled", "Pooled", digits=3)),
        ],
        sorted(
            (metric.name, kind.upper(), system, rate.n, rate.mean, rate.pooled)
            for metric in metrics
            for system, each in metric.systems.items()
            for kind, rate in each.error_rates.items()
        ),
        "As fractions. The mean is over clips; pooled is all edits over all the scripts' length.",
        runs=2,
    )
    missing = Table(
        "missing-scores",
        "Why some clips have no score",
        [
            *(_METRIC, Column("kind", "Kind", "text"), Column("n", "Clips", "count")),
            Column("reason", "Reason", "text"),
        ],
        [
            (metric.name, "failed" if failed else "skipped", count, reason)
            for metric in metrics
            for (reason, failed), count in metric.reasons.items()
        ],
        most_shown=30,
    )
    yield from (
        Group([each], "folded", each.title) for each in (means, rates, missing) if each.rows
    )

"""The lead's checks by ear: the random sample with its error rate, and the disagreements apart."""

from collections.abc import Iterator

from annotation.report.analysis import Analysis
from annotation.report.analysis.spot_checks import standing_checks, tallies
from annotation.report.document import Block, Column, Group, Table
from annotation.spot_checks import Finding, Kind

_METRIC = Column("metric", "Metric", "text")
_COUNTS = [_METRIC, *(Column(each.value, each.capitalize(), "count") for each in Finding)]


def blocks(analysis: Analysis) -> Iterator[Block]:
    checks = standing_checks(analysis.results.spot_checks, analysis.metrics)
    if not (found := tallies(checks)):
        return
    yield (
        "The study's lead heard each of these clips and rated it before its score was shown, "
        "and then said whether the score agrees with what they heard."
    )
    random = Table(
        "spot-checks-random",
        "Random sample",
        [*_COUNTS, Column("error_rate", "Error rate"), Column("ci95", "95% CI", "interval")],
        [
            (each.metric, each.agree, each.disagree, each.unsure, each.error_rate, each.ci95)
            for each in found
            if each.kind is Kind.RANDOM
        ],
        "The error rate is the share of disagreements, with the unsure checks left out. "
        "Its interval is Clopper and Pearson's.",
    )
    chosen = Table(
        "spot-checks-disagreements",
        "Largest disagreements with listeners",
        _COUNTS,
        [
            (each.metric, each.agree, each.disagree, each.unsure)
            for each in found
            if each.kind is Kind.DISAGREEMENT
        ],
        "These clips were chosen because metric and listeners differ most on them, so they give "
        "no error rate. Agree means that the lead sided with the metric.",
    )
    yield from (table for table in (random, chosen) if table.rows)
    every = Table(
        "spot-checks",
        "Every spot check",
        [
            *(_METRIC, Column("kind", "Queue", "text")),
            *(Column("system", "System", "text"), Column("item", "Item", "text")),
            *(Column("by_ear", "By ear", digits=1), Column("value", "Score", digits=3)),
            *(Column("verdict", "Verdict", "text"), Column("note", "Note", "text")),
        ],
        [
            (c.metric, c.kind.value, c.system, c.item, c.by_ear, c.value, c.verdict.value, c.note)
            for c in sorted(checks, key=lambda check: (check.metric, check.kind))
            if c.verdict
        ],
        runs=2,
    )
    yield Group([every], "folded", every.title)

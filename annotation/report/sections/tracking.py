"""Human and automatic side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

from annotation.report.analysis import Analysis
from annotation.report.analysis.correlations import Correlation
from annotation.report.analysis.matching import largest_disagreements
from annotation.report.analysis.rivalries import Rivalry
from annotation.report.charts.scatter import draw_scatters
from annotation.report.charts.style import MOST_TOLD_APART, grid_size_in
from annotation.report.document import Block, Cell, Chart, Column, Group, Heading, Table
from annotation.report.wording import scale_digits

_DISAGREEMENTS_A_METRIC = 5
_POINTS = {
    "clip": "Small points are clips, large ones the systems' means.",
    "pair": "A point is a pair of clips, drawn in both orders.",
}


def blocks(analysis: Analysis) -> Iterator[Block]:
    for name, result in analysis.questions.items():
        if not (trackers := analysis.trackers(name)):
            continue
        yield Heading(name, result.question.wording.en)
        yield _correlations_table(analysis, trackers)
        yield Chart(
            f"scatter-{name}",
            f"Listeners on {name} against each metric",
            grid_size_in(len(trackers)),
            partial(draw_scatters, correlations=trackers, systems=_drawn(analysis, trackers)),
            _POINTS[trackers[0].level]
            + " On a dashed line, the two are equal." * any(c.match.common_scale for c in trackers),
        )
        more = [_disagreements_table(trackers)]
        if rivalries := [each for each in analysis.rivalries if each.question == name]:
            more.append(_rivalries_table(name, rivalries))
        more = [table for table in more if table.rows]
        if more:
            title = f"Where metrics and listeners differ most on {name}"
            yield Group(more, "folded", title + ", and metric against metric" * bool(rivalries))


def _drawn(analysis: Analysis, trackers: Sequence[Correlation]) -> list[str]:
    """All systems where they can be told apart, so that each keeps its colour in every chart."""
    if len(analysis.systems) <= MOST_TOLD_APART:
        return analysis.systems
    return sorted({unit.system for each in trackers for unit in each.match.units})


def _correlations_table(analysis: Analysis, trackers: Sequence[Correlation]) -> Table:
    name = trackers[0].question
    of_systems = {
        c.metric: c for c in analysis.correlations if (c.question, c.level) == (name, "system")
    }
    shared = any(c.match.common_scale for c in trackers)
    digits = scale_digits(analysis.questions[name].question.scale)
    rows: list[tuple[Cell, ...]] = [
        (
            *(c.level, c.metric, "higher" if c.match.metric.sign > 0 else "lower", f.n),
            *(f.plcc, c.plcc_ci95, f.srcc, c.srcc_ci95, f.ktau, f.qwk, f.mae, c.ceiling),
        )
        for c in (*trackers, *(of_systems[each.metric] for each in trackers))
        for f in [c.likeness]
    ]
    return Table(
        f"correlations-{name}",
        f"Metrics against listeners on {name}",
        [
            Column("level", "Level", "text"),
            Column("metric", "Metric", "text"),
            Column("better", "Better", "text"),
            Column("n", "n", "count"),
            Column("plcc", "PLCC"),
            Column("plcc_ci95", "95% CI", "interval"),
            Column("srcc", "SRCC"),
            Column("srcc_ci95", "95% CI", "interval"),
            Column("ktau", "Tau"),
            Column("qwk", "QWK" if shared else None),
            Column("mae", "MAE" if shared else None, digits=digits),
            Column("ceiling", "Ceiling"),
        ],
        rows,
        "Correlations keep their sign: where lower is better, a negative one means agreement. "
        "Intervals resample items."
        + " No metric is on the listeners' scale, so there is no QWK or MAE."
        * (not shared),
        runs=1,
    )


def _disagreements_table(trackers: Sequence[Correlation]) -> Table:
    name, paired = trackers[0].question, trackers[0].level == "pair"
    return Table(
        f"disagreements-{name}",
        f"The {trackers[0].level}s on which each metric and the listeners differ most on {name}",
        [
            Column("metric", "Metric", "text"),
            Column("system", "System", "text"),
            Column("system_b", "Against" if paired else None, "text"),
            Column("item", "Item", "text"),
            Column("human", "Listeners"),
            Column("human_percentile", "Percentile", digits=0),
            Column("automatic", "Automatic", digits=3),
            Column("automatic_percentile", "Percentile", digits=0),
        ],
        [
            (
                *(c.metric, each.unit.system, each.unit.system_b, each.unit.item),
                *(each.human, 100 * each.human_rank, each.automatic, 100 * each.automatic_rank),
            )
            for c in trackers
            for each in largest_disagreements(c.match, _DISAGREEMENTS_A_METRIC)
        ],
        "By the gap between percentiles, where 100 is best.",
        most_shown=3 * _DISAGREEMENTS_A_METRIC,
        runs=1,
    )


def _rivalries_table(name: str, rivalries: Sequence[Rivalry]) -> Table:
    return Table(
        f"metric-differences-{name}",
        f"How much better one metric follows listeners than another on {name}",
        [
            Column("a", "Metric", "text"),
            Column("b", "Against", "text"),
            Column("n", "n", "count"),
            Column("plcc_difference", "PLCC lead"),
            Column("plcc_ci95", "95% CI", "interval"),
            Column("srcc_difference", "SRCC lead"),
            Column("srcc_ci95", "95% CI", "interval"),
            Column("failed_a", "Failed", "count"),
            Column("failed_b", "Other failed", "count"),
        ],
        [
            (
                *(r.a, r.b, r.n, r.plcc_difference, r.plcc_ci95),
                *(r.srcc_difference, r.srcc_ci95, r.failed_a, r.failed_b),
            )
            for r in rivalries
        ],
        "On what both scored, by a paired bootstrap of items, with a metric turned round where "
        "lower is better. Intervals are not adjusted for the number of comparisons.",
        most_shown=28,
    )

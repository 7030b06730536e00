"""What a reader must know before trusting the figures."""

from collections.abc import Iterator
from math import comb

from annotation.phrases import counted, listed
from annotation.report.analysis import Analysis
from annotation.report.charts.fonts import chinese_font, has_chinese
from annotation.report.wording import joined
from annotation.stats.values import Interval

_FEW_ITEMS = 10


def cautions(analysis: Analysis) -> Iterator[str]:
    listeners, results = analysis.listeners, analysis.results
    if listeners.simulated:
        yield "The ratings are simulated: they say nothing about how these systems sound to people."
    if listeners.n_left_out:
        whose = "people" if listeners.simulated else "simulated raters"
        yield (
            f"Left out: {counted(listeners.n_left_out, 'rating')} by {whose}. "
            "People and simulated raters are never pooled."
        )
    if replaced := [f"{c.system}/{c.item}" for c in results.clips if c.replaced_after_rating]:
        yield (
            f"The audio of {counted(len(replaced), 'clip')} was replaced after rating, so ratings "
            f"and scores may be of different sound: {listed(replaced)}."
        )
    if analysis.questions and (
        unanswered := [name for name in results.questions if name not in analysis.questions]
    ):
        yield f"There are no ratings yet for {joined(unanswered)}."
    uneven = [name for name, result in analysis.questions.items() if not result.same_items]
    uneven += [f"the metric {name}" for name, m in analysis.metrics.items() if not m.same_items]
    if uneven:
        yield (
            f"On {joined(uneven)}, the systems' means rest on different items, "
            "so a gap between two means may come from the items."
        )
    for name, result in analysis.questions.items():
        if result.question.paired and len(result.pairs) < comb(len(result.systems), 2):
            yield (
                f"On {name}, not every system met every other, so a mean preference depends on "
                "the opponents. Bradley–Terry strengths allow for that."
            )
    for metric in analysis.metrics.values():
        if failed := sum(count for (_, failed), count in metric.reasons.items() if failed):
            unit = "pair" if metric.pairwise else "clip"
            yield f"{metric.name} failed on {counted(failed, unit)}, which its figures leave out."
        if len({kind for each in metric.systems.values() for kind in each.error_rates}) > 1:
            yield (
                f"{metric.name} counts words on some items and characters on others. The "
                "leaderboard keeps WER and CER apart; its overall mean and its correlations do not."
            )
    drawn = [*analysis.systems, *listeners.raters, *analysis.questions, *analysis.metrics]
    if has_chinese("".join(drawn)) and not chinese_font():
        yield (
            "No Chinese font was found, so the PDF figures show boxes for Chinese names. "
            "Install Noto Sans CJK, and delete matplotlib's cache folder."
        )
    bounded = (c for c in analysis.correlations if isinstance(c.plcc_ci95, Interval))
    items = [correlation.match.resampled.n_items for correlation in bounded]
    if items and min(items) < _FEW_ITEMS:
        yield (
            f"Some correlations rest on only {counted(min(items), 'item')}, "
            "so their intervals are rough."
        )

"""What the study found, in plain sentences."""

from collections.abc import Iterator

from annotation.phrases import counted
from annotation.report.analysis import Analysis
from annotation.report.analysis.correlations import Correlation
from annotation.report.analysis.questions import QuestionAnalysis
from annotation.report.sections.differences import which_differ
from annotation.report.wording import digits_for, named, number, with_interval
from annotation.stats.values import Interval, Undefined

# Krippendorff's thresholds for firm and for tentative conclusions, and two of our own below them.
_AGREEMENT = ((0.8, "strongly"), (0.667, "fairly well"), (0.4, "moderately"), (0.2, "weakly"))


def findings(analysis: Analysis) -> dict[str, list[str]]:
    who = "simulated raters" if analysis.listeners.simulated else "raters"
    questions = analysis.questions.values()
    topics = {
        "Which systems differ": [which_differ(each, who) for each in questions],
        f"How far the {who} agree": [_agreement(each, who) for each in questions],
        f"Which metrics track the {who}": [
            f"On {named(name)}, {' '.join(_tracking(analysis, trackers, who))}"
            for name in analysis.questions
            if (trackers := analysis.trackers(name))
        ],
    }
    if not analysis.correlations:
        topics["What the metrics say"] = list(_leaders(analysis))
    topics["What is missing"] = list(_missing(analysis))
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def _agreement(result: QuestionAnalysis, who: str) -> str:
    name, alpha = named(result.question.name), result.agreement.alpha_interval
    if isinstance(alpha, Undefined):
        return f"On {name}, agreement between {who} cannot be measured: {alpha.reason}."
    how = next((words for least, words in _AGREEMENT if alpha >= least), "hardly at all")
    sentence = f"On {name}, the {len(result.raters):,} {who} agree {how} (alpha {number(alpha)})"
    if isinstance(ceiling := result.agreement.ceiling, Undefined):
        return f"{sentence}."
    unit = "pair" if result.question.paired else "clip"
    return f"{sentence}; their mean for a {unit} has a reliability of {number(ceiling**2)}."


def _tracking(analysis: Analysis, trackers: list[Correlation], who: str) -> Iterator[str]:
    best, name = trackers[0], named(trackers[0].metric)
    srcc, plcc = best.likeness.srcc, best.likeness.plcc
    if isinstance(srcc, Undefined):
        yield f"no metric can be compared with the {who}: {srcc.reason}."
        return
    over = counted(best.likeness.n, best.level)
    figures = f"SRCC {with_interval(srcc, best.srcc_ci95)}, over {over}"
    figures += "; lower is better" * (best.match.metric.sign < 0)
    if best.direction > 0:
        yield f"{name} tracks the {who} ({figures})."
        if isinstance(best.ceiling, float) and isinstance(plcc, float):
            yield f"Its PLCC is {number(plcc)}, against a ceiling of {number(best.ceiling)}."
    elif len(trackers) == 1:
        yield f"{name} was not shown to track the {who} ({figures})."
    else:
        yield f"{name} comes closest to the {who}, but was not shown to track them ({figures})."

    following = [each.metric for each in trackers[1:] if each.direction > 0]
    behind = [metric for metric in following if _shown_ahead(analysis, best, metric)]
    level = [metric for metric in following if metric not in behind]
    opposed = [each.metric for each in trackers if each.direction < 0]
    if level:
        yield f"They are also tracked by {named(*level)}, not shown to do worse."
    if behind:
        yield f"They are tracked less closely by {named(*behind)}."
    if opposed:
        yield f"They are contradicted by {named(*opposed)}."


def _shown_ahead(analysis: Analysis, best: Correlation, other: str) -> bool:
    """The higher of two correlations is often higher by chance."""
    return any(
        each.srcc_ci95.low > 0 if each.a == best.metric else each.srcc_ci95.high < 0
        for each in analysis.rivalries
        if each.question == best.question
        and {each.a, each.b} == {best.metric, other}
        and isinstance(each.srcc_ci95, Interval)
    )


def _leaders(analysis: Analysis) -> Iterator[str]:
    board = analysis.benchmark.overall
    for name in analysis.metrics:
        measures = [each for each in board.means if (each.source, each.name) == ("metric", name)]
        if not measures:
            yield f"On {named(name)}, no clip has a score."
        for measure in measures:
            means = {system: mean.value for system, mean in board.means[measure].items()}
            first = [system for system, rank in board.ranks(measure).items() if rank == 1]
            value = number(means[first[0]], digits_for(means.values()))
            what = measure.error_rate.upper() if measure.error_rate else "mean"
            direction = "highest" if measure.higher_is_better else "lowest"
            if len(first) == len(means) > 1:
                yield f"On {named(name)}, every system has the same {what} ({value})."
                continue
            yield (
                f"On {named(name)}, the best {what} is that of {named(*first)} "
                f"({value}, the {direction})."
            )


def _missing(analysis: Analysis) -> Iterator[str]:
    if not analysis.questions:
        excluded = analysis.quality.excluded
        why = "Everyone who rated is excluded" if excluded else "Nobody has rated yet"
        yield f"{why}, so nothing here has been checked against listeners."
    if not analysis.metrics:
        yield "There are no automatic scores yet; “swanlab-gui score” computes them."
    if analysis.questions and analysis.metrics and not analysis.correlations:
        yield "No clip has both a rating and a score, so the two cannot be compared."

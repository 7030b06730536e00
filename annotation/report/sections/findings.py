"""What the study found, in plain sentences. "Not shown to differ" is never worded as "equal"."""

from collections import Counter
from collections.abc import Iterator

from annotation.phrases import counted
from annotation.report.analysis import Analysis
from annotation.report.analysis.correlations import Correlation
from annotation.report.analysis.metrics import MetricAnalysis
from annotation.report.analysis.questions import QuestionAnalysis
from annotation.report.wording import digits_for, joined, number, scale_digits, with_interval
from annotation.stats.values import Undefined

# Krippendorff's thresholds for firm and for tentative conclusions, and two of our own below them.
_AGREEMENT = ((0.8, "strongly"), (0.667, "fairly well"), (0.4, "moderately"), (0.2, "weakly"))


def findings(analysis: Analysis) -> dict[str, list[str]]:
    who = "simulated raters" if analysis.listeners.simulated else "raters"
    questions = analysis.questions.values()
    topics = {
        "Which systems differ": [_systems(each, who) for each in questions],
        f"How far the {who} agree": [_agreement(each, who) for each in questions],
        f"Which metrics track the {who}": [
            _tracking(name, trackers, who)
            for name in analysis.questions
            if (trackers := analysis.trackers(name))
        ],
    }
    if not analysis.correlations:
        topics["What the metrics say"] = list(map(_leader, analysis.metrics.values()))
    topics["What is missing"] = list(_missing(analysis))
    return {topic: sentences for topic, sentences in topics.items() if sentences}


def _systems(result: QuestionAnalysis, who: str) -> str:
    name, best = next(iter(result.systems.items()))
    mean = with_interval(best.mean, best.ci95, scale_digits(result.question.scale))
    opening = f"On {result.question.name}, the {who}"
    if len(result.systems) == 1:
        return f"{opening} heard only {name} (mean {mean})."
    tied = [other for other, each in result.systems.items() if abs(each.mean - best.mean) < 1e-9]
    what = "mean preference" if result.question.paired else "mean"
    if len(tied) > 1:
        mean = number(best.mean, scale_digits(result.question.scale))
    sentences = [f"{opening} put {joined(tied)} first ({what} {mean})."]

    tested = [pair for pair in result.pairs if pair.tested]
    differing = sum(pair.differs for pair in tested)
    own = [pair for pair in result.ranked_pairs if pair.a == name and pair.tested]
    beaten = [p for p in own if p.differs and isinstance(p.difference, float) and p.difference > 0]
    if differing and own and len(tied) == 1:
        if len(beaten) == len(own):
            sentences.append(f"It is ahead of {joined([pair.b for pair in own], 4)}.")
        elif close := [pair.b for pair in own if not pair.differs]:
            sentences.append(f"It was not shown to differ from {joined(close, 4)}.")
    if len(tested) > 1:
        count = f"{differing:,}" if differing else "none"
        verb = "differ" if differing > 1 else "differs" if differing else "was shown to differ"
        sentences.append(
            f"Of {len(tested):,} pairs tested, {count} {verb} after Holm's correction."
        )
    elif tested and not differing:
        sentences.append(f"{tested[0].a} and {tested[0].b} were not shown to differ.")
    elif tested and not beaten:
        sentences.append(f"{tested[0].a} and {tested[0].b} differ.")
    reasons = Counter(p.p_holm.reason for p in result.pairs if isinstance(p.p_holm, Undefined))
    if reasons:
        which = f"{counted(reasons.total(), 'pair')} could not" if tested else "No pair could"
        sentences.append(f"{which} be tested: {'; '.join(reasons)}.")
    return " ".join(sentences)


def _agreement(result: QuestionAnalysis, who: str) -> str:
    name, alpha = result.question.name, result.agreement.alpha_interval
    if isinstance(alpha, Undefined):
        return f"On {name}, agreement between {who} cannot be measured: {alpha.reason}."
    how = next((words for least, words in _AGREEMENT if alpha >= least), "hardly at all")
    sentence = f"On {name}, the {len(result.raters):,} {who} agree {how} (alpha {number(alpha)})"
    if isinstance(ceiling := result.agreement.ceiling, Undefined):
        return f"{sentence}."
    unit = "pair" if result.question.paired else "clip"
    return f"{sentence}; their mean for a {unit} has a reliability of {number(ceiling**2)}."


def _tracking(name: str, trackers: list[Correlation], who: str) -> str:
    best = trackers[0]
    srcc, plcc = best.likeness.srcc, best.likeness.plcc
    for figure in (srcc, plcc):
        if isinstance(figure, Undefined):
            return f"On {name}, no metric can be compared with the {who}: {figure.reason}."
    assert isinstance(srcc, float)
    assert isinstance(plcc, float)
    over = counted(best.likeness.n, best.level)
    figures = f"SRCC {with_interval(srcc, best.srcc_ci95)}, over {over}"
    figures += "; lower is better" * (best.match.metric.sign < 0)
    following = [each.metric for each in trackers[1:] if each.direction > 0]
    if best.direction > 0:
        most = " best" * (len(trackers) > 1)
        sentences = [f"On {name}, {best.metric} tracks the {who}{most} ({figures})."]
        if isinstance(best.ceiling, float):
            reached = f"Its PLCC is {number(plcc)}, against a ceiling of {number(best.ceiling)}."
            sentences.append(reached)
    elif len(trackers) == 1:
        sentences = [f"On {name}, {best.metric} was not shown to track the {who} ({figures})."]
    else:
        sentences = [
            f"On {name}, {best.metric} comes closest to the {who}, "
            f"but was not shown to track them ({figures})."
        ]
    if following:
        sentences.append(
            f"They are {'also ' * (best.direction > 0)}tracked by {joined(following)}."
        )
    if opposed := [each.metric for each in trackers if each.direction < 0]:
        sentences.append(f"They are contradicted by {joined(opposed)}.")
    return " ".join(sentences)


def _leader(metric: MetricAnalysis) -> str:
    means = {name: s.mean for name, s in metric.systems.items() if isinstance(s.mean, float)}
    if not means:
        return f"On {metric.name}, no clip has a score."
    best = max(means.values(), key=lambda mean: metric.sign * mean)
    leaders = joined([name for name, mean in means.items() if mean == best])
    value = number(best, digits_for(means.values()))
    direction = "highest" if metric.sign > 0 else "lowest"
    return f"On {metric.name}, the best mean is that of {leaders} ({value}, the {direction})."


def _missing(analysis: Analysis) -> Iterator[str]:
    if not analysis.questions:
        yield "Nobody has rated yet, so nothing here has been checked against listeners."
    if not analysis.metrics:
        yield "There are no automatic scores yet; swanlab-gui score computes them."
    if analysis.questions and analysis.metrics and not analysis.correlations:
        yield "No clip has both a rating and a score, so the two cannot be compared."

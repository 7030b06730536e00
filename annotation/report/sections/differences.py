"""Which systems differ, in words. "Not shown to differ" is never worded as "equal"."""

from collections import Counter
from collections.abc import Iterator

from annotation.phrases import counted
from annotation.report.analysis.questions import QuestionAnalysis
from annotation.report.analysis.systems import Pair
from annotation.report.wording import named, number, scale_digits, with_interval
from annotation.stats.values import Undefined

_MOST_PAIRS_NAMED = 3


def which_differ(result: QuestionAnalysis, who: str) -> str:
    name, best = next(iter(result.systems.items()))
    digits = scale_digits(result.question.scale)
    opening = f"On {named(result.question.name)}, the {who}"
    mean = with_interval(best.mean, best.ci95, digits)
    if len(result.systems) == 1:
        return f"{opening} heard only {named(name)} (mean {mean})."
    tied = [other for other, each in result.systems.items() if abs(each.mean - best.mean) < 1e-9]
    what = "mean preference" if result.question.paired else "mean"
    mean = mean if len(tied) == 1 else number(best.mean, digits)
    return " ".join(
        [
            f"{opening} gave every system the same {what} ({mean})."
            if len(tied) == len(result.systems)
            else f"{opening} put {named(*tied)} first ({what} {mean}).",
            *_tested(result, name if len(tied) == 1 else None),
            *_untested(result),
        ]
    )


def _tested(result: QuestionAnalysis, leader: str | None) -> Iterator[str]:
    tested = [pair for pair in result.ranked_pairs if pair.tested]
    differing = [_winner_first(pair) for pair in tested if pair.differs]
    if len(tested) == 1 and not differing:
        yield f"{named(tested[0].a, tested[0].b)} were not shown to differ."
    elif tested and not differing:
        yield f"Of {len(tested):,} pairs tested, none was shown to differ after Holm's correction."
    if not differing:
        return

    beaten = [pair.b for pair in differing if pair.a == leader]
    close = [pair.b for pair in tested if pair.a == leader and not pair.differs]
    whom = "every other system" if 3 < len(beaten) == len(result.systems) - 1 else named(*beaten)
    clauses = [f"is ahead of {whom}"] * bool(beaten)
    clauses += [f"was not shown to differ from {named(*close)}"] * bool(close)
    if clauses:
        yield f"It {', but '.join(clauses)}."
    others = [pair for pair in differing if pair.a != leader]
    if 0 < len(others) <= _MOST_PAIRS_NAMED:
        leads = [f"{named(pair.a)} is ahead of {named(pair.b)}" for pair in others]
        yield f"Pair by pair, {'; '.join(leads)}."
    if len(tested) > 1:
        verb = "differ" if len(differing) > 1 else "differs"
        yield f"Of {len(tested):,} pairs tested, {len(differing):,} {verb} after Holm's correction."


def _winner_first(pair: Pair) -> Pair:
    """On the items that two systems share, the one with the lower mean may still win."""
    return (
        pair.led_by(pair.b) if isinstance(pair.difference, float) and pair.difference < 0 else pair
    )


def _untested(result: QuestionAnalysis) -> Iterator[str]:
    reasons = Counter(p.p_holm.reason for p in result.pairs if isinstance(p.p_holm, Undefined))
    if reasons:
        some = reasons.total() < len(result.pairs)
        which = f"{counted(reasons.total(), 'pair')} could not" if some else "No pair could"
        yield f"{which} be tested: {'; '.join(reasons)}."
    first, *other_sets = result.sets
    if any(len(names) > 1 for names in other_sets):
        leaders = named(*(names[0] for names in other_sets))
        yield f"Systems that could not be tested against {named(first[0])} are led by {leaders}."

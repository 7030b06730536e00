"""Which answers go to review, and why."""

import hashlib
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from enum import StrEnum
from statistics import median

from annotation.blind import AnswerKey
from annotation.fieldwork import Fieldwork, Response
from annotation.model import Role, Settings, Task, is_simulated
from annotation.qc.conduct import is_rushed
from annotation.qc.flags import gap
from annotation.questions import Question
from annotation.thresholds import Thresholds
from annotation.verdicts import Verdict


class Ground(StrEnum):
    SAMPLE = "random sample"
    FAR_APART = "raters far apart"
    CONFLICT = "answered twice"
    REPEAT = "repeat differs"
    RUSHED = "rushed"
    DROPOUTS = "sound dropped out"
    DECLINED = "could not judge"


@dataclass(frozen=True, slots=True)
class Case:
    response: Response
    grounds: tuple[Ground, ...]
    """Empty for an answer that was reviewed on a ground which later answers have taken away."""
    verdict: Verdict | None


def review_queue(
    work: Fieldwork, questions: Mapping[str, Question], settings: Settings
) -> list[Case]:
    """Those that wait, and all that have a verdict, which an exclusion does not hide."""
    counted = [e for e in work.responses if e.counts and not is_simulated(e.trial.rater)]
    excluded = work.excluded
    tests = [each for each in counted if each.trial.role is Role.TEST]
    repeats = [each for each in counted if each.trial.role is Role.REPEAT]
    grounds: dict[AnswerKey, list[Ground]] = defaultdict(list)
    for response, ground in (
        *_sampled(tests, settings),
        *((each, Ground.SAMPLE) for each in tests if each.answer.key in work.sampled),
        *_far_apart(
            [e for e in tests if e.trial.rater not in excluded], questions, settings.thresholds
        ),
        *_doubtful(tests, repeats, questions, settings.thresholds),
    ):
        grounds[response.answer.key].append(ground)
    verdicts, waiting = work.holding_verdicts(), grounds.keys() & work.open_to_review()
    return [
        Case(each, tuple(dict.fromkeys(grounds.get(key, ()))), verdicts.get(key))
        for each in tests
        if (key := each.answer.key) in waiting or key in verdicts
    ]


def _sampled(tests: Sequence[Response], settings: Settings) -> Iterator[tuple[Response, Ground]]:
    """Each trial draws its own lot, which does not depend on what was answered or when."""

    def lot(response: Response) -> bytes:
        named = [settings.seed, response.trial.rater, astuple(response.trial.task)]
        return hashlib.sha256(json.dumps(named).encode()).digest()

    by_rater: dict[str, dict[str, Response]] = defaultdict(dict)
    for each in tests:
        if each.answer.values:
            by_rater[each.trial.rater].setdefault(each.answer.trial, each)
    limits = settings.thresholds
    for given in by_rater.values():
        size = max(limits.review_fewest, math.ceil(round(limits.review_share * len(given), 6)))
        yield from ((each, Ground.SAMPLE) for each in sorted(given.values(), key=lot)[:size])


def _far_apart(
    tests: Sequence[Response], questions: Mapping[str, Question], limits: Thresholds
) -> Iterator[tuple[Response, Ground]]:
    """The answers furthest from the median: the others are shown beside them."""
    given: dict[tuple[Task, str], list[tuple[float, Response]]] = defaultdict(list)
    for each in tests:
        for name, value in each.values.items():
            given[each.trial.task, name].append((value, each))
    for (_, name), answers in given.items():
        values = [value for value, _ in answers]
        if gap({name: min(values)}, {name: max(values)}, questions) >= limits.far_apart_gap:
            middle = median(values)
            furthest = max(abs(value - middle) for value in values)
            for value, each in answers:
                if math.isclose(abs(value - middle), furthest):
                    yield each, Ground.FAR_APART


def _doubtful(
    tests: Sequence[Response],
    repeats: Sequence[Response],
    questions: Mapping[str, Question],
    limits: Thresholds,
) -> Iterator[tuple[Response, Ground]]:
    answers = Counter(each.answer.trial for each in tests)
    repeated = {each.job: each.values for each in repeats}
    for each in tests:
        again = repeated.get(each.job)
        holds = {
            Ground.CONFLICT: answers[each.answer.trial] > 1,
            Ground.REPEAT: again and gap(each.values, again, questions) >= limits.repeat_gap,
            Ground.RUSHED: is_rushed(each, limits),
            Ground.DROPOUTS: each.answer.dropouts > limits.most_dropouts,
            Ground.DECLINED: not each.answer.values,
        }
        yield from ((each, ground) for ground, met in holds.items() if met)

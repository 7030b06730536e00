"""Practice, gold trials and hidden repeats, made from the study's own tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby
from random import Random

from annotation.model import Gold, Role, Task, Trial
from annotation.thresholds import Thresholds

# In a shorter block, checks would cost more than they could show.
_FEWEST_TRIALS = 10
# Damage has a right answer only where the question is about how the speech sounds.
_ASKS_QUALITY = {"ab", "mos", "fidelity"}


def with_checks(trials: Sequence[Trial], thresholds: Thresholds, rng: Random) -> list[Trial]:
    """Each block of one rater's trials that ask the same questions gets checks of its own."""
    checked = []
    for _, group in groupby(trials, lambda trial: (trial.rater, trial.task.questions)):
        block = list(group)
        checked += _checked(block, thresholds, rng) if len(block) >= _FEWEST_TRIALS else block
    return checked


def judged_questions(task: Task) -> list[str]:
    """Those of a gold trial with a damaged copy that have a right answer."""
    return [name for name in task.questions if name in _ASKS_QUALITY]


def _checked(block: Sequence[Trial], thresholds: Thresholds, rng: Random) -> list[Trial]:
    count, half = len(block), len(block) // 2
    placed = [(float(at), trial) for at, trial in enumerate(block)]
    # A repeat comes long after its twin, and with the sides changed.
    for at in rng.sample(range(half), min(half, _rounded(thresholds.repeat_share * count))):
        swapped = len(block[at].task.systems) == 2 and not block[at].swapped
        repeat = replace(block[at], role=Role.REPEAT, swapped=swapped)
        placed.append((rng.uniform(at + half, count), repeat))
    # One gold trial in each equal stretch, so that attention is tried to the end.
    gold = list(_gold(block, _rounded(thresholds.gold_share * count), rng))
    placed += [((at + rng.random()) * count / len(gold), each) for at, each in enumerate(gold)]
    # Practice borrows from the end, by when the clip has been forgotten.
    practice = [replace(t, role=Role.PRACTICE) for t in block[::-1][: thresholds.practice_trials]]
    return [*practice, *(trial for _, trial in sorted(placed, key=lambda entry: entry[0]))]


def _gold(block: Sequence[Trial], count: int, rng: Random) -> Iterator[Trial]:
    task = block[0].task
    kinds = [Gold.DAMAGED] * bool(judged_questions(task))
    kinds += [Gold.IDENTICAL] * (len(task.systems) == 2)
    for trial, kind in zip(rng.sample(block, count), cycle(kinds)):
        yield replace(trial, role=Role.GOLD, gold=kind)


def _rounded(number: float) -> int:
    return int(number + 0.5)

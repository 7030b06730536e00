"""Turns each rater's tasks into trials: their order, and the side on which each system is shown."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from annotation.model import Task, Trial


def arrange(dealt: Mapping[str, Sequence[Task]], rng: Random) -> list[Trial]:
    """Each rater's trials in the order in which they are heard.

    Trials that ask the same questions form a block, so that a rater keeps one scale in mind.
    Raters start with different blocks, so that tiredness does not always fall on the same one.
    """
    blocks = sorted({task.questions for tasks in dealt.values() for task in tasks})
    rng.shuffle(blocks)
    sides = _Sides(rng)
    trials = []
    for turn, (rater, tasks) in enumerate(dealt.items()):
        first = turn % max(len(blocks), 1)
        for questions in blocks[first:] + blocks[:first]:
            block = [task for task in tasks if task.questions == questions]
            swapped = sides.swapped(block)
            trials += [Trial(rater, task, task in swapped) for task in _shuffled(block, rng)]
    return trials


class _Sides:
    """Each system of a pair is A in half of a rater's trials. Odd ones even out over the raters."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._swap_odd_one: dict[tuple[str, ...], bool] = defaultdict(lambda: rng.random() < 0.5)

    def swapped(self, tasks: Sequence[Task]) -> set[Task]:
        by_pair: dict[tuple[str, ...], list[Task]] = defaultdict(list)
        for task in tasks:
            if len(task.systems) == 2:
                by_pair[task.systems].append(task)
        chosen: set[Task] = set()
        for pair, group in by_pair.items():
            half, odd = divmod(len(group), 2)
            if odd:
                half += self._swap_odd_one[pair]
                self._swap_odd_one[pair] = not self._swap_odd_one[pair]
            chosen.update(self._rng.sample(group, half))
        return chosen


def _shuffled(tasks: Sequence[Task], rng: Random) -> list[Task]:
    """A random order in which a script seldom comes twice running, as that invites comparing."""
    order = rng.sample(tasks, len(tasks))
    for at in range(1, len(order)):
        others = (i for i in range(at, len(order)) if order[i].item != order[at - 1].item)
        other = next(others, at)
        order[at], order[other] = order[other], order[at]
    return order

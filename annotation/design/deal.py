"""Shares tasks out among raters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from random import Random

from annotation.model import Task


def deal(
    tasks: Iterable[Task],
    raters: Sequence[str],
    ratings_per_task: int,
    rng: Random,
    may_hear: Callable[[str, Task], bool] = lambda rater, task: True,
    held: Iterable[tuple[str, Task]] = (),
) -> dict[str, list[Task]]:
    """Give each task to that many different raters, or to all who may hear it if they are fewer.

    Tasks are dealt a system, or a pair of systems, at a time, each to those who have had least of
    it, and among them to those with the least work. When everyone may hear everything, any two
    raters then differ by at most one trial, in all and for each system and each pair. Remaining
    ties go to whoever has heard those systems and that script least, and then by lot, which keeps
    raters from forming groups that share no clip with each other.

    `held` are trials dealt earlier, which count towards the balance.
    """
    load = _Load()
    for rater, task in held:
        load.add(rater, task)

    groups: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Task]] = defaultdict(list)
    for task in tasks:
        groups[task.questions, task.systems].append(task)

    dealt: dict[str, list[Task]] = {rater: [] for rater in raters}
    for _, group in sorted(groups.items()):
        for task in rng.sample(group, len(group)):
            able = [rater for rater in raters if may_hear(rater, task)]
            queue = sorted(able, key=lambda rater: (*load.of(rater, task), rng.random()))
            for rater in queue[:ratings_per_task]:
                dealt[rater].append(task)
                load.add(rater, task)
    return dealt


class _Load:
    def __init__(self) -> None:
        self._counts = Counter[tuple[object, ...]]()

    def add(self, rater: str, task: Task) -> None:
        self._counts.update(key for keys in self._keys(rater, task) for key in keys)

    def of(self, rater: str, task: Task) -> list[int]:
        """How much a rater has had of each thing that the task would add to, weightiest first."""
        return [sum(self._counts[key] for key in keys) for keys in self._keys(rater, task)]

    @staticmethod
    def _keys(rater: str, task: Task) -> list[list[tuple[object, ...]]]:
        return [
            [(rater, "group", task.questions, task.systems)],
            [(rater, "all")],
            [(rater, "screen", task.questions)],
            [(rater, "system", system) for system in task.systems],
            [(rater, "item", task.item)],
        ]

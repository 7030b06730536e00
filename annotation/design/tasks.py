"""All that there is to judge in a set of clips."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from annotation.model import Task
from annotation.questions import Question


def screens(questions: Sequence[Question]) -> list[tuple[Question, ...]]:
    """Paired questions share one screen and single ones another, so a long clip is heard once."""
    by_kind = ([each for each in questions if each.paired == paired] for paired in (True, False))
    return [tuple(screen) for screen in by_kind if screen]


def all_tasks(clips: Iterable[tuple[str, str]], screen: Sequence[Question]) -> list[Task]:
    """Every clip, or for paired questions every two clips of one item. Clips are (system, item)."""
    systems_of: dict[str, list[str]] = defaultdict(list)
    for system, item in sorted(clips):
        systems_of[item].append(system)
    names = tuple(question.name for question in screen)
    return [
        Task(item, systems, names)
        for item in sorted(systems_of)
        for systems in combinations(systems_of[item], 2 if screen[0].paired else 1)
    ]

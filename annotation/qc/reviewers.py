"""Who reviews which answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from random import Random

from annotation.fieldwork import Fieldwork, Job
from annotation.model import Item, Rater, Task
from annotation.qc.queue import Case


def share_out(
    cases: Iterable[Case],
    reviewers: Sequence[Rater],
    work: Fieldwork,
    items: Mapping[str, Item],
    rng: Random,
) -> dict[Job, list[Case]]:
    """By reviewer and task, in a random order. A case that nobody may review is left out.

    A task's cases stay together, so that it is heard once. They go first to whoever has no answer
    of their own among them, then to whoever has not rated it, then to whoever has least to do.
    """
    by_task: dict[Task, list[Case]] = defaultdict(list)
    for case in cases:
        by_task[case.response.trial.task].append(case)
    rated = {response.job for response in work.responses if response.counts}
    unheard = _yet_to_rate(work)
    shares, load = {}, Counter[str]()
    for task in rng.sample(list(by_task), len(by_task)):
        left = by_task[task]
        parties = {case.response.trial.rater for case in left}
        able = (
            each.name
            for each in reviewers
            if each.speaks(items[task.item].language)
            and not any((each.name, system, task.item) in unheard for system in task.systems)
        )
        for name in sorted(able, key=lambda n: (n in parties, (n, task) in rated, load[n])):
            if others := [case for case in left if case.response.trial.rater != name]:
                shares[name, task] = others
                left = [case for case in left if case.response.trial.rater == name]
                load[name] += 1
    return shares


def _yet_to_rate(work: Fieldwork) -> set[tuple[str, str, str]]:
    """Rater, system and item. Seeing others' ratings of such a clip would spoil one's own."""
    answered = {response.answer.trial for response in work.responses}
    return {
        (trial.rater, system, trial.task.item)
        for key, trial in work.trials.items()
        if key not in answered and not trial.reviewing and not trial.gold
        for system in trial.task.systems
    }

"""Hands out the second stage's work: cases to reviewers, and returned trials to their raters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from random import Random

from annotation.blind import AnswerKey
from annotation.errors import UserError
from annotation.fieldwork import Fieldwork
from annotation.ingest.names import Names, tidy
from annotation.model import Rater, Task, Trial, is_simulated
from annotation.qc.outcome import Job, overruled_jobs, returned_jobs
from annotation.qc.queue import review_queue
from annotation.store import Study
from swanlab_gui.workflows.raters import tests


def assign_reviews(study: Study, names: Sequence[str]) -> list[str]:
    """Share the undecided cases among these reviewers, and return their names as spelled.

    A case that waits with someone who is not named is given out again: the first verdict settles
    it, so a reviewer who never answers holds nothing up.
    """
    with study.writing():
        everyone = study.design.everyone()
        spelled = Names(raters=everyone).rater
        reviewers = list(dict.fromkeys(spelled(tidy(name)) for name in names))
        if not all(reviewers) or any(map(is_simulated, reviewers)):
            raise UserError("Say who is reviewing, by a name that does not start with 'simulated'.")
        work, settings, items = study.fieldwork(), study.settings, study.items.all()
        held = {
            t: cases
            for t, cases in study.quality.cases().items()
            if work.trials[t].rater in reviewers
        }
        taken = set().union(*held.values())
        waiting: dict[Task, dict[AnswerKey, str]] = defaultdict(dict)
        for case in review_queue(work, study.questions.all(), settings):
            trial, key = case.response.trial, case.response.answer.key
            if case.verdict is None and key not in taken:
                waiting[trial.task][key] = trial.rater

        rng = Random(f"{settings.seed} review {len(work.trials)}")
        rated, yet_to_rate = _own_tasks(work)
        load = Counter[str]()
        given: list[tuple[Trial, list[AnswerKey]]] = []
        for task in rng.sample(list(waiting), len(waiting)):
            cases, language = waiting[task], items[task.item].language
            # Seeing the others' ratings before giving one's own would spoil stage 1.
            able = [
                name
                for name in reviewers
                if everyone.get(name, Rater(name)).speaks(language)
                and (name, task) not in yet_to_rate
            ]
            for name in sorted(
                able, key=lambda n: (n in cases.values(), (n, task) in rated, load[n])
            ):
                if keys := [key for key, rater in cases.items() if rater != name]:
                    swapped = len(task.systems) == 2 and rng.random() < 0.5
                    given.append((Trial(name, task, swapped, stage=2, reviewing=True), keys))
                    cases = {key: rater for key, rater in cases.items() if rater == name}
                    load[name] += 1
        given.sort(key=lambda entry: entry[0].task.questions)
        ids = study.design.add_trials(trial for trial, _ in given)
        for trial_id, (_, keys) in zip(ids, given, strict=True):
            study.quality.add_cases(trial_id, keys)
    return reviewers


def _own_tasks(work: Fieldwork) -> tuple[set[Job], set[Job]]:
    answered = {response.answer.trial for response in work.responses}
    rated, unrated = set[Job](), set[Job]()
    for trial_id, trial in work.trials.items():
        if not trial.reviewing and not trial.gold:
            (rated if trial_id in answered else unrated).add((trial.rater, trial.task))
    return rated, unrated


def issue_second_listenings(study: Study, also: Iterable[Job] = ()) -> int:
    """Give each returned task to its rater again, once. Returns how many trials that made.

    It is done when work is handed out and not at a merge, whose order must not matter.
    """
    also = set(also)
    if not also and not study.quality.verdicts():
        return 0
    with study.writing():
        work = study.fieldwork()
        issued = {(trial.rater, trial.task) for trial in work.trials.values() if trial.again}
        due = (returned_jobs(work) | also) - issued - overruled_jobs(work).keys()
        # In the first order, with the sides changed, so that memory of the buttons is no help.
        firsts = {(t.rater, t.task): t for t in tests(study)}
        trials = [
            Trial(*job, len(first.task.systems) == 2 and not first.swapped, stage=2)
            for job, first in firsts.items()
            if job in due
        ]
        return len(study.design.add_trials(trials))

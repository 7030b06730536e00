"""What a drafted study will cost and what it can show, in words, before anyone has listened."""

from collections import Counter
from dataclasses import replace
from functools import cache

from annotation.model import Trial
from annotation.phrases import counted, duration
from annotation.questions import Question
from annotation.stats.power import PAIRED, SINGLE, detectable_difference
from swanlab_gui.workflows.new_study import Draft

_ASSUMED_PANEL = 10
# The assumed spreads are those of scales that span four points: 1 to 5, and -2 to 2.
_USUAL_SPAN = 4


def describe(draft: Draft) -> list[str]:
    clips, plan = draft.survey.recordings, draft.plan
    systems, items = ({clip[at] for clip in clips} for at in (0, 1))
    lines = [
        f"{counted(len(systems), 'system')}, {counted(len(items), 'item')}, "
        f"{counted(len(clips), 'clip')}, {duration(sum(c.duration_s for c in clips.values()))} of "
        f"audio, played at {draft.settings.target_lufs:g} LUFS."
    ]
    each = f", {counted(plan.ratings_per_trial, 'rating')} each" if draft.raters else ""
    screens = Counter((task.questions, len(task.systems)) for task in plan.tasks)
    for (questions, sides), count in screens.items():
        what = counted(count, "pair" if sides == 2 else "clip")
        lines.append(f"  {'+'.join(questions)}: {what}{each}")

    lines.append("Listening time, without replays or breaks:")
    trials = Counter(trial.rater for trial in plan.trials)
    for rater, seconds in plan.listening_s.items():
        lines.append(f"  {rater}: {duration(seconds)} in {counted(trials[rater], 'trial')}")
    return lines


def describe_power(draft: Draft) -> list[str]:
    if len({system for task in draft.plan.tasks for system in task.systems}) < 2:
        return []
    panel = "" if draft.raters else f", if {_ASSUMED_PANEL} people rate"
    return [
        f"Smallest difference to expect to detect (80% power after Holm's correction{panel}):",
        *(
            f"  {name}: {points:.2f} points"
            if points
            else f"  {name}: none, as a test needs two raters and five items that two systems share"
            for name, points in detectable_differences(draft).items()
        ),
    ]


def detectable_differences(draft: Draft) -> dict[str, float | None]:
    """By question, in points of its scale, for raters and items that vary as much as is usual."""
    trials = draft.plan.trials
    if not draft.raters:
        trials = [replace(t, rater=str(n)) for n in range(_ASSUMED_PANEL) for t in trials]

    @cache
    def on_usual_span(asked: tuple[Trial, ...], paired: bool, step: float) -> float | None:
        columns = zip(*((t.rater, t.task.item, *t.task.systems) for t in asked), strict=True)
        spread = replace(PAIRED if paired else SINGLE, step=step)
        return detectable_difference(*columns, spread=spread) if asked else None

    def of(question: Question) -> float | None:
        asked = tuple(trial for trial in trials if question.name in trial.task.questions)
        stretch = (question.scale.high - question.scale.low) / _USUAL_SPAN
        points = on_usual_span(asked, question.paired, question.scale.step / stretch)
        return points and points * stretch

    return {question.name: of(question) for question in draft.questions}

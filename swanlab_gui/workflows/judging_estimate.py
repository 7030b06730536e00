"""What a judge's run would cost, in figures and in words, before anything is sent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from annotation.phrases import counted, duration, listed
from annotation.questions import BUILT_IN, Question
from autoscore.judges.docket import Cost
from autoscore.judges.judge import Judge
from swanlab_gui.workflows.judging_plan import Sheet

_QUESTION_OF = {"prosody": "mos", "pairwise": "ab"}


@dataclass(frozen=True, slots=True)
class Estimate:
    costs: Mapping[str, Cost]
    """By metric."""
    lines: Sequence[str]
    """All of it for a person to read, with where the calls go."""
    warnings: Sequence[str]

    @property
    def calls(self) -> int:
        return sum(cost.calls for cost in self.costs.values())


def estimate_of(
    judge: Judge, sheets: Sequence[Sheet], questions: Mapping[str, Question]
) -> Estimate:
    costs = {sheet.protocol.name: sheet.docket.cost() for sheet in sheets}
    width = max(map(len, costs))
    lines = [_destination(judge), *(f"  {n:{width}}  {_words([c])}" for n, c in costs.items())]
    if len(costs) > 1:
        lines.append(f"  {'in all':{width}}  {_words(list(costs.values()))}")
    warnings = [
        warning
        for sheet, cost in zip(sheets, costs.values(), strict=True)
        for warning in _warnings(sheet, cost, questions)
    ]
    return Estimate(costs, lines, warnings)


def _destination(judge: Judge) -> str:
    if judge.url is None:
        return f"Calls go to {judge.model}, loaded where the other models run:"
    key = f"with the key in {judge.key_source}" if judge.key() else "without a key"
    return f"Calls go to {judge.model} at {judge.base_url}, {key}:"


def _words(costs: Sequence[Cost]) -> str:
    words = counted(sum(cost.calls for cost in costs), "call")
    if audio_s := sum(cost.audio_s for cost in costs):
        words += f" with {audio_s / 60:,.1f} min of audio"
    elif any(cost.calls for cost in costs):
        words += " of text"
    if unheard_s := sum(cost.to_transcribe_s for cost in costs):
        words += f" at most, after Whisper has transcribed {duration(unheard_s)} of answers"
    if cached := sum(cost.cached for cost in costs):
        words += f"; {cached:,} more made already"
    return words


def _warnings(sheet: Sheet, cost: Cost, questions: Mapping[str, Question]) -> Iterator[str]:
    name = sheet.protocol.name
    if cost.compressed:
        subjects = listed((sheet.subjects[number] for number in cost.compressed), 5)
        yield f"{name} sends {subjects} as MP3, to fit in a request."
    refused = defaultdict(list)
    for number, reason in cost.refused.items():
        refused[reason].append(sheet.subjects[number])
    for reason, own in refused.items():
        yield f"{name} cannot be given to {listed(own, 5)}: {reason}."
    usual = BUILT_IN[_QUESTION_OF.get(name, name)]
    asked = questions.get(usual.name, usual)
    if asked.wording.en not in ("", usual.wording.en):
        yield (
            f"This study's raters see their own wording of {usual.name}, "
            f"but {name} asks the judge: “{usual.wording.en}”"
        )

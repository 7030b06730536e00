"""An assessment in sentences, the same for the terminal, the lead's window and the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from annotation.fieldwork import Response
from annotation.phrases import counted, listed
from annotation.qc import RaterEvidence


def about_rater(evidence: RaterEvidence) -> list[str]:
    review, said = evidence.review, [flag.words for flag in evidence.flags]
    if evidence.excluded:
        said.insert(0, f"Excluded: {evidence.excluded}")
    if review.offers_batch_return:
        said.append(
            f"Review failed {review.failed} of {review.sampled} randomly sampled answers, so the "
            f"failure rate is at least {review.lower_bound:.1%} (one-sided 95%). "
            + (
                "The whole batch was returned."
                if evidence.batch_returned
                else "Consider returning the whole batch."
            )
        )
    if evidence.to_redo:
        said.append(f"{counted(evidence.to_redo, 'trial')} to be heard again.")
    return said


def about_panel(raters: Mapping[str, RaterEvidence]) -> list[str]:
    thin = defaultdict(list)
    for name, evidence in raters.items():
        if evidence.too_thin:
            thin[listed(sorted(evidence.too_thin))].append(name)
    return [
        f"On {questions}, the panel is too thin to tell whether {listed(names)} "
        f"{'agrees' if len(names) == 1 else 'agree'} with the others."
        for questions, names in thin.items()
    ]


def about_conflict(answers: Sequence[Response]) -> str:
    trial = answers[0].trial
    given = " and with ".join(map(answer_words, answers))
    clips = " against ".join(trial.task.systems)
    return f"Conflict: {trial.rater} answered {clips} on {trial.task.item} with {given}."


def answer_words(response: Response) -> str:
    values = ", ".join(f"{name} {value:g}" for name, value in response.values.items())
    return values or f"cannot judge ({response.answer.reason})"

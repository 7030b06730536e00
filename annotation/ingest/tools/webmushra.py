"""The files that webMUSHRA's service writes, one for each kind of page. A page's id is the item."""

from collections.abc import Callable, Iterator
from functools import partial

from annotation.errors import UserError
from annotation.ingest.records import table_of
from annotation.ingest.tables import Row, Table
from annotation.ingest.tools import TOOLS_QUESTION
from annotation.phrases import listed

_Answers = Iterator[dict[str, object]]
_CHOICES = {"correct": "1", "undecided": "0", "incorrect": "-1", "unknown": ""}


def _mushra(row: Row) -> _Answers:
    answer = {"system": row.get("rating_stimulus"), "score": row.get("rating_score")}
    yield answer | _asked("mushra", 0, 100)


def _likert(row: Row) -> _Answers:
    """A page with several scales numbers their columns."""
    for column, score in row.cells.items():
        if column.startswith("stimuli_rating"):
            number = column.removeprefix("stimuli_rating")
            question = number and f"likert{number}"
            yield {"system": row.get("stimuli"), "score": score, TOOLS_QUESTION: question}


def _bs1116(row: Row) -> _Answers:
    """The hidden reference is graded too, so the difference of the two is the difference grade."""
    for side in ("rating_reference", "rating_non_reference"):
        yield {"system": row.get(side), "score": row.get(f"{side}_score")} | _asked("bs1116", 1, 5)


def _paired(row: Row) -> _Answers:
    """The page asks which of two clips is the reference. The one that was chosen wins."""
    answer = row.get("choice_answer")
    yield {
        "system": row.get("choice_reference"),
        "system_b": row.get("choice_non_reference"),
        "score": _CHOICES.get(answer.casefold(), answer),
    } | _asked("abx", -1, 1)


def _asked(question: str, low: int, high: int) -> dict[str, object]:
    return {TOOLS_QUESTION: question, "scale_low": low, "scale_high": high}


def _read(answers: Callable[[Row], _Answers], table: Table) -> Table:
    # The columns between the test's id and the page's are the lab's own questionnaire.
    keys = list(table.columns)
    asked = keys[keys.index("session_test_id") + 1 : keys.index("trial_id")]
    who = ["session_uuid"] if "session_uuid" in keys else asked
    if not who:
        raise UserError(
            f"{table.path} does not say the rater, since its test had no questionnaire. "
            "Add a column for the rater between session_test_id and trial_id."
        )
    rows: list[tuple[str, dict[str, object]]] = []
    for row in table.rows:
        heard = {"rater": " ".join(filter(None, map(row.get, who))), "item": row.get("trial_id")}
        rows += ((row.place, {**row.cells, **heard, **answer}) for answer in answers(row))
    note = f"Raters in {table.path} are told apart only by their {listed(who)}."
    return table_of(table.path, rows, [note] if who is asked else [])


_PAGES = {
    ("rating_stimulus", "rating_score"): _mushra,
    ("stimuli", "stimuli_rating"): _likert,
    ("stimuli", "stimuli_rating1"): _likert,
    ("rating_reference_score", "rating_non_reference_score"): _bs1116,
    ("choice_reference", "choice_non_reference", "choice_answer"): _paired,
}
LAYOUTS = [
    (("session_test_id", "trial_id", *columns), partial(_read, answers))
    for columns, answers in _PAGES.items()
]

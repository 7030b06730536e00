"""The faults that raters pointed to, gathered by clip."""

from typing import NamedTuple

from annotation.store.database import Database


class RatersMark(NamedTuple):
    rater: str
    at_s: float
    kind: str
    note: str


class Marks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_clip(self, system: str, item: str) -> list[RatersMark]:
        """Not those on a gold trial's damaged copy, nor those of a rater who is excluded."""
        rows = self._database.rows(
            """SELECT trials.rater, at_s, marks.kind, note
               FROM marks CROSS JOIN standing_answers AS answer USING (sitting, sequence)
               JOIN trials ON trials.id = answer.trial
               JOIN presentations AS shown ON shown.trial = trials.id AND shown.side = marks.side
               JOIN clips ON clips.id = shown.clip
               WHERE system = ? AND item = ? AND shown.kind = 'clip'
                 AND trials.rater NOT IN excluded_raters ORDER BY at_s""",
            system,
            item,
        )
        return list(map(RatersMark._make, rows))

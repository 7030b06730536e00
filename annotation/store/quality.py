"""The record of the quality control: cases for review, verdicts on them, and the lead's rulings."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from annotation.blind import AnswerKey
from annotation.fieldwork import Measure, Ruling
from annotation.store.database import Database
from annotation.verdicts import Decision, Verdict


class Quality:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cases(self) -> dict[str, set[AnswerKey]]:
        """The answers on which each reviewer's trial asks for a verdict."""
        cases = defaultdict(set)
        for trial, *key in self._database.rows("SELECT trial, sitting, sequence FROM cases"):
            cases[trial].add(AnswerKey(*key))
        return dict(cases)

    def sampled(self) -> set[AnswerKey]:
        rows = self._database.rows("SELECT sitting, sequence FROM cases WHERE sampled")
        return set(map(AnswerKey._make, rows))

    def add_cases(self, trial: str, sampled_by_case: Mapping[AnswerKey, bool]) -> None:
        with self._database.writing() as db:
            db.conn.executemany(
                "INSERT INTO cases VALUES (?, ?, ?, ?)",
                [(trial, *case, sampled) for case, sampled in sampled_by_case.items()],
            )

    def verdicts(self) -> list[Verdict]:
        return [
            Verdict(AnswerKey(*keys[:2]), AnswerKey(*keys[2:]), Decision(decision), reason)
            for *keys, decision, reason in self._database.rows(
                "SELECT * FROM verdicts ORDER BY 1, 2, 3, 4, 5, 6"
            )
        ]

    def add_verdicts(self, verdicts: Iterable[Verdict]) -> int:
        """Returns how many were new."""
        with self._database.writing() as db:
            added = db.conn.executemany(
                "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                [(*v.own, *v.case, v.decision, v.reason) for v in verdicts],
            )
            return int(added.rowcount)

    def rulings(self) -> list[Ruling]:
        rows = self._database.rows("SELECT rater, kind, reason FROM rulings ORDER BY id")
        return [Ruling(rater, Measure(kind), reason) for rater, kind, reason in rows]

    def add_ruling(self, ruling: Ruling) -> None:
        with self._database.writing() as db:
            db.conn.execute(
                "INSERT INTO rulings (rater, kind, reason) VALUES (?, ?, ?)",
                (ruling.rater, ruling.measure, ruling.reason),
            )

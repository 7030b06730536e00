"""Raters' answers to their trials, and the blinded view of a study that a sitting works on."""

import json
from collections import defaultdict
from itertools import groupby
from operator import itemgetter

from annotation.blind import (
    Answer,
    AnsweredElsewhereError,
    AnswerKey,
    BlindTrial,
    Fault,
    Mark,
    Presentation,
    Rules,
)
from annotation.model import Role
from annotation.store.database import Database
from annotation.store.material import Items, Questions


class StudyBooklet:
    """One rater's trials, answered straight into the study."""

    def __init__(self, database: Database, rater: str, rules: Rules) -> None:
        self._database = database
        self.rater = rater
        self.rules = rules

    def trials(self) -> list[BlindTrial]:
        with self._database.reading():
            items = Items(self._database).all()
            questions = Questions(self._database).all()
            rows = self._database.rows(
                """SELECT trials.id, item, questions, role, presentations.id, duration_s
                   FROM trials JOIN tasks ON tasks.id = task
                   JOIN presentations ON trial = trials.id
                   JOIN clips ON clips.id = presentations.clip
                   WHERE rater = ? AND stage = 1 ORDER BY position, side""",
                self.rater,
            )
        return [
            BlindTrial(
                trial,
                tuple(Presentation(*side[4:]) for side in sides),
                tuple(questions[name] for name in json.loads(asked)),
                items[item].turns,
                items[item].scenario,
                practice=role == Role.PRACTICE,
                checklist=items[item].tags.get("checklist", ""),
            )
            for (trial, item, asked, role), sides in groupby(rows, itemgetter(0, 1, 2, 3))
        ]

    def answers(self) -> list[Answer]:
        with self._database.reading():
            ratings = self._database.rows(
                """SELECT sitting, sequence, question, value, shown_first = clip_b
                   FROM ratings WHERE rater = ? AND sitting IS NOT NULL""",
                self.rater,
            )
            answers = self._database.rows(
                """SELECT sitting, sequence, supersedes_sitting, supersedes_sequence,
                          trial, heard, taken_s, reason, device, dropouts
                   FROM standing_answers JOIN trials ON trials.id = trial
                   WHERE rater = ? AND stage = 1 ORDER BY position""",
                self.rater,
            )
            marked = self._database.rows(
                """SELECT sitting, sequence, side, at_s, kind, note
                   FROM marks JOIN answers USING (sitting, sequence)
                   JOIN trials ON trials.id = trial WHERE rater = ? ORDER BY marks.rowid""",
                self.rater,
            )
        marks: dict[AnswerKey, list[Mark]] = defaultdict(list)
        for sitting, sequence, side, at_s, kind, note in marked:
            marks[AnswerKey(sitting, sequence)].append(Mark(side, at_s, Fault(kind), note))
        values: dict[AnswerKey, dict[str, float]] = defaultdict(dict)
        for sitting, sequence, question, value, swapped in ratings:
            values[AnswerKey(sitting, sequence)][question] = _for_side(value, swapped)
        return [
            Answer(
                key := AnswerKey(*keys[:2]),
                trial,
                values[key],
                tuple(json.loads(heard)),
                taken_s,
                AnswerKey(*keys[2:]) if keys[2] else None,
                reason,
                device,
                dropouts,
                tuple(marks[key]),
            )
            for *keys, trial, heard, taken_s, reason, device, dropouts in answers
        ]

    def record(self, answer: Answer) -> None:
        with self._database.writing():
            standing = self._database.rows(
                "SELECT sitting, sequence FROM standing_answers WHERE trial = ?", answer.trial
            )
            if standing and answer.supersedes not in standing:
                raise AnsweredElsewhereError
            add_answer(self._database, answer)


def add_answer(database: Database, answer: Answer) -> None:
    """Store an answer with its ratings, which are unblinded here and nowhere else."""
    with database.writing() as db:
        [(rater, clip, clip_b, first)] = database.rows(
            """SELECT rater, tasks.clip, clip_b, presentations.clip
               FROM trials JOIN tasks ON tasks.id = task
               JOIN presentations ON trial = trials.id AND side = 0
               WHERE trials.id = ?""",
            answer.trial,
        )
        db.conn.execute(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *answer.key,
                answer.trial,
                *(answer.supersedes or (None, None)),
                answer.reason,
                json.dumps(answer.heard),
                answer.taken_s,
                answer.device,
                answer.dropouts,
            ),
        )
        db.conn.executemany(
            "INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)",
            [(*answer.key, m.side, m.at_s, m.kind.value, m.note) for m in answer.marks],
        )
        shown = (clip, clip_b, first if clip_b else None)
        db.conn.executemany(
            """INSERT INTO ratings
                   (rater, question, value, clip, clip_b, shown_first, sitting, sequence)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
            [
                (rater, question, _for_side(value, first == clip_b), *shown, *answer.key)
                for question, value in answer.values.items()
            ],
        )


def _for_side(value: float, swapped: bool) -> float:
    """Turns "A is better" into "the task's first clip is better", and back. A tie is never -0."""
    return 0.0 - value if swapped else value

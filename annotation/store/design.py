"""The realised design: the tasks, the raters, and who hears what in which order."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from itertools import zip_longest

from annotation.model import Rater, Role, Task, Trial
from annotation.store.database import Database
from annotation.store.material import Clips


class Design:
    def __init__(self, database: Database) -> None:
        self._database = database

    def raters(self) -> list[str]:
        """Those who have trials, which a rater known only from an import has not."""
        rows = self._database.rows(
            "SELECT name FROM raters WHERE name IN (SELECT rater FROM trials) ORDER BY rowid"
        )
        return [name for (name,) in rows]

    def everyone(self) -> dict[str, Rater]:
        rows = self._database.rows("SELECT name, languages FROM raters ORDER BY rowid")
        return {name: Rater(name, tuple(json.loads(languages))) for name, languages in rows}

    def enrol(self, raters: Iterable[Rater]) -> None:
        with self._database.writing() as db:
            db.table("raters").upsert_all(map(asdict, raters), pk="name")

    def add_raters(self, names: Iterable[str]) -> None:
        with self._database.writing() as db:
            db.table("raters").insert_all(({"name": name} for name in names), ignore=True)

    def tasks(self) -> list[Task]:
        return list(self._tasks().values())

    def add_tasks(self, tasks: Iterable[Task]) -> None:
        with self._database.writing() as db:
            clip_ids = Clips(self._database).ids()
            known = set(self.tasks())
            db.table("tasks").insert_all(
                {
                    **dict(
                        zip_longest(
                            ("clip", "clip_b"),
                            (clip_ids[system, task.item] for system in task.systems),
                        )
                    ),
                    "questions": task.questions,
                }
                for task in dict.fromkeys(tasks)
                if task not in known
            )

    def trials(self) -> dict[str, Trial]:
        """By id; each rater's in the order in which they are heard."""
        with self._database.reading():
            tasks = self._tasks()
            rows = self._database.rows(
                """SELECT trials.id, rater, task, first.clip <> tasks.clip, role, stage
                   FROM trials JOIN tasks ON tasks.id = task
                   JOIN presentations AS first ON first.trial = trials.id AND first.side = 0
                   ORDER BY rater, stage, position"""
            )
        return {
            trial: Trial(rater, tasks[task], bool(swapped), Role(role), stage)
            for trial, rater, task, swapped, role, stage in rows
        }

    def add_trials(self, trials: Iterable[Trial]) -> None:
        """Append to each rater's list. Ids are not drawn from the seed, which a paper prints."""
        trials = list(trials)
        with self._database.writing() as db:
            self.add_raters(dict.fromkeys(trial.rater for trial in trials))
            self.add_tasks(trial.task for trial in trials)
            clip_ids = Clips(self._database).ids()
            task_ids = {task: row_id for row_id, task in self._tasks().items()}
            last = Counter[str](
                dict(self._database.rows("SELECT rater, max(position) FROM trials GROUP BY rater"))
            )
            for trial in trials:
                trial_id = secrets.token_hex(8)
                last[trial.rater] += 1
                place = (trial.rater, last[trial.rater], task_ids[trial.task])
                db.conn.execute(
                    "INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?)",
                    (trial_id, *place, trial.role.value, trial.stage),
                )
                for side, system in enumerate(trial.shown):
                    db.conn.execute(
                        "INSERT INTO presentations VALUES (?, ?, ?, ?)",
                        (secrets.token_hex(8), trial_id, side, clip_ids[system, trial.task.item]),
                    )

    def presentations(self, rater: str) -> dict[str, tuple[str, str]]:
        """The system and item behind each of a rater's opaque ids."""
        rows = self._database.rows(
            """SELECT presentations.id, system, item
               FROM trials JOIN presentations ON trial = trials.id JOIN clips ON clips.id = clip
               WHERE rater = ?""",
            rater,
        )
        return {presentation: (system, item) for presentation, system, item in rows}

    def _tasks(self) -> dict[int, Task]:
        rows = self._database.rows(
            """SELECT tasks.id, a.item, a.system, b.system, questions
               FROM tasks JOIN clips AS a ON a.id = clip LEFT JOIN clips AS b ON b.id = clip_b
               ORDER BY tasks.id"""
        )
        return {
            row_id: Task(item, (a,) if b is None else (a, b), tuple(json.loads(questions)))
            for row_id, item, a, b, questions in rows
        }

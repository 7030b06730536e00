"""Long work, with its progress and the time that it has left."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from swanlab_gui.qt.lead.background import Otherwise, Worker
from swanlab_gui.workflows.lead.worker import Step

_Result = TypeVar("_Result")
# Before this, the pace is mostly that of loading models.
_PACE_KNOWN_AFTER_S = 3


class Job(Worker):
    """Long work in a process of its own, which the sidebar shows until it is over."""

    over = Signal()

    def __init__(self, title: str, parent: QObject, clock: Callable[[], float] = time.monotonic):
        super().__init__(parent)
        self.title = title
        self.step = Step(0, 0)
        self._clock = clock
        self.is_over = False
        self._first: tuple[float, int] | None = None
        self.stepped.connect(self._note)
        self.ended.connect(self._end)

    def run(
        self, work: Callable[[], _Result], then: Callable[[_Result], object], otherwise: Otherwise
    ) -> None:
        """The process lives on, and can be asked about what it has found, until it is stopped."""

        def finish(use: Callable[[Any], object], result: object) -> None:
            self._end()
            use(result)

        self.change(work, partial(finish, then), partial(finish, otherwise))

    @property
    def left_s(self) -> float | None:
        if self._first is None:
            return None
        taken_s, made = self._clock() - self._first[0], self.step.done - self._first[1]
        known = made > 0 and taken_s >= _PACE_KNOWN_AFTER_S
        return taken_s / made * (self.step.total - self.step.done) if known else None

    def _end(self) -> None:
        if not self.is_over:
            self.is_over = True
            self.over.emit()

    def _note(self, done: int, total: int) -> None:
        if total != self.step.total or done < self.step.done:  # Another phase has begun.
            self._first = None
        if done and self._first is None:
            self._first = self._clock(), done
        self.step = Step(done, total)

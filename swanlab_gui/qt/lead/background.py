"""The window's end of a worker process. No call here waits for its work, but `close`."""

import pickle
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, QProcess, Signal

from swanlab_gui.workflows.lead import worker
from swanlab_gui.workflows.lead.worker import LENGTH, Reply, Request, Step, framed

_Result = TypeVar("_Result")
Otherwise = Callable[[str], object]

_ENDS_WITHIN_MS = 1000 * (worker.TIDIES_WITHIN_S + 3)


class _Call(NamedTuple):
    work: Callable[[], object]
    then: Callable[[Any], object]
    otherwise: Otherwise | None


class Worker(QObject):
    """Work is pickled, so it is a module's own function or a partial of one."""

    stepped = Signal(int, int)
    troubled = Signal(str)
    """For calls that gave no `otherwise`."""
    ended = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.ForwardedErrorChannel)
        self._process.readyReadStandardOutput.connect(self._receive)
        self._process.finished.connect(self._finish)
        self._serials = count()
        self._sent: dict[int, _Call] = {}
        self._held_back: dict[object, _Call] = {}
        self._received = bytearray()
        self._stopping = False

    @property
    def busy(self) -> bool:
        return bool(self._sent)

    def prepare(self, folder: Path | None) -> None:
        """Start now, even before the event loop runs, and read that study ahead."""
        self._send(
            _Call(partial(worker.read_ahead, folder), lambda _: None, lambda _: None), changes=False
        )
        self._process.waitForStarted()
        self._process.waitForBytesWritten()

    def ask(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        otherwise: Otherwise | None = None,
    ) -> None:
        """Only the latest question for each `then` is answered, so no backlog can build up."""
        if any(call.then == then for call in self._sent.values()):
            self._held_back[then] = _Call(work, then, otherwise)
        else:
            self._send(_Call(work, then, otherwise), changes=False)

    def change(
        self,
        work: Callable[[], _Result],
        then: Callable[[_Result], object],
        otherwise: Otherwise | None = None,
    ) -> None:
        self._send(_Call(work, then, otherwise), changes=True)

    def forget(self, *thens: object) -> None:
        """The answers that are still to come for these are no longer wanted."""
        self._sent = {serial: call for serial, call in self._sent.items() if call.then not in thens}
        self._held_back = {
            then: call for then, call in self._held_back.items() if then not in thens
        }

    def forget_all(self) -> None:
        self._sent.clear()
        self._held_back.clear()

    def stop(self) -> None:
        """For good. What is under way is interrupted, and nothing more is answered."""
        self._stopping = True
        self.forget_all()
        self._process.closeWriteChannel()

    def close(self) -> None:
        self.stop()
        if not self._process.waitForFinished(_ENDS_WITHIN_MS):
            self._process.kill()
            self._process.waitForFinished()

    def _send(self, call: _Call, *, changes: bool) -> None:
        if self._stopping:
            return
        if self._process.state() == QProcess.ProcessState.NotRunning:
            self._process.start(worker.COMMAND[0], list(worker.COMMAND[1:]))
        serial = next(self._serials)
        self._sent[serial] = call
        self._process.write(framed(Request(serial, changes, call.work)))

    def _receive(self) -> None:
        self._received += self._process.readAllStandardOutput().data()
        while len(self._received) >= LENGTH.size:
            end = LENGTH.size + LENGTH.unpack_from(self._received)[0]
            if len(self._received) < end:
                break
            message = pickle.loads(self._received[LENGTH.size : end])
            del self._received[:end]
            if isinstance(message, Step):
                self.stepped.emit(*message)
            else:
                self._deliver(message)

    def _deliver(self, reply: Reply) -> None:
        if (call := self._sent.pop(reply.serial, None)) is None:
            return
        if newer := self._held_back.pop(call.then, None):
            self._send(newer, changes=False)
        elif reply.trouble is None:
            call.then(reply.result)
        else:
            (call.otherwise or self.troubled.emit)(reply.trouble)

    def _finish(self, status: int) -> None:
        self._received.clear()
        for serial in list(self._sent):
            died = f"The work ended early: its process died (status {status})."
            self._deliver(Reply(serial, trouble=f"{died} Memory may have run out."))
        self.ended.emit()

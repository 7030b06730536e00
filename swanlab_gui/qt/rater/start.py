"""The screen that asks what to open, for someone who never sees a terminal."""

import os
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from annotation.errors import UserError
from swanlab_gui.qt.rater.header import ReadingControls
from swanlab_gui.qt.rater.pages import Notice
from swanlab_gui.qt.widgets.basics import Banner, Button, Card, column, discard, row


class StartScreen(QWidget):
    _chosen = Signal(str)

    def __init__(self, open_path: Callable[[Path], bool]) -> None:
        """It closes once `open_path` returns True, and shows any `UserError` that it raises."""
        super().__init__()
        self._open_path = open_path
        # Opening may ask who is rating, and must not hold up the program that dropped the file.
        self._chosen.connect(self._open, Qt.ConnectionType.QueuedConnection)
        self._content = QWidget()
        self._layout = column(self._content)
        self._layout.setContentsMargins(20, 12, 20, 20)
        self.setLayout(self._layout)
        self.setWindowTitle("swanlab-gui")
        self.setAcceptDrops(True)
        self.resize(900, 520)
        self._translate()

    def choose(self, path: Path) -> None:
        self._chosen.emit(str(path))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._chosen.emit(event.mimeData().urls()[0].toLocalFile())

    def _translate(self) -> None:
        reading = ReadingControls()
        reading.language_changed.connect(self._translate)
        self._refusal = Banner()
        notice = Notice(
            self.tr("Open a listening test"),
            self.tr("Drop here the pack that you were sent, or a study's folder."),
            Button(self.tr("Choose a pack…"), self._pick_pack, look="primary"),
            Button(self.tr("Choose a study…"), self._pick_study),
        )
        layout = column(row(None, reading), Card(column(notice), "drop"), self._refusal)
        layout.setStretch(1, 1)
        old, self._content = self._content, QWidget()
        self._content.setLayout(layout)
        self._layout.replaceWidget(old, self._content)
        discard(old)
        notice.setFocus()

    def _pick_pack(self) -> None:
        self._pick(QFileDialog.FileMode.ExistingFile)

    def _pick_study(self) -> None:
        self._pick(QFileDialog.FileMode.Directory)

    def _pick(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, self.tr("Open a listening test"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.fileSelected.connect(self._chosen)
        dialog.open()

    def _open(self, chosen: str) -> None:
        path = Path(chosen)
        try:
            if self._open_path(path):
                self.close()
        except UserError as error:
            self._refuse(str(error), path)
        except OSError as error:
            self._refuse(f"{path.name}: {error.strerror}.", path)

    def _refuse(self, why: str, path: Path) -> None:
        # The folders above it may be named after a system.
        why = why.replace(f"{path.parent}{os.sep}", "")
        self._refusal.say(self.tr("That cannot be opened. {why}").format(why=why))

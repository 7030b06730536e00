"""Picking, dropping and showing files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QLayout, QWidget

from swanlab_gui.qt.widgets.basics import Card, set_look

Mode = QFileDialog.FileMode


def pick_many(
    parent: QWidget,
    title: str,
    then: Callable[[Sequence[Path]], object],
    mode: Mode = Mode.ExistingFiles,
    start: Path | None = None,
) -> None:
    dialog = QFileDialog(parent, title, str(start or ""))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    if mode is Mode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.filesSelected.connect(lambda names: names and then(list(map(Path, names))))
    dialog.open()


def pick(
    parent: QWidget,
    title: str,
    then: Callable[[Path], object],
    mode: Mode = Mode.Directory,
    start: Path | None = None,
) -> None:
    pick_many(parent, title, lambda paths: then(paths[0]), mode, start)


def show_on_desktop(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path.resolve()))


class DropTarget(Card):
    """Lights up while files are held over it."""

    dropped = Signal(list)

    def __init__(self, layout: QLayout, look: str = "drop", padding: int = 16) -> None:
        super().__init__(layout, look, padding)
        self._look = look
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()
            set_look(self, "dropping")

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        set_look(self, self._look)

    def dropEvent(self, event: QDropEvent) -> None:
        set_look(self, self._look)
        self.dropped.emit([Path(url.toLocalFile()) for url in event.mimeData().urls()])

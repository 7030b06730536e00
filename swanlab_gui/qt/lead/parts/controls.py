"""Small controls. As everywhere, a user's text in them is never markup."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QWidget,
)

from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.widgets.basics import Button, Part, column, discard, label, row

_Widget = TypeVar("_Widget", bound=QWidget)


def tip(text: str) -> str:
    """A tooltip is markup whenever it looks like some, so it is always made so."""
    return text and f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def named(widget: _Widget, name: str) -> _Widget:
    """For screen readers."""
    widget.setAccessibleName(name)
    return widget


def tick_box(text: str, *, ticked: bool = False) -> QCheckBox:
    box = named(QCheckBox(text.replace("&", "&&")), text)
    box.setChecked(ticked)
    return box


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("look", "rule")
    return line


def titled(caption: str, *parts: Part) -> QLayout:
    return column(label(caption, "caption"), *parts, spacing=5)


def stretched(layout: QBoxLayout, *shares: int) -> QBoxLayout:
    for at, share in enumerate(shares):
        layout.setStretch(at, share)
    return layout


def holding(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def menu_button(text: str, actions: Mapping[str, Callable[[], object]]) -> Button:
    button = Button(text, lambda: None, look="menu")
    menu = QMenu(button)
    for words, action in actions.items():
        menu.addAction(words, action)
    button.setMenu(menu)
    return button


class Slot(QWidget):
    """A place whose content is made anew whenever there is something else to show."""

    def __init__(self) -> None:
        super().__init__()
        self._content = QWidget()
        self._layout = column(self._content)
        self.setLayout(self._layout)

    def fill(self, layout: QLayout) -> None:
        old, self._content = self._content, holding(layout)
        self._layout.replaceWidget(old, self._content)
        self._content.show()
        discard(old)


class Elided(QLabel):
    """For names and paths, which can be of any length and must not widen the window."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(3 * em(), 10 * em()))

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, room.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), text)


def facts(figures: Iterable[tuple[str, str]]) -> QLayout:
    """Figures in a row, each over what it counts."""
    each = (column(label(a, "heading"), label(b, "small"), spacing=0) for a, b in figures)
    return row(*each, None, spacing=2 * em())

"""Labels, buttons, cards and layouts in the application's look. Text in them is never markup."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from swanlab_gui.qt.theme import colours
from swanlab_gui.qt.widgets.keys import key_size, paint_key

Part = QWidget | QLayout | None
"""Of a row or a column. None is the space that is left over."""
_Box = TypeVar("_Box", bound=QBoxLayout)


def set_look(widget: QWidget, look: str) -> None:
    """Looks are defined in `resources/styles/app.qss`."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", look: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("look", look)
    return made


def row(*parts: Part, spacing: int = 10) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing)


def column(*parts: Part, spacing: int = 10) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def _filled(layout: _Box, parts: tuple[Part, ...], spacing: int) -> _Box:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def discard(widget: QWidget) -> None:
    """Take it off the screen now, and delete it once the event that it may be handling is over."""
    widget.hide()
    widget.deleteLater()


class Scrolling(QScrollArea):
    """So that large text, or a small screen, never clips anything."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        content = QWidget()
        content.setLayout(layout)
        self.setWidget(content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The arrows belong to the player.
        event.ignore()


class Card(QFrame):
    def __init__(self, layout: QLayout, look: str = "card", padding: int = 16) -> None:
        super().__init__()
        self.setProperty("look", look)
        layout.setContentsMargins(padding, padding * 3 // 4, padding, padding * 3 // 4)
        self.setLayout(layout)


class Button(QPushButton):
    """May show the key that does the same. It then takes no focus, since that key reaches it."""

    def __init__(
        self, text: str, action: Callable[[], object], key: str = "", look: str = ""
    ) -> None:
        super().__init__(text.replace("&", "&&"))
        self._key = key
        self.setProperty("look", look)
        self.setProperty("keyed", bool(key))
        self.setAccessibleName(text)
        self.setAccessibleDescription(key)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus if key else Qt.FocusPolicy.TabFocus)
        self.setAutoDefault(not key)
        self.clicked.connect(action)

    def bind_key(self) -> None:
        """Let its key press it from anywhere in the window, and without `setShortcut`'s delay."""
        shortcut = QShortcut(self._key, self)
        shortcut.setAutoRepeat(False)
        shortcut.activated.connect(self.click)

    def sizeHint(self) -> QSize:
        key_width = key_size(self._key, self.font()).width() + 6 if self._key else 0
        return super().sizeHint() + QSize(round(key_width), 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # The Enter that ended one screen, held a little long, must not dismiss the next.
        if not event.isAutoRepeat():
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._key:
            on_accent = self.property("look") == "primary" and self.isEnabled()
            ink = QColor(colours().on_accent if on_accent else colours().muted)
            x = self.width() - 9 - key_size(self._key, self.font()).width() / 2
            with QPainter(self) as painter:
                paint_key(painter, QPointF(x, self.height() / 2), self._key, self.font(), ink)


class Banner(Card):
    """Says what is wrong without covering the work. It is hidden while it has nothing to say."""

    def __init__(self, *buttons: Button) -> None:
        message = label(wrap=True)
        layout = row(message, *buttons)
        layout.setStretch(0, 1)
        super().__init__(layout, "banner", padding=14)
        self._message = message
        self.hide()

    @property
    def text(self) -> str:
        return self._message.text()

    def say(self, text: str) -> None:
        self._message.setText(text)
        self.setVisible(bool(text))

"""One side of a player: its play button, its position bar and its time."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from swanlab_gui.qt.theme import colours
from swanlab_gui.qt.widgets.basics import label, row
from swanlab_gui.qt.widgets.position_bar import PositionBar, Timeline, clock
from swanlab_gui.sound.player import Player


class _PlayButton(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self._active = self._playing = False
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def show_state(self, active: bool, playing: bool) -> None:
        if (active, playing) != (self._active, self._playing):
            self._active, self._playing = active, playing
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, 1) * round(2.8 * self.font().pixelSize())

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setWindow(-20, -20, 40, 40)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.accent if self._active else theme.accent_soft))
            painter.drawEllipse(QPointF(), 19.5, 19.5)
            painter.setBrush(QColor(theme.on_accent if self._active else theme.accent))
            if self._playing:
                for x in (-6.5, 2):
                    painter.drawRoundedRect(QRectF(x, -7.5, 4.5, 15), 1, 1)
            else:
                painter.drawPolygon([QPointF(-5, -8), QPointF(9, 0), QPointF(-5, 8)])


class Transport(QWidget):
    def __init__(self, player: Player, side: int, name: str = "") -> None:
        super().__init__()
        self._player = player
        self._side = side
        self._button = _PlayButton()
        self._button.setAccessibleName(self.tr("Play or pause {clip}").format(clip=name).strip())
        self._button.clicked.connect(self.toggle)
        self.bar = PositionBar()
        self.bar.setAccessibleName(self.tr("Position {clip}").format(clip=name).strip())
        self.bar.sought.connect(self._seek)
        self._time = label(look="muted")
        self.name = label(name, "heading")
        self.setLayout(row(self._button, self.name, self.bar, self._time))
        self.name.setVisible(bool(name))

    def toggle(self) -> None:
        deck = self._player.deck
        if deck.playing and deck.side == self._side:
            self._player.pause()
        else:
            self._player.play(self._side)

    def show_timeline(self, timeline: Timeline) -> None:
        """The playhead and the loop are taken from the player."""
        deck, playhead_s = self._player.deck, self._player.playheads_s[self._side]
        active = deck.side == self._side
        loop_s = deck.loop_s if active else None
        self._button.show_state(active, active and deck.playing)
        self.bar.show_timeline(
            replace(timeline, playhead_s=playhead_s, active=active, loop_s=loop_s)
        )
        self._time.setText(f"{clock(playhead_s)} / {clock(timeline.duration_s)}")

    def _seek(self, at_s: float) -> None:
        self._player.seek(self._side, at_s)


def line_up(transports: Sequence[Transport]) -> None:
    """Start their bars at one place, however long their names."""
    width = max(each.name.sizeHint().width() for each in transports)
    for each in transports:
        each.name.setMinimumWidth(width)

"""A value on its scale: with an interval around it, or as a bar."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from swanlab_gui.qt.lead.parts.look import mixed
from swanlab_gui.qt.theme import colours

_INSET = 6


class Gauge(QWidget):
    """All places are shares of the scale, from 0 to 1."""

    def __init__(
        self,
        value: float,
        band: tuple[float, float] | None = None,
        marks: tuple[float, ...] = (),
        *,
        warning: bool = False,
    ) -> None:
        super().__init__()
        self._value, self._band, self._marks, self._warning = value, band, marks, warning
        self.setFixedHeight(14)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        ink, middle = theme.warning if self._warning else theme.accent, self.height() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.line))
            painter.drawRoundedRect(QRectF(0, middle - 1.5, self.width(), 3), 1.5, 1.5)
            if self._band:
                low, high = map(self._x, self._band)
                painter.setBrush(mixed(theme.card, ink, 0.4))
                painter.drawRoundedRect(QRectF(low - 3, middle - 3.5, high - low + 6, 7), 3.5, 3.5)
            painter.setPen(QPen(QColor(theme.muted), 1.5))
            for x in map(self._x, self._marks):
                painter.drawLine(QLineF(x, 1, x, self.height() - 1))
            painter.setPen(QPen(QColor(theme.card), 1.5))
            painter.setBrush(QColor(ink))
            painter.drawEllipse(QPointF(self._x(self._value), middle), 5.2, 5.2)

    def _x(self, share: float) -> float:
        return _INSET + share * (self.width() - 2 * _INSET)

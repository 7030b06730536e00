"""What a row of the time line is. Each draws the stretch in view, in time that its width bounds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.theme import colours
from swanlab_gui.qt.widgets.keys import scaled
from swanlab_gui.workflows.lead.moments import Moment

MIDDLE = Qt.AlignmentFlag.AlignVCenter

Hit = tuple[Moment, str] | None
"""What lies at a time, with words for it."""


class Frame(NamedTuple):
    """A row's place on the screen, and the stretch of the clip that it shows."""

    box: QRectF
    start_s: float
    end_s: float

    @property
    def px_per_s(self) -> float:
        return self.box.width() / (self.end_s - self.start_s)

    def x(self, at_s: float) -> float:
        return self.box.left() + (at_s - self.start_s) * self.px_per_s

    def at_s(self, x: float) -> float:
        return self.start_s + (x - self.box.left()) / self.px_per_s

    def stretch(self, start_s: float, end_s: float) -> QRectF:
        corner = QPointF(self.x(start_s), self.box.top())
        return QRectF(corner, QPointF(self.x(end_s), self.box.bottom()))


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    least_em: float
    growth: float
    """Its share of the height that is left over."""
    paint: Callable[[QPainter, Frame], None]
    hit: Callable[[float, float], Hit] = lambda at_s, slack_s: None
    scale: str = ""

    def draw(self, painter: QPainter, frame: Frame) -> None:
        """With its name to the left of the frame."""
        gutter, font = QRectF(frame.box), painter.font()
        gutter.setCoords(0, gutter.top(), gutter.left() - 6, gutter.bottom())
        lines = [(self.name, 0.86, colours().text)]
        if self.scale and gutter.height() >= 2 * em():
            lines.append((self.scale, 0.72, colours().muted))
        painter.save()
        for index, (text, size, ink) in enumerate(lines):
            painter.setFont(scaled(font, size))
            painter.setPen(QColor(ink))
            metrics, shift = painter.fontMetrics(), (index - (len(lines) - 1) / 2) * em()
            text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, round(gutter.width()))
            painter.drawText(gutter.translated(0, shift), MIDDLE, text)
        painter.setClipRect(frame.box)
        painter.setFont(scaled(font, 0.8))
        self.paint(painter, frame)
        painter.restore()

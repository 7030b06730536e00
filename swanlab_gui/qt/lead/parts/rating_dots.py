"""Every rating of a clip as a dot on its scale."""

from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotation.questions import Scale
from swanlab_gui.qt.lead.parts.controls import tip
from swanlab_gui.qt.theme import colours

_RADIUS, _PITCH, _INSET = 2.6, 6.4, 14
_ABREAST, _TALLEST = 4, 8


class RatingDots(QWidget):
    def __init__(self, scale: Scale, given: Sequence[tuple[str, float]]) -> None:
        super().__init__()
        self._scale = scale
        self._counts: dict[float, int] = defaultdict(int)
        for _, value in given:
            self._counts[value] += 1
        named = "\n".join(f"{rater}: {value:zg}" for rater, value in given)
        self.setToolTip(tip(f"From {scale}\n{named}"))
        self.setAccessibleName(named)
        layers = min(-(-max(self._counts.values()) // _ABREAST), _TALLEST)
        self.setFixedHeight(round(layers * _PITCH) + 7)

    def paintEvent(self, event: QPaintEvent) -> None:
        floor = self.height() - 4
        with QPainter(self) as painter:
            painter.setPen(QColor(colours().line))
            painter.drawLine(0, floor, self.width(), floor)
            for x in map(self._x, self._scale.steps if len(self._scale.steps) <= 21 else ()):
                painter.drawLine(QLineF(x, floor, x, floor + 3))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours().accent))
            for value, count in self._counts.items():
                for index in range(min(count, _ABREAST * _TALLEST)):
                    layer, place = divmod(index, _ABREAST)
                    abreast = min(_ABREAST, count - layer * _ABREAST)
                    x = self._x(value) + (place - (abreast - 1) / 2) * _PITCH
                    painter.drawEllipse(
                        QPointF(x, floor - (layer + 0.6) * _PITCH), _RADIUS, _RADIUS
                    )

    def _x(self, value: float) -> float:
        share = (value - self._scale.low) / (self._scale.high - self._scale.low)
        return _INSET + share * (self.width() - 2 * _INSET)

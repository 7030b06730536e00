"""The leaderboard as a radar. Each spoke runs from the worst system's mean to the best one's."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from swanlab_gui.qt.lead.parts.legend import paint_symbol
from swanlab_gui.qt.lead.parts.look import em, system_looks
from swanlab_gui.qt.theme import colours
from swanlab_gui.qt.widgets.keys import scaled
from swanlab_gui.workflows.lead.sheet import Sheet

_HUB = 0.2
_NEAR_PX = 10


class Radar(QWidget):
    picked = Signal(int, int)
    """A row and a column of the sheet."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Radar chart", mouseTracking=True)
        self._sheet = Sheet()
        self._systems: Sequence[str] = ()
        self._rows: list[int] = []
        self.setMinimumSize(14 * em(), 9 * em())

    def show_sheet(self, sheet: Sheet, systems: Sequence[str]) -> None:
        self._sheet, self._systems = sheet, systems
        self._rows = [row for row in range(len(sheet)) if sheet.text("System", row) in systems]
        self.update()

    def points_of(self, row: int) -> Iterator[tuple[int, QPointF]]:
        for at, column in enumerate(self._sheet.columns):
            if column.shades is not None and column.shades[row] >= 0:
                drawn = column.shades[self._rows]
                worst, spread = np.nanmin(drawn), np.nanmax(drawn) - np.nanmin(drawn)
                share = (column.shades[row] - worst) / spread if spread else 1
                yield at, self._place(at, _HUB + (1 - _HUB) * share)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        self.setCursor(shapes.PointingHandCursor if self._near(event) else shapes.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._near(event):
            self.picked.emit(*cell)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, looks = colours(), system_looks(self._systems)
        spokes = range(1, len(self._sheet.columns))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(scaled(self.font(), 0.86))
            painter.setPen(QColor(theme.line))
            for ring in (_HUB, (1 + _HUB) / 2, 1):
                painter.drawPolygon(QPolygonF([self._place(at, ring) for at in spokes]))
            for at in spokes:
                painter.setPen(QColor(theme.line))
                painter.drawLine(self._place(at, _HUB), self._place(at, 1))
                painter.setPen(QColor(theme.muted))
                self._name_spoke(painter, at)
            for row in reversed(self._rows):
                ink, symbol = looks[self._sheet.text("System", row)]
                points, wash = [point for _, point in self.points_of(row)], QColor(ink)
                wash.setAlpha(14)
                painter.setPen(QPen(QColor(ink), 1.6))
                painter.setBrush(wash)
                painter.drawPolygon(QPolygonF(points))
                for point in points:
                    paint_symbol(painter, point, ink, symbol, 8)

    def _near(self, event: QMouseEvent) -> tuple[int, int] | None:
        distances = (
            (QLineF(point, event.position()).length(), row, at)
            for row in self._rows
            for at, point in self.points_of(row)
        )
        distance, row, at = min(distances, default=(math.inf, 0, 0))
        return (row, at) if distance <= _NEAR_PX else None

    def _angle(self, at: int) -> float:
        return 2 * math.pi * (at - 1) / (len(self._sheet.columns) - 1)

    def _place(self, at: int, reach: float) -> QPointF:
        radius = reach * min(self.height() / 2 - 1.6 * em(), self.width() / 2 - 7 * em())
        way = QPointF(math.sin(self._angle(at)), -math.cos(self._angle(at)))
        return QRectF(self.rect()).center() + way * radius

    def _name_spoke(self, painter: QPainter, at: int) -> None:
        name, kind = self._sheet.columns[at].heading.rsplit("\n", 1)
        text = f"{name} {kind.removeprefix('metric ')}" if kind[-1] in "↑↓" else f"{name} ({kind})"
        end, across, up = self._place(at, 1), math.sin(self._angle(at)), math.cos(self._angle(at))
        room = min(end.x(), self.width() - end.x()) - 10
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, round(room))
        box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 2, 1.3 * em())
        side = 0 if abs(across) < 0.1 else math.copysign(box.width() / 2 + 8, across)
        box.moveCenter(end + QPointF(side, -up * 0.9 * em()))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

"""Keys drawn as keycaps, so that the keyboard can be learnt from the screen."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from swanlab_gui.qt.theme import colours

_GAP = 5
_BETWEEN_HINTS = 20


def scaled(font: QFont, factor: float, *, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPixelSize(round(max(font.pixelSize(), 1) * factor))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return font


def key_size(key: str, font: QFont) -> QSizeF:
    height = 1.3 * font.pixelSize()
    width = QFontMetricsF(scaled(font, 0.8)).horizontalAdvance(key) + height / 2
    return QSizeF(max(width, height), height)


def paint_key(painter: QPainter, centre: QPointF, key: str, font: QFont, ink: QColor) -> None:
    cap = QRectF(QPointF(), key_size(key, font))
    cap.moveCenter(centre)
    tint = QColor(ink)
    tint.setAlpha(36)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    painter.drawRoundedRect(cap, 4, 4)
    painter.setPen(ink)
    painter.setFont(scaled(font, 0.8))
    painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, key)


class KeyLegend(QWidget):
    """A line of keys with what they do. It wraps where the window is narrow or the text large."""

    def __init__(self) -> None:
        super().__init__()
        self._hints: Sequence[tuple[str, str]] = ()
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_hints(self, hints: Sequence[tuple[str, str]]) -> None:
        """Each is keys, separated by spaces, and their meaning."""
        self._hints = hints
        self.setAccessibleName("; ".join(f"{keys}: {meaning}" for keys, meaning in hints))
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return round(max((place.bottom() for place, *_ in self._laid_out(width)), default=0))

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = QColor(colours().muted)
        with QPainter(self) as painter:
            for place, text, is_key in self._laid_out(self.width()):
                if is_key:
                    paint_key(painter, place.center(), text, self.font(), ink)
                else:
                    painter.setFont(scaled(self.font(), 0.9))
                    painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def _laid_out(self, width: int) -> Iterator[tuple[QRectF, str, bool]]:
        metrics = QFontMetricsF(scaled(self.font(), 0.9))
        line_height = 1.6 * self.font().pixelSize()
        x = y = 0.0
        for keys, meaning in self._hints:
            parts = [(key_size(key, self.font()).width(), key, True) for key in keys.split()]
            parts.append((metrics.horizontalAdvance(meaning) + 2, meaning, False))
            if x and x + sum(part[0] + _GAP for part in parts) > width:
                x, y = 0, y + line_height
            for part_width, text, is_key in parts:
                yield QRectF(x, y, part_width, line_height), text, is_key
                x += part_width + _GAP
            x += _BETWEEN_HINTS

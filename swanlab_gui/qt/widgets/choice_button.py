"""One step of a scale: a large button with its number or its key, and its words beneath."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from swanlab_gui.qt.theme import colours
from swanlab_gui.qt.widgets.keys import paint_key, scaled

_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
_TOP_EM = 1.7
_PADDING_EM = 0.8
_TALLEST_EM = 10


class ChoiceButton(QAbstractButton):
    def __init__(self, number: str, words: str, key: str, row_words: Collection[str]) -> None:
        """Room is kept for the longest of `row_words`, so that a row's numbers line up.

        Without any, this is a minor step between two others.
        """
        super().__init__()
        self._number, self._words, self._key, self._row_words = number, words, key, row_words
        self.setCheckable(True)
        self.setAccessibleName(f"{number} {words}".strip())
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.MinimumExpanding)

    def sizeHint(self) -> QSize:
        em = self.font().pixelSize()
        return QSize(3 * em, round(em * (_PADDING_EM + _TOP_EM) + self._words_height()))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange):
            self.setMaximumHeight(
                max(_TALLEST_EM * self.font().pixelSize(), self.sizeHint().height())
            )
            self.updateGeometry()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        if self.isChecked():
            fill, edge, ink = theme.accent, theme.accent, theme.on_accent
        elif not self.isEnabled():
            fill, edge, ink = theme.card, theme.line, theme.muted
        elif self.underMouse():
            fill, edge, ink = theme.accent_soft, theme.accent, theme.text
        else:
            fill, edge, ink = theme.accent_soft, theme.accent_soft, theme.text
        top_height = _TOP_EM * self.font().pixelSize()
        above = (self.height() - top_height - self._words_height()) / 2
        top = QRectF(0, above, self.width(), top_height)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(edge))
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            painter.setPen(QColor(ink))
            painter.setFont(self._words_font())
            words = QRectF(2, top.bottom(), self.width() - 4, self.height() - top.bottom())
            painter.drawText(words, _WRAPPED, self._words)
            major = bool(self._row_words)
            painter.setFont(scaled(self.font(), 1.3 if major else 0.9, bold=major))
            painter.drawText(top, Qt.AlignmentFlag.AlignCenter, self._number)
            if self._key:
                centre = top.center() - QPointF(0, 4)
                paint_key(painter, centre, self._key, self.font(), QColor(ink))

    def _words_font(self) -> QFont:
        """Smaller where a word would otherwise be cut."""
        font = scaled(self.font(), 1.07 if self._key else 0.9)
        widest = max((self._room(font, words).width() for words in self._row_words), default=0)
        return scaled(font, max(0.6, min(1, (self.width() - 8) / max(widest, 1))))

    def _words_height(self) -> int:
        font = self._words_font()
        return max(
            (self._room(font, words).height() for words in self._row_words if words), default=0
        )

    def _room(self, font: QFont, words: str) -> QSize:
        return QFontMetrics(font).boundingRect(0, 0, self.width() - 8, 0, _WRAPPED, words).size()

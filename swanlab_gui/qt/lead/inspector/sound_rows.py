"""The rows that show the sound itself: the ruler, the waveform and the spectrogram."""

import math
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from swanlab_gui.qt.lead.inspector.rows import MIDDLE, Frame, Row
from swanlab_gui.qt.lead.parts.look import em, mixed
from swanlab_gui.qt.theme import DARK, Colours, colours
from swanlab_gui.qt.widgets.position_bar import clock
from swanlab_gui.workflows.lead.picture import Bytes, Picture

_TICKS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200, 3600)


def sound_rows(picture: Picture | None) -> list[Row]:
    return [
        Row("", 1.3, 0, _ruler),
        Row("waveform", 1.8, 2, partial(_waveform, picture)),
        Row("spectrum", 2.2, 4, partial(_spectrogram, picture), scale="0–8 kHz"),
    ]


def _ruler(painter: QPainter, frame: Frame) -> None:
    room, box = 4.5 * em(), frame.box
    step_s = next((step for step in _TICKS_S if step * frame.px_per_s >= room), _TICKS_S[-1])
    for count in range(math.ceil(frame.start_s / step_s), math.floor(frame.end_s / step_s) + 1):
        at_s = round(count * step_s, 1)
        text, x = clock(at_s) + (f".{round(at_s % 1 * 10)}" if step_s < 1 else ""), frame.x(at_s)
        painter.setPen(QColor(colours().line))
        painter.drawLine(QLineF(x, box.top() + 3, x, box.bottom()))
        painter.setPen(QColor(colours().muted))
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) <= box.right():
            painter.drawText(QRectF(x + 4, box.top(), room, box.height()), MIDDLE, text)


def _waveform(picture: Picture | None, painter: QPainter, frame: Frame) -> None:
    if picture is None:
        return
    size = (frame.box.size() * painter.device().devicePixelRatioF()).toSize()
    width, half = size.width(), size.height() // 2
    peaks, *stretch_s = picture.peaks.view(frame.start_s, frame.end_s, width)
    if len(peaks) > width:
        peaks = np.maximum.reduceat(peaks, np.arange(width) * len(peaks) // width)
    away = np.abs(np.arange(-half, half + 1, dtype=np.float32))[:, None]
    inked = (255 * (peaks * np.float32(half / 255) + 0.7 - away).clip(0, 1)).astype(np.uint8)
    ink = QColor(colours().muted).rgb() & 0xFFFFFF
    _draw(painter, frame.stretch(*stretch_s), inked, [alpha << 24 | ink for alpha in range(256)])


def _spectrogram(picture: Picture | None, painter: QPainter, frame: Frame) -> None:
    painter.fillRect(frame.box, QColor(colours().window))
    if picture is None:
        painter.setPen(QColor(colours().muted))
        painter.drawText(frame.box.adjusted(8, 0, 0, 0), MIDDLE, "Not drawn yet")
        return
    width = round(frame.box.width())
    spectra, *stretch_s = picture.spectra.view(frame.start_s, frame.end_s, width)
    _draw(painter, frame.stretch(*stretch_s), spectra.T[::-1], _ramp(colours()))


@cache
def _ramp(theme: Colours) -> list[int]:
    """Its lightness runs one way, so it reads the same without colour."""
    middle, loudest = ("#3f6fd8", "#ffffff") if theme is DARK else ("#6f9be8", "#0b1b45")
    quiet = [mixed(theme.window, middle, share**1.6) for share in np.linspace(0, 1, 150)]
    loud = [mixed(middle, loudest, share) for share in np.linspace(0, 1, 106)]
    return [each.rgb() for each in (*quiet, *loud)]


def _draw(painter: QPainter, box: QRectF, pixels: Bytes, palette: Sequence[int]) -> None:
    if pixels.size:
        pixels, (height, width) = np.ascontiguousarray(pixels), pixels.shape
        image = QImage(pixels.data, width, height, width, QImage.Format.Format_Indexed8)
        image.setColorTable(palette)
        painter.drawImage(box, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))

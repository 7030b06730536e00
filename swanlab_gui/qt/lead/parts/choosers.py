"""Controls that hold one choice among several."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QFrame,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
)

from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.widgets.basics import Button, row


class Chooser(QComboBox):
    """`chosen` is emitted for the lead's choice alone, never when the offer is renewed."""

    chosen = Signal()

    def __init__(self, name: str, offered: Iterable[str] = (), characters: int = 9) -> None:
        super().__init__(minimumContentsLength=characters)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.activated.connect(lambda _: self.chosen.emit())
        self.offer(offered)

    def offer(self, texts: Iterable[str]) -> None:
        texts, kept = list(texts), self.currentText()
        if texts != list(map(self.itemText, range(self.count()))):
            self.clear()
            self.addItems(texts)
            self.setCurrentText(kept)
            widest = max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
            self.view().setMinimumWidth(min(widest + 3 * em(), 40 * em()))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        metrics, middle = self.fontMetrics(), Qt.TextElideMode.ElideMiddle
        option.currentText = metrics.elidedText(option.currentText, middle, self.width() - 42)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)


class Segments(QFrame):
    """A few choices side by side, one of which is on."""

    chosen = Signal(int)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.setProperty("look", "segments")
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._group = QButtonGroup(self)
        self.buttons: list[QPushButton] = [Button(n, lambda: None, look="segment") for n in names]
        for index, button in enumerate(self.buttons):
            button.setCheckable(True)
            self._group.addButton(button, index)
        self.buttons[0].setChecked(True)
        self._group.idClicked.connect(self.chosen)
        layout = row(*self.buttons, spacing=0)
        layout.setContentsMargins(2, 2, 2, 2)
        self.setLayout(layout)

    @property
    def index(self) -> int:
        return self._group.checkedId()

    def rename(self, index: int, name: str) -> None:
        self.buttons[index].setText(name)
        self.buttons[index].setAccessibleName(name)

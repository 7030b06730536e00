"""A question with its scale, as a row of large buttons that digits press."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QButtonGroup, QGridLayout, QSizePolicy

from annotation.questions import Question
from swanlab_gui.qt.language import spoken
from swanlab_gui.qt.widgets.basics import Card, column, label, set_look
from swanlab_gui.qt.widgets.choice_button import ChoiceButton

_MOST_IN_A_ROW = 11


def digit_keys(question: Question) -> dict[str, float]:
    """A digit means itself where the scale allows, with 0 for 10. Else they count from the left."""
    whole = [value for value in question.choices if float(value).is_integer()]
    by_value = {f"{value % 10:.0f}": value for value in whole if 0 <= value <= 10}
    if not question.paired and 0 < len(by_value) == len(whole):
        return by_value
    # A digit that pressed some other number would be a trap, unless the button shows its key.
    return dict(zip("123456789", question.choices, strict=False)) if _shows_keys(question) else {}


def _shows_keys(question: Question) -> bool:
    return len(question.choices) <= 9 and (question.paired or question.scale.low < 0)


class QuestionCard(Card):
    chosen = Signal(float)
    focused = Signal()

    def __init__(self, question: Question) -> None:
        grid = QGridLayout()
        grid.setSpacing(6)
        wording = label(spoken(question.wording), "strong", wrap=True)
        wording.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        super().__init__(column(wording, grid, spacing=8))
        self.question = question
        self.setAccessibleName(wording.text())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._group = QButtonGroup(self, exclusive=False)
        self._group.idClicked.connect(self._choose)
        keys = {value: key for key, value in digit_keys(question).items()}
        words = {value: spoken(each) for value, each in question.labels.items()}
        if _shows_keys(question):
            words = {value: words.get(value, f"{value:g}") for value in question.choices}
        for index, value in enumerate(question.choices):
            minor = question.scale.step == 0.5 and value % 1 == 0.5 and value not in words
            number, key = ("", keys[value]) if _shows_keys(question) else (f"{value:g}", "")
            row_words = () if minor else ("", *words.values())
            button = ChoiceButton(number, words.get(value, ""), key, row_words)
            self._group.addButton(button, index)
            per_row = _MOST_IN_A_ROW if question.scale.step != 0.5 else 2 * _MOST_IN_A_ROW
            grid.addWidget(button, *divmod(index, per_row))
            grid.setColumnStretch(index % per_row, 2 if minor else 5)

    def show_state(self, value: float | None, *, unlocked: bool, current: bool) -> None:
        set_look(self, "current" if current else "card")
        for button, choice in zip(self._group.buttons(), self.question.choices, strict=True):
            button.setEnabled(unlocked)
            button.setChecked(choice == value)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() == Qt.FocusReason.MouseFocusReason:
            self.focused.emit()

    def _choose(self, index: int) -> None:
        self.chosen.emit(self.question.choices[index])

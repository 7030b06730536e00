"""Asks for one of a few kinds and a note: a digit, any words, Enter."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QDialog, QLineEdit, QWidget

from swanlab_gui.qt.widgets.basics import Button, column, label, row


class ChoiceDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        choices: Mapping[Any, str],
        confirm: str,
        *,
        needs_note: str | None = None,
    ) -> None:
        """`choices` gives the words for each; the one that `needs_note` says nothing without it."""
        super().__init__(parent)
        self.setWindowTitle(confirm)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._choices = list(choices)
        self._needs_note = needs_note
        self._group = QButtonGroup(self)
        for index, words in enumerate(choices.values()):
            button = Button(words, self._refresh, str(index + 1))
            button.setCheckable(True)
            self._group.addButton(button, index)
        self._note = QLineEdit(placeholderText=self.tr("Note"))
        self._note.setEnabled(False)
        self._note.setAccessibleName(self.tr("Note"))
        self._note.textChanged.connect(self._refresh)
        self._confirm = Button(confirm, self.accept, "Enter", "primary")
        self._confirm.setDefault(True)
        self._confirm.setEnabled(False)
        layout = column(
            label(title, "heading"),
            column(*self._group.buttons(), spacing=6),
            self._note,
            row(None, Button(self.tr("Cancel"), self.reject, "Esc"), self._confirm),
            spacing=14,
        )
        layout.setContentsMargins(22, 20, 22, 20)
        self.setLayout(layout)
        self.setMinimumWidth(420)

    @property
    def choice(self) -> str:
        return str(self._choices[self._group.checkedId()])

    @property
    def note(self) -> str:
        return self._note.text().strip()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Once a kind is chosen, digits belong to the note, and the arrows change the kind.
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step:
            self._group.button(max(self._group.checkedId() + step, 0) % len(self._choices)).click()
        elif 0 <= (index := event.key() - Qt.Key.Key_1) < len(self._choices):
            self._group.button(index).click()
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        self._note.setEnabled(True)
        self._note.setFocus()
        needed = self.choice == self._needs_note
        self._note.setPlaceholderText(self.tr("Say why") if needed else self.tr("Note (optional)"))
        self._confirm.setEnabled(bool(self.note) or not needed)

"""Asks who is rating."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtWidgets import QComboBox, QDialog

from annotation.errors import UserError
from swanlab_gui.qt.rater.troubles import why_not_saved
from swanlab_gui.qt.widgets.basics import Banner, Button, column, label, row

_Admitted = TypeVar("_Admitted")


class WhoDialog(QDialog, Generic[_Admitted]):
    def __init__(
        self,
        raters: Sequence[str],
        admit: Callable[[str], _Admitted],
        *,
        newcomers: bool,
        reviewing: bool = False,
    ) -> None:
        """Once accepted, `admitted` is what `admit` returned for the name."""
        super().__init__()
        self.admitted: _Admitted | None = None
        self._admit = admit
        self.setWindowTitle("swanlab-gui")
        self._names = QComboBox(editable=newcomers, placeholderText=self.tr("Choose your name"))
        self._names.setAccessibleName(self.tr("Your name"))
        self._names.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._names.addItems(raters)
        if typed := self._names.lineEdit():
            typed.setPlaceholderText(self.tr("Your name"))
            # Completion would turn a newcomer called Li into Lin.
            typed.setCompleter(None)  # type: ignore[arg-type]
        # Nobody is chosen beforehand, so that a hasty Enter cannot answer as someone else.
        self._names.setCurrentIndex(0 if len(raters) == 1 and not newcomers else -1)
        self._refusal = Banner()
        self._go_on = Button(self.tr("Continue"), self._try_name, "Enter", "primary")
        self._go_on.setDefault(True)
        advice = self.tr("Use the same name each time, to go on from where you stopped.")
        layout = column(
            label(
                self.tr("Who is reviewing?") if reviewing else self.tr("Who is rating?"), "heading"
            ),
            label(advice, "muted", wrap=True),
            self._names,
            self._refusal,
            row(None, Button(self.tr("Cancel"), self.reject, "Esc"), self._go_on),
            spacing=12,
        )
        layout.setContentsMargins(24, 22, 24, 22)
        self.setLayout(layout)
        self.setMinimumWidth(440)
        self._names.currentTextChanged.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._go_on.setEnabled(bool(self._names.currentText().strip()))

    def _try_name(self) -> None:
        try:
            self.admitted = self._admit(self._names.currentText().strip())
        except UserError as error:
            self._refusal.say(why_not_saved(error) if error.__cause__ else str(error))
        else:
            self.accept()

"""A few questions before something is done."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from annotation.errors import UserError
from swanlab_gui.qt.lead.parts.controls import titled
from swanlab_gui.qt.lead.parts.look import em
from swanlab_gui.qt.widgets.basics import Button, column, label, row


def field(text: str = "", hint: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=hint)
    made.setCursorPosition(0)
    return made


def required(edit: QLineEdit, complaint: str) -> str:
    if not edit.text().strip():
        raise UserError(complaint)
    return edit.text().strip()


def ask(
    parent: QWidget,
    title: str,
    text: str,
    fields: Mapping[str, QWidget],
    action: str,
    then: Callable[[], object],
) -> None:
    """If `then` raises a `UserError`, the dialog shows it and stays, with all that was typed."""
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    complaint = label(look="warning", wrap=True)

    def confirm() -> None:
        try:
            then()
        except UserError as error:
            complaint.setText(str(error))
        else:
            dialog.accept()

    for name, widget in fields.items():
        widget.setAccessibleName(name)
    go = Button(action, confirm, look="primary")
    layout = column(
        label(title, "heading", wrap=True),
        label(text, "muted", wrap=True),
        *(titled(name, widget) for name, widget in fields.items()),
        complaint,
        row(None, Button("Cancel", dialog.reject), go),
        spacing=12,
    )
    layout.setContentsMargins(24, 20, 24, 20)
    dialog.setLayout(layout)
    go.setDefault(True)
    dialog.setMinimumWidth(36 * em())
    dialog.open()

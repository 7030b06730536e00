"""The studies that were last opened on this machine."""

from pathlib import Path

from PySide6.QtCore import QSettings

_MOST = 6


def _file() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "swanlab-gui", "lead")


def recent_studies() -> list[Path]:
    """The latest first. One on a drive that is not connected now is kept, for when it is."""
    listed = _file().value("recent", [], list)
    assert isinstance(listed, list)
    return list(map(Path, listed))


def remember_study(folder: Path) -> None:
    latest = dict.fromkeys([folder, *recent_studies()])
    _file().setValue("recent", list(map(str, latest))[:_MOST])

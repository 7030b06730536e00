"""What one person chose on one machine, kept from one sitting to the next."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, QStandardPaths


@dataclass(frozen=True, slots=True)
class Preferences:
    language: str = ""
    """Empty for the desktop's."""
    text_percent: int = 100
    device: str = ""
    level_db: int = 0


def _file() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "swanlab-gui")


def remembered() -> Preferences:
    file = _file()
    values: dict[str, Any] = {
        name: file.value(name, usual, type(usual)) for name, usual in asdict(Preferences()).items()
    }
    return Preferences(**values)


def remember(**changes: str | int) -> None:
    file = _file()
    for name, value in changes.items():
        file.setValue(name, value)


def documents_folder() -> Path:
    """Qt names one even on a desktop that has none."""
    folder = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    )
    return folder if folder.is_dir() else Path.home()

"""English or Simplified Chinese, for the window's own words and for a study's."""

from functools import cache

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from annotation.questions import Words
from swanlab_gui.qt.preferences import remembered
from swanlab_gui.resource_files import RESOURCES


def is_chinese() -> bool:
    return (remembered().language or QLocale.system().uiLanguages()[0]).startswith("zh")


def spoken(words: Words) -> str:
    """A lead's own question may be worded in one language only."""
    return (words.zh if is_chinese() else words.en) or words.en or words.zh


def apply_language() -> None:
    """For the widgets that are made from now on."""
    for translator in _translators():
        QCoreApplication.removeTranslator(translator)
        if is_chinese():
            QCoreApplication.installTranslator(translator)


@cache
def _translators() -> tuple[QTranslator, QTranslator]:
    qts, ours = QTranslator(), QTranslator()
    qts.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    ours.load("zh_CN", str(RESOURCES / "translations"))
    return qts, ours

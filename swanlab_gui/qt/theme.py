"""Colours and text sizes. Light and dark follow the desktop, and no meaning rests on hue alone."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

from swanlab_gui.qt.preferences import remembered
from swanlab_gui.resource_files import RESOURCES

TEXT_PERCENTS = (85, 100, 115, 130, 150, 175, 200)

_SMALLEST_BODY_PX = 14
_SIZES = {"small": 0.9, "body": 1.0, "large": 1.12, "heading": 1.25, "title": 2.0}
# Left to itself, Qt may draw Chinese with a Japanese font's forms of the characters.
_CHINESE_FAMILIES = ("PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC")


@dataclass(frozen=True, slots=True)
class Colours:
    window: str
    card: str
    line: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    on_accent: str
    warning: str
    warning_soft: str
    series: tuple[str, ...]
    """For speakers and the like; told apart by colour-blind readers too."""


LIGHT = Colours(
    window="#f3f4f7",
    card="#ffffff",
    line="#d9dde4",
    text="#1a2230",
    muted="#5a6576",
    accent="#2456c4",
    accent_soft="#e5edfc",
    on_accent="#ffffff",
    warning="#9c4700",
    warning_soft="#fff0dd",
    series=("#0067a3", "#a84a00", "#007556", "#9c4478"),
)
DARK = Colours(
    window="#13161b",
    card="#1d2129",
    line="#363d4a",
    text="#e8ebf0",
    muted="#9da8b8",
    accent="#84aeff",
    accent_soft="#24334f",
    on_accent="#0d1526",
    warning="#ffb668",
    warning_soft="#3a2a15",
    series=("#6cc0f0", "#f0b03c", "#4cc9a4", "#e2a0c6"),
)


def colours() -> Colours:
    """Those in use, for widgets that paint themselves."""
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def apply_theme(app: QApplication, chosen: Colours | None = None) -> None:
    dark_desktop = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = chosen or (DARK if dark_desktop else LIGHT)
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont)
    body_px = max(_SMALLEST_BODY_PX, QFontInfo(font).pixelSize()) * remembered().text_percent / 100
    font.setFamilies([QFontInfo(font).family(), *_CHINESE_FAMILIES])
    font.setPixelSize(round(body_px))
    app.setFont(font)
    app.setPalette(_palette(chosen))
    app.setStyleSheet(
        Template((RESOURCES / "styles" / "app.qss").read_text(encoding="utf-8")).substitute(
            asdict(chosen),
            icons=(RESOURCES / "icons").as_posix(),
            **{name: f"{round(body_px * factor)}px" for name, factor in _SIZES.items()},
        )
    )


def _palette(chosen: Colours) -> QPalette:
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (chosen.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (chosen.card, (role.Base, role.ToolTipBase)),
        (chosen.window, (role.AlternateBase,)),
        (chosen.muted, (role.PlaceholderText,)),
        (chosen.accent, (role.Highlight, role.Accent, role.Link)),
        (chosen.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    return palette

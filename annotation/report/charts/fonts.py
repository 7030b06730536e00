"""The fonts of charts, chosen among those installed, with one that draws Chinese."""

import re

from matplotlib.font_manager import fontManager

_LATIN = ("Arial", "Liberation Sans")
_CHINESE_TRUETYPE = (
    *("Microsoft YaHei", "Noto Sans SC", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "SimHei"),
    "Arial Unicode MS",
)
# A font collection may be known to matplotlib only by its first face, which in Noto's is JP.
_CHINESE_POSTSCRIPT = (
    *("PingFang SC", "Hiragino Sans GB", "Noto Sans CJK SC", "Source Han Sans SC"),
    "Noto Sans CJK JP",
)


def has_chinese(text: str) -> bool:
    return bool(re.search("[\u2e80-\u9fff\uff00-\uffef]", text))


def chinese_font() -> str | None:
    return _first_installed(*_CHINESE_TRUETYPE, *_CHINESE_POSTSCRIPT)


def families() -> list[str]:
    return list(
        filter(None, [_first_installed(*_LATIN), "DejaVu Sans", chinese_font(), "sans-serif"])
    )


def pdf_font_type(text: str) -> int:
    """Publishers prefer Type 42, but only TrueType outlines make a valid font of that type."""
    return 3 if has_chinese(text) and chinese_font() in _CHINESE_POSTSCRIPT else 42


def _first_installed(*names: str) -> str | None:
    installed = set(fontManager.get_font_names())
    return next((name for name in names if name in installed), None)

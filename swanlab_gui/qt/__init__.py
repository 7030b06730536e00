"""The windows. Importing this package alone does not load Qt."""

import os
import sys


def has_display() -> bool:
    """Whether a window could open. Where none can, Qt aborts the process instead of raising."""
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, names))

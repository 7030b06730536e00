"""Brings clips to one BS.1770 loudness with one gain each.

There is no compression, since a level that drifts is one of the faults being rated.
"""

import math
from collections.abc import Iterable

USUAL_TARGET_LUFS = -23.0
_CEILING_DB = -1.0


def loudest_safe_lufs(loudness_lufs: float, peak: float) -> float:
    """The loudness at which a clip's peak reaches the ceiling."""
    return loudness_lufs + _CEILING_DB - 20 * math.log10(peak)


def common_target_lufs(safe_lufs: Iterable[float]) -> float:
    """The usual target, or the highest tenth of a decibel at which no clip clips."""
    return math.floor(10 * min([USUAL_TARGET_LUFS, *safe_lufs])) / 10


def gain(loudness_lufs: float | None, peak: float, target_lufs: float | None) -> float:
    """The factor that brings a clip to the target, or as near as it can come without clipping.

    Silence is left as it is.
    """
    if loudness_lufs is None:
        return 1.0
    wanted_lufs = USUAL_TARGET_LUFS if target_lufs is None else target_lufs
    played_lufs = min(wanted_lufs, loudest_safe_lufs(loudness_lufs, peak))
    return math.pow(10, (played_lufs - loudness_lufs) / 20)

"""A track as a pack carries it: a FLAC file that nothing but its sound tells from any other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from autoscore.audio import Samples
from swanlab_gui.sound.messages import Track
from swanlab_gui.sound.rendering import rendered

_FULL_SCALE = 2**15
# Silence after the clip, so that twins differ in length and size. Dither changes their checksums.
_TAIL_SHARE = 0.03
_TAIL_BOUNDS_S = 0.03, 0.4
_MOST_TRIES = 20


def write_twins(track: Track, paths: Sequence[Path], rate_hz: int, channels: int) -> list[float]:
    """A file of the track at each path, no two of one size or length. Returns their seconds."""
    lengths_s: list[float] = []
    sizes: set[int] = set()
    for path in paths:
        for _ in range(_MOST_TRIES):
            length_s = _write_flac(track, path, rate_hz, channels)
            if length_s not in lengths_s and path.stat().st_size not in sizes:
                break
        lengths_s.append(length_s)
        sizes.add(path.stat().st_size)
    return lengths_s


def _write_flac(track: Track, path: Path, rate_hz: int, channels: int) -> float:
    """Levelled, dithered to 16 bits and without tags. Returns its length in seconds."""
    # Not seeded: a seed is published, and would let a rater rebuild and compare the files.
    rng = np.random.default_rng()

    def quantised(block: Samples) -> NDArray[np.int16]:
        shape = len(block), 1
        dither = rng.random(shape, np.float32) - rng.random(shape, np.float32)
        samples = np.rint(block * _FULL_SCALE + dither).clip(-_FULL_SCALE, _FULL_SCALE - 1)
        return np.broadcast_to(samples, (len(block), channels)).astype(np.int16)

    frames = 0
    with soundfile.SoundFile(path, "w", rate_hz, channels, "PCM_16", format="FLAC") as file:
        for block in rendered(track, rate_hz):
            file.write(quantised(block))
            frames += len(block)
        longest = rate_hz * np.clip(_TAIL_SHARE * frames / rate_hz, *_TAIL_BOUNDS_S)
        tail = int(rng.uniform(0, longest))
        file.write(quantised(np.zeros((tail, 1), np.float32)))
    return (frames + tail) / rate_hz

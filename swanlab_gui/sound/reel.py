"""A sound decoded once, at the device's rate and its own gain, so that any frame is at hand."""

import math
import weakref
from collections.abc import Iterable
from tempfile import SpooledTemporaryFile

import numpy as np

from autoscore.audio import AudioError, Samples
from swanlab_gui.sound.messages import Chime, Failure, Ready, Sound
from swanlab_gui.sound.rendering import rendered, why_unusable

# About three minutes of mono. More goes to a nameless file, which no crash leaves behind.
_IN_MEMORY_BYTES = 32 * 2**20
_SAMPLE_BYTES = 4
_PEAKS = 1000


class Reel:
    def __init__(self, blocks: Iterable[Samples], rate_hz: int) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.frames = 0
        for block in blocks:
            self._channels = block.shape[1]
            self.frames += len(block)
            self._file.write(block.tobytes())
        stretch = math.ceil(self.frames / _PEAKS) or 1
        peaks = (np.abs(self.read(at, stretch)).max() for at in range(0, self.frames, stretch))
        self.summary = Ready(self.frames / rate_hz, tuple(map(float, peaks)))

    def read(self, start: int, frames: int) -> Samples:
        """Frames by one or two channels; fewer at the end."""
        frame_bytes = self._channels * _SAMPLE_BYTES
        self._file.seek(start * frame_bytes)
        samples = np.frombuffer(self._file.read(frames * frame_bytes), np.float32)
        return samples.reshape(-1, self._channels)


def load(sound: Sound, rate_hz: int) -> Reel | Failure:
    if isinstance(sound, Chime):
        return Reel([_chime(sound, rate_hz)], rate_hz)
    try:
        return why_unusable(sound) or Reel(rendered(sound, rate_hz), rate_hz)
    except AudioError:
        return Failure.UNREADABLE
    except OSError:
        return Failure.NO_ROOM


def _chime(ear: Chime, rate_hz: int) -> Samples:
    time_s = np.arange(rate_hz) / rate_hz
    samples = np.zeros((len(time_s), 2), np.float32)
    samples[:, ear.value] = 0.12 * np.exp(-4 * time_s) * np.sin(2 * np.pi * 660 * time_s)
    return samples

"""A sound decoded once, at the device's rate and its own gain, so that any frame is at hand."""

import hashlib
import math
import weakref
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile

import numpy as np
import soxr

from autoscore.audio import AudioError, Samples, open_audio
from swanlab_gui.sound.messages import Chime, Failure, Ready, Sound, Track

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
        with sound.path.open("rb") as file:
            if sound.sha256 and hashlib.file_digest(file, "sha256").hexdigest() != sound.sha256:
                return Failure.CHANGED
    except OSError:
        return Failure.MISSING
    try:
        return Reel(_decoded(sound, rate_hz), rate_hz)
    except AudioError:
        return Failure.UNREADABLE
    except OSError:
        return Failure.NO_ROOM


def _decoded(track: Track, rate_hz: int) -> Iterator[Samples]:
    with open_audio(track.path) as audio:
        channels = 2 if audio.channels == 2 else 1
        resampler = soxr.ResampleStream(audio.rate_hz, rate_hz, channels)
        for block in audio.blocks():
            mixed = block.mean(axis=1, keepdims=True) if audio.channels > 2 else block
            levelled = mixed * np.float32(track.gain)
            yield levelled if audio.rate_hz == rate_hz else resampler.resample_chunk(levelled)
        yield resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)


def _chime(ear: Chime, rate_hz: int) -> Samples:
    time_s = np.arange(rate_hz) / rate_hz
    samples = np.zeros((len(time_s), 2), np.float32)
    samples[:, ear.value] = 0.12 * np.exp(-4 * time_s) * np.sin(2 * np.pi * 660 * time_s)
    return samples

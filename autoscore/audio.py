"""The project's one decoder. It needs no torch.

Files are read from the start and in blocks: the frame counts and seeks of MP3 cannot be trusted,
and an hour of stereo is 1.4 GB of samples.
"""

import io
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

Samples = NDArray[np.float32]

EXTENSIONS = (".wav", ".flac", ".mp3", ".ogg", ".opus")

_BLOCK_FRAMES = 65_536
# Streaming writers cannot know the length, and put 0 or a size of about 2 or 4 GB in its place.
_SMALLEST_PLACEHOLDER_BYTES = 0x7FFF_0000
_UNKNOWN_FRAMES = 2**62
_MP3_TAG_WITHIN_BYTES = 4096


class AudioError(Exception):
    """A file that gives no usable sound. The message is the cause, without the path."""


class _Decoder(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which garbles MP3 and fails on streamed FLAC.
        return False


class _File(io.FileIO):
    """Knows what a file's header promises, and fills in the size that a streamed WAV left blank.

    libsndfile would take that blank for no sound at all.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._size_at, self.declared_bytes = self._find_data_size()
        self.present_bytes = self.seek(0, io.SEEK_END) - self._size_at - 4
        self.seek(0)
        opening = self.read(_MP3_TAG_WITHIN_BYTES)
        self.has_mp3_length_tag = b"Xing" in opening or b"Info" in opening
        self.seek(0)

    def _find_data_size(self) -> tuple[int, int | None]:
        if self.read(12)[:4] == b"RIFF":
            while len(header := self.read(8)) == 8:
                name, size = struct.unpack("<4sI", header)
                if name == b"data":
                    return self.tell() - 4, size
                self.seek(size + size % 2, io.SEEK_CUR)
        return 0, None

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        count = super().readinto(buffer) or 0
        if self.declared_bytes == 0:
            for at in range(max(start, self._size_at), min(start + count, self._size_at + 4)):
                buffer[at - start] = b"\xff"
        return count

    @property
    def wav_ends_early(self) -> bool:
        return self.present_bytes < (self.declared_bytes or 0) < _SMALLEST_PLACEHOLDER_BYTES


class AudioFile:
    def __init__(self, file: _File, decoder: _Decoder) -> None:
        self._file = file
        self._decoder = decoder
        self.rate_hz: int = decoder.samplerate
        self.channels: int = decoder.channels
        self.cut_short = file.wav_ends_early
        """Whether the file ends before its header says; known once all blocks are read."""

    def blocks(self) -> Iterator[Samples]:
        """Frames by channels. Every sample is finite, and there is at least one."""
        frames = 0
        while len(block := self._next_block(frames)):
            if not np.isfinite(block).all():
                at_s = (frames + np.isfinite(block).all(axis=1).argmin()) / self.rate_hz
                raise AudioError(f"it has samples that are NaN or infinite, from {at_s:.2f} s")
            frames += len(block)
            yield block
        if frames == 0:
            raise AudioError("it has a header but no samples")
        self.cut_short |= self._promised_more_than(frames)

    def _next_block(self, frames_read: int) -> Samples:
        block = np.empty((_BLOCK_FRAMES, self.channels), np.float32)
        try:
            return block[: self._decoder.buffer_read_into(block, "float32")]
        except soundfile.LibsndfileError:
            # A FLAC file that stops inside a frame. What was decoded up to there is sound.
            self.cut_short = True
            return block[: max(0, self._decoder.tell() - frames_read)]

    def _promised_more_than(self, frames: int) -> bool:
        match self._decoder.format:
            case "OGG":
                return "lacks an end-of-stream bit" in self._decoder.extra_info
            case "MP3":
                # Without a length tag the count is an estimate from the first frame's bit rate.
                return self._file.has_mp3_length_tag and frames < 0.99 * self._decoder.frames
            case _:
                return bool(frames < self._decoder.frames < _UNKNOWN_FRAMES)


@contextmanager
def open_audio(path: Path) -> Iterator[AudioFile]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(_File(path))
            decoder = stack.enter_context(_Decoder(file))
        except OSError as error:
            raise AudioError(f"it cannot be read ({error.strerror})") from error
        except soundfile.LibsndfileError as error:
            raise AudioError(_why_undecodable(path, error)) from error
        yield AudioFile(file, decoder)


def _why_undecodable(path: Path, error: soundfile.LibsndfileError) -> str:
    with path.open("rb") as file:
        opening = " ".join(file.read(100).decode(errors="replace").split())
    if not opening:
        return "the file is empty"
    if opening.isprintable() and "\ufffd" not in opening[:-1]:
        # Usually a synthesis service's error reply, saved under the name meant for the audio.
        return f"it holds text, not audio: {opening}"
    return f"it cannot be decoded ({error.error_string.rstrip('.')})"


def mono_blocks(path: Path, rate_hz: int) -> Iterator[Samples]:
    """The mean of the channels at the given rate, a block at a time."""
    with open_audio(path) as audio:
        resampler = soxr.ResampleStream(audio.rate_hz, rate_hz, 1)
        for block in audio.blocks():
            mono = block.mean(axis=1)
            yield mono if audio.rate_hz == rate_hz else resampler.resample_chunk(mono)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def read_mono(path: Path, rate_hz: int) -> Samples:
    # Grown in place: joining a list of blocks would hold an hour's samples twice.
    joined = bytearray()
    for block in mono_blocks(path, rate_hz):
        joined += block.tobytes()
    return np.frombuffer(joined, np.float32)

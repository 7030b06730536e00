"""A track as it is to be heard: the same samples for the sound card and for a pack."""

import hashlib
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soxr

from autoscore.audio import AudioError, Samples, open_audio
from swanlab_gui.sound.damage import damaged
from swanlab_gui.sound.messages import Failure, Track

LONGEST_CLIP_S = 4 * 3600


def why_unusable(track: Track) -> Failure | None:
    try:
        with track.path.open("rb") as file:
            if track.sha256 and hashlib.file_digest(file, "sha256").hexdigest() != track.sha256:
                return Failure.CHANGED
    except OSError:
        return Failure.MISSING
    return None


def rendered(track: Track, rate_hz: int) -> Iterator[Samples]:
    """Blocks of frames by one or two channels, at the track's gain."""
    with _as_file(track) as path, open_audio(path) as audio:
        channels = 2 if audio.channels == 2 else 1
        resampler = soxr.ResampleStream(audio.rate_hz, rate_hz, channels)
        frames = 0
        for block in within_limit(audio.blocks(), audio.rate_hz):
            mixed = block.mean(axis=1, keepdims=True) if audio.channels > 2 else block
            heard = mixed * np.float32(track.gain)
            if track.damaged:
                heard = damaged(heard, frames, audio.rate_hz)
            frames += len(block)
            yield heard if audio.rate_hz == rate_hz else resampler.resample_chunk(heard)
        yield resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)


def within_limit(blocks: Iterator[Samples], rate_hz: int) -> Iterator[Samples]:
    """A few kilobytes of FLAC can hold days of silence."""
    frames = 0
    for block in blocks:
        frames += len(block)
        if frames > LONGEST_CLIP_S * rate_hz:
            raise AudioError(f"it is longer than the limit of {LONGEST_CLIP_S // 3600} hours")
        yield block


@contextmanager
def _as_file(track: Track) -> Iterator[Path]:
    if track.member is None:
        yield track.path
        return
    with TemporaryDirectory() as folder:
        # Under a name of our own: a pack comes from someone else.
        path = Path(folder, "clip.flac")
        try:
            with (
                zipfile.ZipFile(track.path) as pack,
                pack.open(track.member) as member,
                path.open("wb") as file,
            ):
                shutil.copyfileobj(member, file)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
            raise AudioError("the pack is damaged") from error
        yield path

"""Audio as a request carries it: WAV where that fits, else MP3, and never cut."""

import base64
import io
from typing import NamedTuple

import numpy as np
import soundfile

from autoscore.audio import Samples
from autoscore.sound import RATE_HZ

WAV_KBPS = RATE_HZ * 16 // 1000
# libsndfile's compression level for each constant bit rate. Below these, the codec is heard.
_MP3_LEVELS = {128: 0.21, 64: 0.63, 32: 0.84}


class Encoded(NamedTuple):
    base64: str
    format: str


def bit_rate_kbps(seconds: float, most_bytes: int) -> int:
    """The highest that fits, or 0. Base64 takes four bytes for three."""
    rates = (WAV_KBPS, *_MP3_LEVELS)
    return next((kbps for kbps in rates if (seconds + 1) * kbps * 125 * 4 / 3 <= most_bytes), 0)


def encode(samples: Samples, kbps: int) -> Encoded:
    samples = samples / max(1.0, np.abs(samples).max())
    file = io.BytesIO()
    if kbps == WAV_KBPS:
        soundfile.write(file, samples, RATE_HZ, "PCM_16", format="WAV")
    else:
        coding = {"compression_level": _MP3_LEVELS[kbps], "bitrate_mode": "CONSTANT"}
        soundfile.write(file, samples, RATE_HZ, format="MP3", **coding)
    return Encoded(base64.b64encode(file.getvalue()).decode(), "wav" if kbps == WAV_KBPS else "mp3")

"""Mixing noise into speech at a signal-to-noise ratio that pauses do not distort."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.signal import lfilter

from autoscore.audio import AudioError, Samples

# ITU-T P.56, method B.
_SMOOTHING_S, _HANGOVER_S, _MARGIN_DB = 0.03, 0.2, 15.9
_THRESHOLDS_DB = np.arange(-70, 0, 0.25)

_CEILING = 0.98
_DRAWS = 20


class Mixed(NamedTuple):
    samples: Samples
    noise_start_s: float
    gain_db: float
    """By which speech and noise alike were lowered, so that nothing clips."""


def speech_active(speech: Samples, rate_hz: int) -> NDArray[np.bool_]:
    """Where the envelope is within 15.9 dB of the active level, or was in the last 200 ms."""
    decay = np.exp(-1 / (_SMOOTHING_S * rate_hz))
    envelope = np.abs(speech).astype(np.float64)
    for _ in range(2):
        envelope = lfilter([1 - decay], [1, -decay], envelope)
    if not envelope.any():
        raise AudioError("it is silent")
    reach = round(_HANGOVER_S * rate_hz / 2)
    held = maximum_filter1d(envelope, 2 * reach + 1, mode="constant", origin=reach)
    thresholds = held.max() * 10 ** (_THRESHOLDS_DB / 20)
    active = len(held) - np.searchsorted(np.sort(held), thresholds)
    margins_db = 10 * np.log10(np.square(speech, dtype=np.float64).sum() / active / thresholds**2)
    return np.asarray(held >= thresholds[np.argmax(margins_db <= _MARGIN_DB)], np.bool_)


def mix(
    speech: Samples, noise: Samples, rate_hz: int, snr_db: float, rng: np.random.Generator
) -> Mixed:
    """Both powers are taken where the speech is active. Noise that is too short is looped."""
    active = speech_active(speech, rate_hz)
    starts = len(noise) - len(speech) + 1 if len(noise) >= len(speech) else len(noise)
    usual = _power(noise)
    for start in rng.integers(starts, size=_DRAWS).tolist():
        stretch = noise.take(np.arange(start, start + len(speech)), mode="wrap")
        # A gap in the noise, turned up to the level asked for, would be only the recorder's hiss.
        if (power := _power(stretch[active])) > usual / 10:
            break
    else:
        raise AudioError("the noise drawn for it is silent nearly throughout")
    mixed = speech + stretch * (_power(speech[active]) / power / 10 ** (snr_db / 10)) ** 0.5
    gain = min(1.0, _CEILING / float(np.abs(mixed).max()))
    return Mixed((mixed * gain).astype(np.float32), start / rate_hz, float(20 * np.log10(gain)))


def _power(samples: Samples) -> float:
    return float(np.square(samples).mean(dtype=np.float64))

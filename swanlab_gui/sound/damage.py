"""The audible damage of a gold trial's copy."""

import numpy as np

from autoscore.audio import Samples

# Noise that follows the speech, as in ITU-T P.810. Nobody can miss it at 3 dB below the speech.
_NOISE_GAIN = 10 ** (-3 / 20)
_CEILING = 0.89


def damaged(block: Samples, rng: np.random.Generator) -> Samples:
    """Takes levelled sound and keeps its power, so that the copy is told by quality alone."""
    noise = rng.standard_normal((len(block), 1), np.float32)
    noisy = block * (1 + _NOISE_GAIN * noise) / (1 + _NOISE_GAIN**2) ** 0.5
    return np.asarray(noisy.clip(-_CEILING, _CEILING), np.float32)

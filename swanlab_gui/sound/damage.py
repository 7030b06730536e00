"""The audible damage of a gold trial's copy: a ring modulator, which makes a voice a robot's.

Added noise would be as plain to the ear, but its FLAC file would be twice the size of any other in
a pack. This keeps the spectrum's outline, and with it the size and nearly the loudness.
"""

import numpy as np

from autoscore.audio import Samples

# On three clips, these took Distill-MOS from about 4.2 to between 1.3 and 2.1.
_CARRIER_HZ = 90
_WOBBLE_HZ = 11
_WOBBLE_RADIANS = 7
_SQUARENESS = 3


def damaged(block: Samples, start_frame: int, rate_hz: int) -> Samples:
    turns = 2 * np.pi * (start_frame + np.arange(len(block))) / rate_hz
    carrier = np.sin(_CARRIER_HZ * turns + _WOBBLE_RADIANS * np.sin(_WOBBLE_HZ * turns))
    return np.asarray(block * np.tanh(_SQUARENESS * carrier)[:, None], np.float32)

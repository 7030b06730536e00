"""`reverb`: whether the room stays the same."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from autoscore.backends import Backends
from autoscore.metric import Metric, Result, Window
from autoscore.models import SRMR, Options
from autoscore.sound import Sound, too_few_windows, total_s, whole_windows

_MOST_SILENCE = 0.6


def metric(options: Options) -> Metric:
    settings = options.windowing
    return Metric("reverb", "SRMR", partial(score, **settings), settings, higher_is_better=False)


def score(
    sounds: Sequence[Sound], backends: Backends, *, window_s: float, stride_s: float
) -> list[Result]:
    """The population standard deviation of SRMR over the windows that are at most 60% silence.

    The worst moment is the window farthest from the median. Under two windows give no value.
    """
    results = []
    for sound in sounds:
        every = whole_windows(sound.duration_s, window_s, stride_s)
        least_s = (1 - _MOST_SILENCE) * window_s
        spans = [span for span in every if total_s(sound.speech_in(span)) >= least_s]
        if len(spans) < 2:
            results.append(too_few_windows(sound, window_s))
            continue
        ratios = backends[SRMR].measure(sound.samples, spans)
        windows = [Window(*span, ratio) for span, ratio in zip(spans, ratios.tolist(), strict=True)]
        worst = spans[np.abs(ratios - np.median(ratios)).argmax()]
        results.append(Result(float(ratios.std()), windows=windows, worst=worst))
    return results

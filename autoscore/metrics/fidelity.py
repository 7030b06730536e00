"""`fidelity` and `utmos`: quality predicted without a reference, window by window."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from autoscore.backends import Backends, QualityModel
from autoscore.metric import Metric, Result, Span, Window
from autoscore.models import Model, Options
from autoscore.sound import RATE_HZ, Sound

# Distill-MOS takes exactly 7.68 s, and SQUIM's memory grows with the square of the length.
# Windows at most 6 s apart place the start of a fault within 3 s.
_WINDOW_S, _LONGEST_STRIDE_S = 7.68, 6.0
_SHORTEST_S = 0.5
_SILENT_PEAK = 1e-4


def metric(options: Options) -> Metric:
    return _predicted("fidelity", options.model("fidelity"))


def utmos(options: Options) -> Metric:
    return _predicted("utmos", options.model("utmos"))


def _predicted(name: str, model: Model) -> Metric:
    # PESQ ends at 4.64, and is no rating.
    scale = None if model.engine == "squim" else (1.0, 5.0)
    return Metric(name, model.name, partial(score, model=model), scale=scale)


def score(
    sounds: Sequence[Sound],
    backends: Backends,
    *,
    model: Model,
    stride_s: float = _LONGEST_STRIDE_S,
) -> list[Result]:
    """The mean prediction over evenly spaced windows that cover the clip from end to end.

    A clip shorter than a window is one window. Digital silence is left out, but noise without
    speech is not: it is a fault. The worst moment is the lowest window.
    """
    predictor: QualityModel = backends[model]
    spans = {sound: _audible_windows(sound, stride_s) for sound in sounds}
    values = iter(predictor.rate([s.cut(span) for s in sounds for span in spans[s]]).tolist())
    results = []
    for sound in sounds:
        own = list(islice(values, len(spans[sound])))
        if sound.duration_s < _SHORTEST_S:
            results.append(Result(reason=f"too short: under {_SHORTEST_S} s"))
        elif not own:
            results.append(Result(reason="the clip is silent"))
        else:
            windows = [Window(*span, value) for span, value in zip(spans[sound], own, strict=True)]
            worst = spans[sound][np.argmin(own)]
            results.append(Result(float(np.mean(own)), windows=windows, worst=worst))
    return results


def _audible_windows(sound: Sound, stride_s: float) -> list[Span]:
    if sound.duration_s < _SHORTEST_S:
        return []
    length = min(round(_WINDOW_S * RATE_HZ), len(sound.samples))
    spare = len(sound.samples) - length
    starts = np.linspace(0, spare, 1 + math.ceil(spare / (stride_s * RATE_HZ)), dtype=int)
    spans = [Span(start / RATE_HZ, (start + length) / RATE_HZ) for start in starts.tolist()]
    return [span for span in spans if np.abs(sound.cut(span)).max() > _SILENT_PEAK]

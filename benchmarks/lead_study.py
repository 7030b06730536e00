"""The made-up study that `lead_window.py` opens: large, with one clip that lasts an hour."""

import hashlib
from itertools import product
from pathlib import Path

import numpy as np
import soundfile

from annotation.model import Clip, Item, Rating, Recording, Score, Settings, Variant, Window
from annotation.questions import BUILT_IN
from annotation.store import Study
from annotation.store.scores import FullScore

SYSTEMS = [f"system-{number:02}" for number in range(20)]
ITEMS = [f"{number:04}" for number in range(1100)]
RATINGS = 200_000
METRICS = ("timbre", "reverb", "fidelity", "content")
RATE_HZ, HOUR_S = 16_000, 3600
LONG = SYSTEMS[0], ITEMS[0]
_WORDS_PER_S, _WORDS_PER_TURN = 2.5, 50


def make_study(folder: Path) -> Path:
    rng, clips = np.random.default_rng(0), list(product(SYSTEMS, ITEMS))
    quality = dict(zip(clips, rng.normal(3, 0.7, len(clips)).tolist(), strict=True))
    items = {
        name: Item(name, "A line of the script. " * 40, ("en", "zh")[n % 2], f"scenario-{n % 17}")
        for n, name in enumerate(ITEMS)
    }
    turns = round(HOUR_S * _WORDS_PER_S / _WORDS_PER_TURN)
    script = "\n".join(f"Speaker {n % 2 + 1}: {'word ' * _WORDS_PER_TURN}" for n in range(turns))
    items[LONG[1]] = Item(LONG[1], script, "en", "scenario-0")
    recorded = {
        key: Clip(*key, Recording("{}/{}.wav".format(*key), f"{n:064}", 180.0, -23.0, 0.5))
        for n, key in enumerate(clips)
    }
    for clip in recorded.values():
        (folder / "audio" / clip.system).mkdir(parents=True, exist_ok=True)
        (folder / "audio" / clip.recording.path).touch()
    recorded[LONG] = Clip(*LONG, _write_hour(folder / "audio", recorded[LONG].recording.path))
    with Study.creating(folder / "study", Settings(audio_dir="../audio", target_lufs=-23)) as study:
        study.items.put(items.values())
        study.clips.put(recorded.values())
        study.questions.add([BUILT_IN["mos"]])
        study.ratings.add_imported(
            Rating(f"simulated-{n % 97}", "mos", *key, min(5, max(1, round(quality[key] + noise))))
            for n, noise in enumerate(rng.normal(0, 0.6, RATINGS).tolist())
            for key in [clips[n % len(clips)]]
        )
        for metric in METRICS:
            variant = Variant(metric, "made up", inputs=("audio", "script"))
            study.variants.register(variant)
            study.scores.put(
                FullScore(
                    Score(metric, *key, quality[key] + noise, details={"worst_s": [30, 33]}),
                    variant.fingerprint(items[key[1]], recorded[key]),
                    *_along(metric, HOUR_S if key == LONG else 180, rng),
                )
                for key, noise in zip(clips, rng.normal(0, 0.5, len(clips)).tolist(), strict=True)
            )
    return folder / "study"


def _write_hour(audio_dir: Path, name: str) -> Recording:
    """Each second opens with a short tone, by which a recording of it can be timed."""
    second = np.random.default_rng(0).normal(0, 0.003, RATE_HZ)
    second[:800] += 0.4 * np.cos(2 * np.pi * 1000 * np.arange(800) / RATE_HZ)
    with soundfile.SoundFile(audio_dir / name, "w", RATE_HZ, 1) as file:
        for _ in range(HOUR_S):
            file.write(second)
    digest = hashlib.sha256((audio_dir / name).read_bytes()).hexdigest()
    return Recording(name, digest, HOUR_S, -23.0, 0.5)


def _along(metric: str, duration_s: int, rng: np.random.Generator) -> tuple[list[Window], dict]:
    starts_s = range(0, duration_s - 3, 2)
    windows = map(Window, starts_s, range(3, duration_s, 2), rng.random(len(starts_s)).tolist())
    if metric != "content" or duration_s < HOUR_S:
        return list(windows), {}
    words = [
        [
            *("correct" if n % 20 else "substitution", "word", "word"),
            *(n / _WORDS_PER_S, (n + 0.8) / _WORDS_PER_S),
            *(n // _WORDS_PER_TURN, 5 * (n % _WORDS_PER_TURN)),
        ]
        for n in range(round(HOUR_S * _WORDS_PER_S))
    ]
    return list(windows), {"words": words}

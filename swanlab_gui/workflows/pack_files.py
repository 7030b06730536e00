"""Makes the files of packs: checks the audio, encodes it, and writes each archive."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import soundfile

from annotation.blind import Presentation
from annotation.errors import UserError
from annotation.packs.formats import PACK, Pack, audio_member
from annotation.store import Study
from autoscore.audio import AudioError, open_audio
from swanlab_gui.sound.encoding import write_twins
from swanlab_gui.sound.messages import Failure, Track
from swanlab_gui.sound.rendering import why_unusable
from swanlab_gui.workflows.progress import Progress
from swanlab_gui.workflows.tracks import tracks

_HIGHEST_RATE_HZ = 48_000


@dataclass(frozen=True, slots=True)
class Packed:
    person: str
    path: Path | None
    """None for someone with nothing left to do."""
    trials: int = 0
    duration_s: float = 0.0


def write_packs(study: Study, packs: Sequence[Pack], out: Path, progress: Progress) -> list[Packed]:
    sounds = []
    for pack in packs:
        known = tracks(study, pack.person)
        sounds.append({p.id: known[p.id] for trial in pack.trials for p in trial.presentations})
    rate_hz, channels = _common_format([track for each in sounds for track in each.values()])
    total, done = sum(map(len, sounds)), count(1)
    study.clips.note_packed(name for each in sounds for name in each)
    out.mkdir(parents=True, exist_ok=True)
    return [
        _write_one(pack, own, out, rate_hz, channels, lambda: progress(next(done), total))
        for pack, own in zip(packs, sounds, strict=True)
    ]


def _common_format(needed: Sequence[Track]) -> tuple[int, int]:
    """The highest rate and channel count among the files, each of which is checked first."""
    rate_hz, channels, causes = 0, 1, []
    for track in dict.fromkeys(Track(each.path, sha256=each.sha256) for each in needed):
        if failure := why_unusable(track):
            causes.append(
                f"{track.path} {'is missing' if failure is Failure.MISSING else 'has changed'}"
            )
            continue
        with open_audio(track.path) as audio:
            rate_hz = max(rate_hz, min(audio.rate_hz, _HIGHEST_RATE_HZ))
            channels = 2 if audio.channels == 2 else channels
    if causes:
        raise UserError(
            "No pack was written. `swanlab-gui add` takes in audio that has moved or changed.",
            causes,
        )
    return rate_hz, channels


def _write_one(
    pack: Pack,
    sounds: Mapping[str, Track],
    out: Path,
    rate_hz: int,
    channels: int,
    step: Callable[[], None],
) -> Packed:
    if not pack.trials:
        return Packed(pack.person, None)
    path = out / (pack.stem + PACK.suffix)
    with TemporaryDirectory(dir=out, prefix=".packing-") as folder:
        # In the order of their random names, which tells nothing.
        files = {name: Path(folder, name) for name in sorted(sounds)}
        try:
            lengths_s = _encode(sounds, files, rate_hz, channels, step)
        except (AudioError, soundfile.LibsndfileError) as error:
            raise UserError(f"Cannot write {path}; the disk may be full ({error}).") from error
        trials = tuple(
            replace(
                t, presentations=tuple(Presentation(p.id, lengths_s[p.id]) for p in t.presentations)
            )
            for t in pack.trials
        )
        members = ((audio_member(name), file) for name, file in files.items())
        PACK.write(path, replace(pack, trials=trials), members)
    return Packed(pack.person, path, len(trials), sum(lengths_s.values()))


def _encode(
    sounds: Mapping[str, Track],
    files: Mapping[str, Path],
    rate_hz: int,
    channels: int,
    step: Callable[[], None],
) -> dict[str, float]:
    """Returns each file's length in seconds. Encoding leaves the GIL free."""
    twins = defaultdict(list)
    for name, track in sounds.items():
        twins[track].append(name)
    lengths_s = {}
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        jobs = [
            (names, pool.submit(write_twins, track, [files[n] for n in names], rate_hz, channels))
            for track, names in twins.items()
        ]
        for names, job in jobs:
            for name, length_s in zip(names, job.result(), strict=True):
                lengths_s[name] = length_s
                step()
    finally:
        pool.shutdown(cancel_futures=True)
    return lengths_s

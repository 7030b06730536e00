"""A small study whose ratings and scores are spelled out, for the lead's window."""

import hashlib
from itertools import product

from annotation.model import Clip, Item, Rating, Recording, Score, Settings, Variant, Window
from annotation.questions import BUILT_IN
from annotation.store import Study
from annotation.store.scores import FullScore
from tests.material import tone, write_audio

SYSTEMS = ("<b>bold & 甲", "plain")
ITEMS = ("001", "002", "003", "004")
CLIPS = list(product(SYSTEMS, ITEMS))
SCRIPT = "Ann: 😀 One two three.\n李雷: 你好，four <i>five</i>."
MOS = dict(zip(CLIPS, (1, 2, 2, 5, 3, 4, 4, 5), strict=True))
"""Ann's. Bo gives the same, but 3 for the first clip."""
FIDELITY = dict(zip(CLIPS, (1.5, 2.5, 2.0, 1.0, 3.0, 4.5, 3.5, 10.0), strict=True))
SECONDS = 8

# The first system says the script in 4 s, drops a word and adds one. The second is slower.
_READINGS = {
    SYSTEMS[0]: [
        ("correct", "one", "one", 0.0, 0.4, 0, 2),
        ("omission", "two", "", 0.4, 0.4, 0, 6),
        ("substitution", "three", "tree", 0.5, 1.0, 0, 10),
        ("correct", "你", "你", 2.0, 2.2, 1, 0),
        ("correct", "好", "好", 2.2, 2.5, 1, 1),
        ("repetition", "", "好", 2.5, 2.9, 1, 1),
        ("correct", "four", "four", 3.0, 3.5, 1, 2),
    ],
    SYSTEMS[1]: [
        ("correct", "one", "one", 0.0, 0.8, 0, 2),
        ("correct", "two", "two", 0.8, 1.2, 0, 6),
        ("correct", "three", "three", 1.2, 2.0, 0, 10),
        ("correct", "你", "你", 4.0, 4.4, 1, 0),
        ("correct", "好", "好", 4.4, 5.0, 1, 1),
        ("correct", "four", "four", 6.0, 7.0, 1, 2),
    ],
}


def scored_study(folder):
    """Each clip's fidelity is worst from 4 to 6 s. Its content is scored on item 001 alone."""
    items = {i: Item(i, SCRIPT, "en" if i in ("001", "002") else "zh", "chat") for i in ITEMS}
    clips = {}
    for number, (system, item) in enumerate(CLIPS):
        name = f"s{SYSTEMS.index(system)}/{item}.wav"
        path = write_audio(folder / "audio" / name, tone(SECONDS, 300 + 50 * number))
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        clips[system, item] = Clip(system, item, Recording(name, digest, SECONDS, -23, 0.1))
    with Study.creating(folder, Settings(audio_dir="audio", target_lufs=-23)) as study:
        study.items.put(items.values())
        study.clips.put(clips.values())
        study.questions.add([BUILT_IN["ab"], BUILT_IN["mos"]])
        study.ratings.add_imported(
            [
                *(Rating("ann", "mos", *clip, value) for clip, value in MOS.items()),
                *(Rating("bo", "mos", *c, 3 if c == CLIPS[0] else v) for c, v in MOS.items()),
                *(
                    Rating("ann", "ab", SYSTEMS[1], i, n - 1, SYSTEMS[0])
                    for n, i in enumerate(ITEMS)
                ),
            ]
        )
        fidelity = Variant("fidelity", "made up", inputs=("audio",))
        content = Variant("content", "made up", higher_is_better=False, inputs=("audio",))
        for variant in (fidelity, content):
            study.variants.register(variant)
        windows = [Window(0, 2, 4), Window(2, 4, 3), Window(4, 6, 1), Window(6, 8, 4.5)]
        study.scores.put(
            FullScore(
                Score("fidelity", *clip, value, details={"worst_s": [4, 6]}),
                fidelity.fingerprint(items[clip[1]], clips[clip]),
                windows,
            )
            for clip, value in FIDELITY.items()
        )
        study.scores.put(
            FullScore(
                Score("content", system, item, 0.5 if system == SYSTEMS[0] else 0.0)
                if item == "001"
                else Score("content", system, item, None, "the <model> ran out of memory", True),
                content.fingerprint(items[item], clips[system, item]),
                evidence={"words": _READINGS[system]} if item == "001" else {},
            )
            for system, item in CLIPS[:2] + CLIPS[4:5]
        )
    return folder

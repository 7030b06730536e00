"""Timbre with several speakers, whose turns come from the script or from an RTTM file."""

import numpy as np
import pytest

from autoscore import Clip, ScoringError, Span, Turn
from autoscore.speakers import SpokenTurn, read_rttm, spans_by_speaker
from tests.autoscore.speech import joined, seconds, starts_within

GUEST, STRANGER = "en/librispeech-1995-1837-0001", "en/61-70968-0000"


@pytest.fixture(scope="module")
def dialogues(speech, scored):
    """A host, a guest and the host again: as meant, with the host replaced, and in one voice."""
    opening, closing = speech.reader(5), speech.reader(6)
    guest, stranger = ((joined(speech.read(n)), speech.texts[n]) for n in (GUEST, STRANGER))
    casts = {
        "steady": (opening, guest, closing),
        "changing": (opening, guest, stranger),
        "one voice": (opening, speech.reader(7), closing),
    }
    clips = [
        speech.clip(
            np.concatenate([samples for samples, _ in cast]),
            list(zip(["Host", "Guest", "Host"], [text for _, text in cast], strict=True)),
        )
        for cast in casts.values()
    ]
    changes_s = np.cumsum([seconds(opening[0]), seconds(guest[0])])
    return dict(zip(casts, scored("timbre", *clips), strict=True)) | {"changes_s": changes_s}


def test_two_steady_voices_score_like_one(speech, scored, dialogues):
    [alone] = scored("timbre", speech.clip(speech.reader(5, 6)[0]))
    steady = dialogues["steady"]
    assert steady.value == pytest.approx(alone.value, abs=0.05)
    assert steady.value == pytest.approx(np.mean(list(steady.details["speakers"].values())))


def test_the_turns_are_found_where_they_were_joined(dialogues):
    turns = dialogues["steady"].evidence["turns"]
    assert [turn.speaker for turn in turns] == ["Host", "Guest", "Host"]
    assert [turn.start_s for turn in turns[1:]] == pytest.approx(dialogues["changes_s"], abs=0.5)


def test_a_speaker_whose_voice_changes_scores_well_below(dialogues):
    steady, changing = dialogues["steady"], dialogues["changing"]
    assert changing.value < steady.value - 0.05
    assert changing.details["speakers"]["Host"] < steady.details["speakers"]["Host"] - 0.1
    assert starts_within(changing.worst, dialogues["changes_s"][1])


def test_a_dialogue_in_one_voice_is_reported(dialogues):
    result = dialogues["one voice"]
    assert (result.value, result.failed) == (None, False)
    assert "the voice never changes" in result.reason


def test_a_dialogue_that_stops_after_its_first_turn_is_reported(speech, scored):
    samples, text = speech.reader(6)
    [result] = scored("timbre", speech.clip(samples, [("A", text), ("B", speech.texts[STRANGER])]))
    assert "the turn never changes" in result.reason


def test_on_a_real_call_the_script_gives_what_the_rttm_does(speech, scored):
    call = speech.root / "conversation" / "sample.flac"
    lines = [line.split(maxsplit=5) for line in call.with_suffix(".stm").read_text().splitlines()]
    script = tuple(Turn(fields[2], fields[5]) for fields in lines)
    aligned, given = scored(
        "timbre", Clip(call, script), Clip(call, rttm=call.with_suffix(".rttm"))
    )
    assert aligned.value == pytest.approx(given.value, abs=0.02)
    starts_s = [turn.start_s for turn in aligned.evidence["turns"]]
    assert starts_s == pytest.approx([float(fields[3]) for fields in lines], abs=1.0)


def test_overlapping_speech_is_nobodys():
    turns = [SpokenTurn("A", 0, 5), SpokenTurn("B", 4, 12)]
    assert spans_by_speaker(turns, 10) == {"A": [Span(0, 4)], "B": [Span(5, 10)]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_rttm_file_is_read_as_editors_save_it(tmp_path, encoding):
    text = (
        ";; notes\r\nSPEAKER a 1 4 2 <NA> <NA> 乙\r\n\r\nSPEAKER\ta\t1\t0.5\t3\t<NA>\t<NA>\t甲\r\n"
    )
    (tmp_path / "a.rttm").write_bytes(text.encode(encoding))
    assert read_rttm(tmp_path / "a.rttm") == [("甲", 0.5, 3.5), ("乙", 4, 6)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SPEAKER a 1 0,5 3 <NA> <NA> A", "line 1 of a.rttm"),
        ("SPEAKER a 1 0 -3 <NA> <NA> A", "line 1 of a.rttm"),
        ("SPEAKER a 1 0 3 <NA> <NA> A\nSPEAKER b 1 0 3 <NA> <NA> A", "one recording, not 2"),
        ("", "one recording, not 0"),
    ],
)
def test_a_bad_rttm_file_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "a.rttm").write_text(text)
    with pytest.raises(ScoringError, match=cause):
        read_rttm(tmp_path / "a.rttm")

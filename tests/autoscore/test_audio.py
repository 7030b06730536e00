import struct

import numpy as np
import pytest
import soundfile

from autoscore.audio import AudioError, open_audio, read_mono
from tests.material import RATE_HZ, tone, write_audio

FORMATS = {
    "wav": {},
    "flac": {},
    "mp3": {},
    "ogg": {},
    "opus": {"format": "OGG", "subtype": "OPUS"},
}
NOISE = np.random.default_rng(0).normal(0, 0.1, 10 * RATE_HZ)


def decode(path):
    with open_audio(path) as audio:
        return np.concatenate(list(audio.blocks())), audio.cut_short


@pytest.mark.parametrize("extension", FORMATS)
def test_blocks_join_to_what_one_whole_read_gives(tmp_path, extension):
    path = write_audio(tmp_path / f"a.{extension}", NOISE, **FORMATS[extension])
    samples, cut_short = decode(path)
    np.testing.assert_allclose(samples[:, 0], soundfile.read(path)[0], atol=1e-6)
    assert len(samples) == len(NOISE)
    assert not cut_short


@pytest.mark.parametrize("extension", FORMATS)
def test_half_a_file_gives_half_the_sound_and_says_so(tmp_path, extension):
    path = write_audio(tmp_path / f"a.{extension}", NOISE, **FORMATS[extension])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    samples, cut_short = decode(path)
    assert 0.35 < len(samples) / len(NOISE) < 0.51
    assert cut_short


@pytest.mark.parametrize("size", [0, 0x7FFF_F000, 0xFFFF_FFFF])
@pytest.mark.parametrize("subtype", ["PCM_16", "FLOAT"])
def test_a_streamed_wav_is_read_to_its_end(tmp_path, size, subtype):
    path = write_audio(tmp_path / "a.wav", NOISE, subtype=subtype)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, size)
    path.write_bytes(content)
    samples, cut_short = decode(path)
    np.testing.assert_allclose(samples[:, 0], NOISE, atol=1e-4)
    assert not cut_short


def test_a_streamed_flac_is_read_to_its_end(tmp_path):
    path = write_audio(tmp_path / "a.flac", NOISE)
    content = bytearray(path.read_bytes())
    content[22:26] = bytes(4)  # The count of samples in STREAMINFO; 0 means unknown.
    path.write_bytes(content)
    samples, cut_short = decode(path)
    assert (len(samples), cut_short) == (len(NOISE), False)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"error": "quota"}', 'text, not audio: {"error": "quota"}'),
        (bytes(range(256)) * 4, "cannot be decoded"),
    ],
)
def test_a_file_that_is_not_audio_gives_its_cause(tmp_path, content, cause):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(AudioError, match=cause):
        decode(tmp_path / "a.wav")


def test_nan_is_refused_with_its_place(tmp_path):
    samples = NOISE.copy()
    samples[5 * RATE_HZ] = np.nan
    with pytest.raises(AudioError, match=r"NaN or infinite, from 5\.00 s"):
        decode(write_audio(tmp_path / "a.wav", samples, subtype="FLOAT"))


def test_stereo_is_mixed_and_resampled_without_delay(tmp_path):
    left = tone(5, rate_hz=44_100)
    path = write_audio(tmp_path / "a.wav", np.c_[left, 0 * left], 44_100, subtype="FLOAT")
    mono = read_mono(path, RATE_HZ)
    assert len(mono) == 5 * RATE_HZ
    np.testing.assert_allclose(mono[200:-200], tone(5)[200:-200] / 2, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "frames", "cut_short"),
    [
        ("streamed-size-zero", 41_885, False),
        ("streamed-size-max", 41_885, False),
        ("cut-short", 20_000, True),
    ],
)
def test_awkward_files_from_real_services(data, name, frames, cut_short):
    samples, found_short = decode(data / "awkward" / f"{name}.wav")
    assert (len(samples), found_short) == (frames, cut_short)

from tests.material import audio_folder


def test_the_plan_says_how_many_pairs_of_systems_it_can_test(cli, tmp_path):
    audio = audio_folder(tmp_path / "audio", "abc", "12345")
    (audio / "c" / "5.wav").unlink()
    said = cli(
        "new", tmp_path / "study", "--audio", audio, "--questions", "mos", "--dry-run"
    ).stdout
    assert "for the 1 of 3 pairs of systems that share enough items" in said

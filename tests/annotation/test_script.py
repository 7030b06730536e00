import pytest

from annotation.script import parse_turns


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Ann: Hi.\n\nBo: It is 9:30.", [("Ann", "Hi."), ("Bo", "It is 9:30.")]),
        ("甲：你好。\n乙：请坐。", [("甲", "你好。"), ("乙", "请坐。")]),
        ("Speaker1: A.\nspeaker1: B.", [("Speaker1", "A."), ("Speaker1", "B.")]),
        ("Speaker2: Alone.", [("Speaker2", "Alone.")]),
        ("Speaker1:10 of them.\nSpeaker2:12.", [("Speaker1", "10 of them."), ("Speaker2", "12.")]),
        ("Dr. Lee: One\nand two.\nB: Three.", [("Dr. Lee", "One and two."), ("B", "Three.")]),
        ("A: One\ntwo\nthree.\nB: Four\nfive.", [("A", "One two three."), ("B", "Four five.")]),
        ("[S1] [sigh] A [S2]B.[S1] C", [("S1", "[sigh] A"), ("S2", "B."), ("S1", "C")]),
        ("[S1]你好。[S2]请坐。", [("S1", "你好。"), ("S2", "请坐。")]),
        ("[Speaker 1]: A.\n[Speaker 2]: B.", [("Speaker 1", "A."), ("Speaker 2", "B.")]),
        ("Speaker1: Bus5: go. Speaker2: 12.", [("Speaker1", "Bus5: go."), ("Speaker2", "12.")]),
        ("说话人1：你好。说话人2：请坐。", [("说话人1", "你好。"), ("说话人2", "请坐。")]),
        ("", []),
    ],
)
def test_a_dialogue_is_split_into_turns(text, turns):
    assert [(turn.speaker, turn.text) for turn in parse_turns(text)] == turns


@pytest.mark.parametrize(
    "text",
    [
        "Note: the shop is shut.",
        "At 9:30 we left.\nAt 10:15 we arrived.",
        "Chapter one.\nHe said: go.\nShe said: no.",
        "他说：走吧。",
        "Turn to speaker 1: it hums. Then speaker 2: it does not.",
    ],
)
def test_prose_with_colons_keeps_every_word(text):
    assert [(turn.speaker, turn.text) for turn in parse_turns(text)] == [("", text)]

"""What is said alike must be written alike, and what is not must stay apart."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoscore import Clip, Turn
from autoscore.text import language_of, normalise, pieces_of, tokens_of


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("廣州市房地產中介協會", "广州市房地产中介协会"),
        ("妳看著裡面", "你看着里面"),
        ("「你好」，他说：“走吧！”……（真的？）", "你好他说走吧真的"),
        ("你 好\u3000世界\n", "你好世界"),
        ("9个人", "九个人"),
        ("2个", "二个"),
        ("两万", "二万"),
        ("１２０人", "一百二十人"),
        ("1,200元", "一千二百元"),
        ("2024年3月5日", "二零二四年三月五日"),
        ("2024-03-05", "二零二四年三月五日"),
        ("过了10年", "过了十年"),
        ("3.05", "三点零五"),
        ("1/3", "三分之一"),
        ("10%-20%", "百分之十到百分之二十"),
        ("9：05", "九点零五"),
        ("比分3：2", "比分三比二"),
        ("2024-2025年", "二零二四到二零二五年"),
        ("-5℃", "零下五摄氏度"),
        ("￥50", "五十元"),
        ("打13800138000", "打一三八零零一三八零零零"),
        ("这款App怎么退订", "这款app怎么退订"),
        ("用 ｉＰｈｏｎｅ 15 拍", "用iphone十五拍"),
        ("GPT-4很快", "gpt四很快"),
        ("[S1]好的<|zh|>[笑声]", "好的"),
    ],
)
def test_chinese_becomes_the_simplified_characters_spoken(written, spoken):
    assert normalise(written, "zh") == list(spoken)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("9 cats", "Nine cats"),
        ("21", "twenty-one"),
        ("in 1455", "in fourteen fifty-five"),
        ("1,200", "one thousand, two hundred"),
        ("100 times", "a hundred times"),
        ("the 15th", "the fifteenth"),
        ("$5.50", "five dollars and fifty cents"),
        ("3.5%", "three point five percent"),
        ("at 9:30 a.m.", "at nine thirty AM"),
        ("at 9:00", "at nine"),
        ("10-15 minutes", "ten to fifteen minutes"),
        ("-5°C", "minus five degrees Celsius"),
        ("3, 2, 1, go!", "Three, two, one, go."),
        ("He said, “It was five.” Six came.", "He said it was five. Six came."),
        ("Lesson twenty: three rules", "Lesson 20. 3 rules"),
        ("We had twenty—five left", "We had twenty. Five left"),
        ("No. 7", "number seven"),
        ("the U.S.A.", "the USA"),
        ("OK, Dr. Smith", "okay doctor smith"),
        ("colour", "color"),
        ("I don’t", "I do not"),
        ("Ｙｅｓ，ｓｉｒ！", "yes sir"),
        ("soft\u00adware\u200b", "software"),
        ("[S2] Well <break/> yes", "well yes"),
    ],
)
def test_english_that_is_said_alike_is_equal(one, other):
    assert normalise(one, "en") == normalise(other, "en") != []


@pytest.mark.parametrize(
    ("one", "other", "language"),
    [
        ("19", "ninety", "en"),
        ("five. Six", "56", "en"),
        ("1.5", "15", "en"),
        ("-5", "5", "en"),
        ("14", "四十", "zh"),
        ("1.5", "十五", "zh"),
    ],
)
def test_different_numbers_stay_different(one, other, language):
    assert normalise(one, language) != normalise(other, language)


def test_words_in_brackets_and_quotes_are_spoken():
    assert normalise("He (the 'old' king) left", "en") == ["he", "the", "old", "king", "left"]


@pytest.mark.parametrize(
    ("text", "stated", "language"),
    [
        ("请问这款 Apple Watch 怎么退订", "", "zh"),
        ("The word 你好 is a greeting", "", "en"),
        ("OK", "zh-CN", "zh"),
        ("OK", "Chinese", "zh"),
    ],
)
def test_the_language_is_stated_or_told_from_the_script(text, stated, language):
    assert language_of(Clip(Path(), (Turn("", text),), stated)) == language


@given(st.text("0123456789 .,:-%$/年点a'[]two", max_size=30), st.sampled_from(["en", "zh", "de"]))
def test_every_unit_is_traced_to_a_piece_of_any_text(text, language):
    pieces = pieces_of(text)
    tokens = tokens_of(pieces, language)
    assert [token.text for token in tokens] == normalise(text, language)
    assert [token.piece for token in tokens] == sorted(token.piece for token in tokens)
    assert all(0 <= token.piece < len(pieces) for token in tokens)

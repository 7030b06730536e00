"""A script's turns. A dialogue is stored as one `Speaker: words` line a turn."""

import re
from dataclasses import dataclass

_NUMBERED = r"(?:(?:speaker|spk|说话人)[ _]?|s)\d+"
# Any other label is short, holds no sentence punctuation, and is not the hour of a time like 9:30.
_NAME = r"(?:\w{1,4}\. )?[^:：.,!?;。，！？；\"“”]{1,32}?(?!(?<=\d):\d\d)"
_LABELLED = re.compile(rf"({_NUMBERED}|{_NAME})\s*[:：]\s*(.*)", re.IGNORECASE)
# Dialogue synthesisers take all turns on one line: `[S1] Hi. [S2] Hello.`
_WITHIN_LINE = re.compile(
    rf"\[({_NUMBERED})\] *[:：]?|(?<![a-z\d])({_NUMBERED}) *[:：]", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Turn:
    speaker: str
    """Empty where the script names no speaker."""
    text: str


def parse_turns(text: str) -> tuple[Turn, ...]:
    """Split a dialogue into turns. Any other script is one turn, kept whole.

    Prose has colons too ("Note: ..."), so a script counts as labelled only if it opens with a
    label and has another further down, or if the label is plainly a speaker's.
    A line without a label continues the turn above. Labels that differ in case are one speaker.
    A script that opens with a numbered label may have more of them anywhere in a line.
    """
    numbered = _WITHIN_LINE.match(text.lstrip())
    if numbered:
        text = _WITHIN_LINE.sub(r"\n\1\2:", text)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if not lines:
        return ()
    matches = [_LABELLED.fullmatch(line) for line in lines]
    labelled = sum(match is not None for match in matches)
    if not matches[0] or not (labelled >= 2 or numbered):
        return (Turn("", "\n".join(lines)),)

    spellings: dict[str, str] = {}
    turns: list[Turn] = []
    for line, match in zip(lines, matches, strict=True):
        if match:
            turns.append(Turn(spellings.setdefault(match[1].casefold(), match[1]), match[2]))
        else:
            turns[-1] = Turn(turns[-1].speaker, f"{turns[-1].text} {line}".strip())
    return tuple(turns)

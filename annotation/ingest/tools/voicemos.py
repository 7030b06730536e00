"""The lists of the VoiceMOS Challenge, which have no header."""

import re
from pathlib import Path

from annotation.errors import UserError
from annotation.ingest.records import table_of
from annotation.ingest.tables import Table

# System, file, rating, a field to ignore, and the listener's details with their id in third place.
_RATING = re.compile(r"([^,]+),([^,]+),([^,]*),[^,]*,[^,_]*_[^,_]*_([^,_]+)_[^,]*")
_MEAN = re.compile(r"(sys\w+-utt\w+\.wav),([^,]*)")


def read(path: Path, text: str) -> Table | None:
    """TRAINSET, DEVSET and TESTSET, with every rating; or `*_mos_list.txt`, with means."""
    lines = [
        (f"line {at}", s) for at, line in enumerate(text.split("\n"), 1) if (s := line.strip())
    ]
    layouts = (_RATING, _MEAN)
    layout = next((each for each in layouts if lines and each.fullmatch(lines[0][1])), None)
    if layout is None or ".wav" not in lines[0][1]:
        return None
    rows = []
    for place, line in lines:
        if not (match := layout.fullmatch(line)):
            raise UserError(f"{path}, {place}: this is not laid out like the first line.")
        if layout is _RATING:
            system, file, score, rater = map(str.strip, match.groups())
        else:
            (file, score), rater = match.groups(), "mean of listeners"
            system = file.partition("-")[0]
        item = re.sub(r"^sys\w+-", "", file)
        rows.append((place, {"rater": rater, "system": system, "item": item, "score": score}))
    means = [
        f"{path} holds only each clip's mean, so it is read as one rater, 'mean of listeners'."
    ]
    return table_of(path, rows, means if layout is _MEAN else [])

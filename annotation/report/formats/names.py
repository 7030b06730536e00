"""Names of files and sheets, which hold the names of users' questions and tags."""

import re
from collections.abc import Iterable
from itertools import count
from typing import TypeVar

from annotation.report.document import Chart, Table

Named = TypeVar("Named", Table, Chart)

# Excel's limit for a sheet's name is 31, and a number may follow.
_LONGEST = 28


def file_stems(blocks: Iterable[Named]) -> dict[Named, str]:
    """Safe on every file system and in LaTeX, and distinct even where case is ignored."""
    stems: dict[Named, str] = {}
    for block in blocks:
        wanted = re.sub(r"[\W_]+", "-", block.name.lower())[:_LONGEST].strip("-")
        numbered = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
        stems[block] = next(stem for stem in numbered if stem not in stems.values())
    return stems

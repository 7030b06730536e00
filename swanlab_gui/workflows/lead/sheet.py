"""A table as columns of arrays, which cross between processes and sort in no time."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotation.stats.values import Floats, Mask

Rows = NDArray[np.intp]


class Remark(NamedTuple):
    """Stands in a cell, in place of its value."""

    text: str
    why: str = ""
    warning: bool = False


@dataclass(frozen=True, slots=True)
class Column:
    heading: str
    values: NDArray[Any]
    """Text, or numbers with NaN for none."""
    kind: Literal["text", "prose", "number", "clock", "share"] = "text"
    """`prose` takes the width that is left, and a `share` is drawn as a bar."""
    digits: int = 0
    about: str = ""
    remarks: Mapping[int, Remark] = field(default_factory=dict)
    shades: Floats | None = None
    """How strongly each cell is tinted, from 0 to 1."""

    @property
    def numeric(self) -> bool:
        return self.kind not in ("text", "prose")

    def order(self, *, descending: bool) -> Rows:
        """Rows without a value come last either way, and ties keep their order."""
        keys = self.values
        if not self.numeric:
            keys = np.unique(np.strings.lower(keys.astype(np.str_)), return_inverse=True)[1]
        return np.argsort(-keys if descending else keys, kind="stable")


@dataclass(frozen=True, slots=True)
class Sheet:
    columns: Sequence[Column] = ()

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def text(self, heading: str, row: int) -> str:
        return str(self._values(heading)[row])

    def matching(self, typed: str, items: Set[str] | None) -> Mask:
        """The rows of those items whose system or item has each of the typed words in it."""
        kept = np.ones(len(self), np.bool_)
        if items is not None:
            kept = np.array([item in items for item in self._values("Item").tolist()])
        if typed.strip():
            named = zip(self._values("System").tolist(), self._values("Item").tolist(), strict=True)
            names = [f"{system} {item}".casefold() for system, item in named]
            for word in typed.casefold().split():
                kept &= np.array([word in name for name in names])
        return kept

    def _values(self, heading: str) -> NDArray[Any]:
        return next(each for each in self.columns if each.heading == heading).values


def words(heading: str, values: Iterable[str], **more: Any) -> Column:
    # Fixed-width text would give every row the room of the longest reason.
    kind = object if more.get("kind") == "prose" else np.str_
    return Column(heading, np.array(list(values), kind), **more)


def numbers(heading: str, values: Iterable[float | None], **more: Any) -> Column:
    return Column(heading, np.array(list(values), np.float64), **{"kind": "number", **more})

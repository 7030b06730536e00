"""The ways to split a study's items: by speakers, language, challenge, scenario, tag and length."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from annotation.model import Item
from annotation.queries import RECORDED

SPEAKERS = "speakers"
MOST_VALUES = 30
"""A tag with more values is an id or a free text, not a way to group items."""
_LENGTH_BINS = 5
_WORD_OR_CHARACTER = re.compile(r"[\u3400-\u9fff]|(?:(?![\u3400-\u9fff])\w['’]?)+")

# SwanBench-Speech's grouping of its scenarios.
_CHALLENGES = {
    "acoustics": "customer_service podcast chat debate audiobook interview",
    "semantics": "lesson popular_science presentation seminar news",
    "expressiveness": "drama talk_show hosting speech live_streaming sportscast",
}
_CHALLENGE_OF = {
    each: name for name, scenarios in _CHALLENGES.items() for each in scenarios.split()
}

Facet = Mapping[str, frozenset[str]]
"""The ids of the items that have each value."""


def facets(items: Iterable[Item]) -> dict[str, Facet]:
    """Those that tell some of the items from the others."""
    items = list(items)
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for item in items:
        for name, value in _values(item).items():
            if value:
                found[name][value].add(item.id)
    return {
        name: {value: frozenset(facet[value]) for value in sorted(facet, reverse=name == SPEAKERS)}
        for name, facet in found.items()
        if len(facet) <= MOST_VALUES and all(len(ids) < len(items) for ids in facet.values())
    }


def _values(item: Item) -> dict[str, str]:
    speakers = len({turn.speaker for turn in item.turns})
    scenario = re.sub(r"[\s-]+", "_", item.scenario.casefold())
    tags = {name: value for name, value in item.tags.items() if name not in RECORDED}
    own = {
        SPEAKERS: "dialogue" if speakers > 1 else "single speaker" if speakers else "",
        "language": item.language,
        "challenge": tags.pop("challenge", "") or _CHALLENGE_OF.get(scenario, ""),
        "scenario": item.scenario,
    }
    return own | {f"{name} (tag)" if name in own else name: value for name, value in tags.items()}


def script_length(item: Item) -> int:
    """In words, where each Chinese character is one. Speakers' labels are not spoken."""
    return sum(len(_WORD_OR_CHARACTER.findall(turn.text)) for turn in item.turns)


def length_bins(items: Iterable[Item]) -> dict[float, frozenset[str]]:
    """Items in bins of about equal size, by each bin's mean length. Empty if all are alike."""
    lengths = {item.id: length for item in items if (length := script_length(item))}
    if len(set(lengths.values())) < 2:
        return {}
    cuts = np.linspace(0, 1, _LENGTH_BINS + 1)[1:-1]
    edges = np.quantile(list(lengths.values()), cuts, method="lower")
    bins = defaultdict(list)
    for item, length in sorted(lengths.items(), key=lambda entry: entry[1]):
        bins[int(np.searchsorted(edges, length))].append(item)
    return {
        float(np.mean([lengths[item] for item in ids])): frozenset(ids) for ids in bins.values()
    }

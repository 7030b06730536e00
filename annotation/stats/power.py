"""The smallest difference that a design can be expected to detect, before anyone listens."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from annotation.stats.comparisons import ALPHA, Contrast, contrasts
from annotation.stats.intervals import Estimate
from annotation.stats.panel import Panel
from annotation.stats.values import Codes, Floats

_DRAWS = 1500


@dataclass(frozen=True, slots=True)
class Spread:
    """Assumed standard deviations, in points of the scale."""

    rater: float
    item: float
    noise: float
    rater_by_system: float = 0.0
    item_by_system: float = 0.0
    step: float = 1.0
    """Rounding answers to the scale's step adds to the noise."""


SINGLE = Spread(rater=0.4, item=0.35, noise=0.65, rater_by_system=0.15, item_by_system=0.3)
"""Typical of a 1–5 scale."""
PAIRED = Spread(rater=0.3, item=0.5, noise=0.65)
"""Typical of a −2..2 scale, where `rater` and `item` are leanings within one pair of systems."""


def detectable_difference(
    rater: ArrayLike,
    item: ArrayLike,
    system: ArrayLike,
    system_b: ArrayLike | None = None,
    *,
    spread: Spread | None = None,
    power: float = 0.8,
) -> float | None:
    """The true difference that the report finds with the given power, averaged over the pairs.

    The arrays hold names or numbers, one entry for each planned rating of one question. The result
    is None if no pair can be tested. It is for Holm's strictest step, as if no other pair differed.

    A true difference moves an estimate and leaves its standard error alone. So the report's own
    test is run on noise, and each run tells how large a difference would have passed it.
    """
    spread = spread or (SINGLE if system_b is None else PAIRED)
    generator = np.random.default_rng(0)

    def run(contrast: Contrast) -> Estimate | None:
        estimate = _filled_with_noise(contrast, spread, generator).estimate()
        return estimate if isinstance(estimate, Estimate) else None

    if not (testable := comparable_pairs(rater, item, system, system_b)):
        return None
    runs = (run(testable[draw * len(testable) // _DRAWS]) for draw in range(_DRAWS))
    needed = [
        each.margin(ALPHA / len(testable)) + sign * each.value
        for each in runs
        if each
        for sign in (-1, 1)
    ]
    return float(np.quantile(needed, power))


def comparable_pairs(
    rater: ArrayLike, item: ArrayLike, system: ArrayLike, system_b: ArrayLike | None = None
) -> list[Contrast]:
    """The pairs of systems that have enough items and raters for the report to test them."""
    if not np.size(rater):
        return []
    sides = _codes([system] if system_b is None else [system, system_b])
    noise = np.random.default_rng(0).standard_normal(len(sides[0]))
    design = Panel.of(_codes(rater), _codes(item), sides[0], noise, *sides[1:])
    return [each for each in contrasts(design) if isinstance(each.estimate(), Estimate)]


def _codes(names: ArrayLike | list[ArrayLike]) -> Codes:
    return np.unique(np.asarray(names), return_inverse=True)[1]


def _filled_with_noise(contrast: Contrast, spread: Spread, rng: np.random.Generator) -> Contrast:
    sides = [side for side in (contrast.first, contrast.second) if side]
    raters = max(side.rater.max(initial=0) for side in sides) + 1
    items = max(side.item.max(initial=0) for side in sides) + 1
    rater_bias, item_bias = rng.normal(0, spread.rater, raters), rng.normal(0, spread.item, items)
    noise = (spread.noise**2 + spread.step**2 / 12) ** 0.5

    def filled(side: Panel) -> Panel:
        by_rater: Floats = rng.normal(rater_bias, spread.rater_by_system)
        by_item: Floats = rng.normal(item_bias, spread.item_by_system)
        return replace(side, value=rng.normal(by_rater[side.rater] + by_item[side.item], noise))

    return Contrast(contrast.a, contrast.b, *map(filled, sides))

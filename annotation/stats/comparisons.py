"""Which systems differ: every pair tested, with Holm's correction over all of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from annotation.stats.intervals import Estimate, clustered, clustered_mean, shares
from annotation.stats.panel import Panel
from annotation.stats.values import ONE_RATER, Undefined, Value

ALPHA = 0.05
FEWEST_ITEMS = 5


@dataclass(frozen=True, slots=True)
class Contrast:
    """The ratings on which systems `a` and `b` are compared."""

    a: int
    b: int
    first: Panel
    """Those of `a`; for a paired question, those of the pair, from the side of `a`."""
    second: Panel | None = None

    @property
    def n_items(self) -> int:
        return int(np.count_nonzero(np.bincount(self.first.item)))

    @property
    def difference(self) -> Value:
        if self.second is None:
            return float(self.first.value.mean())
        if self.n_items < FEWEST_ITEMS:
            return Undefined(f"fewer than {FEWEST_ITEMS} items in common")
        return float(self.first.value.mean() - self.second.value.mean())

    def estimate(self) -> Estimate | Undefined:
        first, second = self.first, self.second
        if second is None:
            return clustered_mean(first)
        if isinstance(difference := self.difference, Undefined):
            return difference
        # A lone rater's residuals sum to zero, which would hide that rater's bias.
        if not (np.ptp(first.rater) and np.ptp(second.rater)):
            return ONE_RATER
        return clustered(
            difference,
            np.concatenate([shares(first.value), -shares(second.value)]),
            np.concatenate([first.rater, second.rater]),
            np.concatenate([first.item, second.item]),
        )


def contrasts(panel: Panel) -> Iterator[Contrast]:
    """Every two systems on the items that both have; for a paired question, every pair heard."""
    systems = panel.by(panel.system)
    for a, own in systems.items():
        if own.system_b is not None:
            yield from (Contrast(a, b, pair) for b, pair in own.by(own.system_b).items() if a < b)
    if panel.system_b is None:
        width = panel.item.max() + 1
        has = {code: np.bincount(own.item, minlength=width) > 0 for code, own in systems.items()}
        for (a, first), (b, second) in combinations(systems.items(), 2):
            yield Contrast(a, b, first.take(has[b][first.item]), second.take(has[a][second.item]))


def holm(estimates: Sequence[Estimate | Undefined]) -> list[Value]:
    """Adjusted p values. A pair that cannot be tested does not count against the others."""
    adjusted: dict[int, Value] = {}
    tested = []
    for index, estimate in enumerate(estimates):
        if isinstance(estimate, Undefined):
            adjusted[index] = estimate
        else:
            tested.append((estimate.p, index))
    highest = 0.0
    for rank, (p, index) in enumerate(sorted(tested)):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(tested) - rank)))
    return [adjusted[index] for index in range(len(estimates))]

"""How often intervals hold the truth and tests cry wolf, in seeded studies of known truth.

Run: python benchmarks/interval_coverage.py [STUDIES]
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from annotation.stats.comparisons import ALPHA, contrasts, holm
from annotation.stats.intervals import ci95, clustered_mean, naive_ci95
from annotation.stats.panel import Panel
from annotation.stats.power import PAIRED, SINGLE, Spread, detectable_difference
from annotation.stats.values import Bounds, Codes, Interval

RATERS, ITEMS = 10, 20
ADDITIVE = Spread(rater=0.4, item=0.35, noise=0.65)


@dataclass(frozen=True)
class Design:
    """Ten raters and 20 items. Each clip or pair is heard by some of the raters, drawn anew."""

    heard_by: int
    spread: Spread
    paired: bool = False

    @property
    def steps(self) -> list[int]:
        return [-2, -1, 0, 1, 2] if self.paired else [1, 2, 3, 4, 5]

    def arrays(self, n_systems: int, rng: np.random.Generator) -> list[Codes]:
        """Rater, item, system and, for pairs, system_b."""
        groups = np.array(list(combinations(range(n_systems), 2 if self.paired else 1)))
        raters = rng.random((len(groups), ITEMS, RATERS)).argsort(axis=2)[:, :, : self.heard_by]
        group, item, _ = np.indices(raters.shape).reshape(3, -1)
        return [raters.ravel(), item, *groups[group].T]

    def panel(self, means: Sequence[float], rng: np.random.Generator) -> Panel:
        rater, item, a, *b = self.arrays(len(means), rng)
        spread, count = self.spread, len(means)
        felt = np.take(means, a) + rng.normal(0, spread.noise, len(a))
        if self.paired:
            felt -= np.take(means, b[0])
            felt += rng.normal(0, spread.rater, (RATERS, count, count))[rater, a, b[0]]
            felt += rng.normal(0, spread.item, (ITEMS, count, count))[item, a, b[0]]
        else:
            felt += rng.normal(0, spread.rater, RATERS)[rater]
            felt += rng.normal(0, spread.item, ITEMS)[item]
            felt += rng.normal(0, spread.rater_by_system, (RATERS, count))[rater, a]
            felt += rng.normal(0, spread.item_by_system, (ITEMS, count))[item, a]
        return Panel.of(rater, item, a, felt.round().clip(self.steps[0], self.steps[-1]), *b)

    def true_mean(self, felt: float) -> float:
        """Of the answers, which are rounded and kept within the scale."""
        s = self.spread
        sd = np.linalg.norm([s.rater, s.item, s.noise, s.rater_by_system, s.item_by_system])
        return self.steps[0] + float(stats.norm.sf(np.add(self.steps[:-1], 0.5), felt, sd).sum())


def coverage(design: Design, studies: int, seed: int = 1) -> dict[str, float]:
    """Of two systems 0.4 apart."""
    rng, means = np.random.default_rng(seed), (3.4, 3.0)
    first, second = map(design.true_mean, means)
    gap = design.true_mean(means[0] - means[1]) if design.paired else first - second
    held: dict[str, list[bool]] = {}

    def record(name: str, bounds: Bounds, truth: float) -> None:
        inside = isinstance(bounds, Interval) and bounds.low <= truth <= bounds.high
        held.setdefault(name, []).append(inside)

    for _ in range(studies):
        panel = design.panel(means, rng)
        [contrast] = contrasts(panel)
        record("difference", ci95(contrast.estimate()), gap)
        if not design.paired:
            record("mean", ci95(clustered_mean(contrast.first)), first)
            record("naive mean", naive_ci95(contrast.first.value), first)
    return {name: float(np.mean(inside)) for name, inside in held.items()}


def _verdicts(
    design: Design, means: Sequence[float], studies: int, seed: int
) -> Iterator[list[bool]]:
    rng = np.random.default_rng(seed)
    for _ in range(studies):
        estimates = [contrast.estimate() for contrast in contrasts(design.panel(means, rng))]
        yield [isinstance(p, float) and p < ALPHA for p in holm(estimates)]


def false_alarms(design: Design, n_systems: int, studies: int, seed: int = 2) -> float:
    """The share of studies of equal systems that report any difference."""
    return float(np.mean([any(v) for v in _verdicts(design, [3] * n_systems, studies, seed)]))


def power(design: Design, n_systems: int, gap: float, studies: int, seed: int = 3) -> float:
    """How often the first two systems are found to differ, with the rest halfway between them."""
    means = [3 + gap / 2, 3 - gap / 2, *[3] * (n_systems - 2)]
    return float(np.mean([verdicts[0] for verdicts in _verdicts(design, means, studies, seed)]))


def planned(design: Design, n_systems: int) -> float:
    arrays = design.arrays(n_systems, np.random.default_rng(4))
    difference = detectable_difference(*arrays, spread=design.spread)
    assert difference is not None
    return difference


DESIGNS = {
    "full": Design(RATERS, SINGLE),
    "sparse": Design(3, SINGLE),
    "full, no interactions": Design(RATERS, ADDITIVE),
    "sparse, no interactions": Design(3, ADDITIVE),
    "A/B, full": Design(RATERS, PAIRED, paired=True),
    "A/B, sparse": Design(3, PAIRED, paired=True),
}


def main(studies: int) -> None:
    print(f"{studies:,} studies for each figure; sparse is 3 of the 10 raters on each clip or pair")
    for name, design in DESIGNS.items():
        held = ", ".join(f"{key} {share:.1%}" for key, share in coverage(design, studies).items())
        alarms = ", ".join(f"{n} systems {false_alarms(design, n, studies):.1%}" for n in (2, 5))
        gap = planned(design, 5)
        print(f"{name}\n  coverage: {held}\n  false alarms: {alarms}")
        print(
            f"  power with 5 systems: {power(design, 5, 0.5, studies):.1%} at 0.5, "
            f"{power(design, 5, gap, studies):.1%} at the planned {gap:.2f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4000)

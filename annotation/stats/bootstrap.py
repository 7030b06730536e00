"""Correlations on resampled items. A draw is a weight for each item, so no data is copied."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from annotation.stats.values import (
    NO_VARIANCE,
    Bounds,
    Codes,
    Floats,
    Interval,
    Undefined,
    combined,
    settled,
)

DRAWS = 1000
FEWEST_ITEMS = 3
_BLOCK_CELLS = 200_000


@dataclass(frozen=True, slots=True)
class Resampled:
    """One correlation for each draw; NaN where a draw had no variance.

    The draws depend on the items alone, so two results on the same items are paired.
    """

    plcc: Floats
    srcc: Floats
    n_items: int


def resample_points(x: Floats, y: Floats, item: Codes) -> Resampled:
    item = combined(item)
    ties = [np.unique(each, return_inverse=True)[1] for each in (x, y)]
    members = [_summing(tie, np.arange(len(item)), np.ones(len(item))) for tie in ties]
    plcc, srcc = [], []
    for counts in _draws(item):
        weight = counts[item]
        sizes = [np.asarray(each @ weight) for each in members]
        ranks = [
            (size.cumsum(axis=0) - size / 2)[tie] for size, tie in zip(sizes, ties, strict=True)
        ]
        plcc.append(_pearson(x[:, None], y[:, None], weight))
        srcc.append(_pearson(ranks[0], ranks[1], weight))
    return Resampled(np.concatenate(plcc), np.concatenate(srcc), int(item.max()) + 1)


def resample_systems(
    x: Floats, y: Floats, y_count: Floats, item: Codes, system: Codes
) -> Resampled:
    """Correlate the systems' means. Each `y` is the mean of `y_count` ratings, and weighs so."""
    item, system = combined(item), combined(system)
    sums = [_summing(system, item, each) for each in (x, np.ones(len(x)), y * y_count, y_count)]
    size = float(np.abs(x).max())
    plcc, srcc = [], []
    for counts in _draws(item):
        x_sum, x_n, y_sum, y_n = (np.asarray(each @ counts) for each in sums)
        drawn = x_n > 0
        weight: Floats = drawn.astype(np.float64)
        means = [settled(x_sum / x_n.clip(1), size), settled(y_sum / y_n.clip(1))]
        # A system with no item in a draw ranks last and weighs nothing.
        ranks = [scipy.stats.rankdata(np.where(drawn, each, np.inf), axis=0) for each in means]
        plcc.append(_pearson(means[0], means[1], weight))
        srcc.append(_pearson(ranks[0], ranks[1], weight))
    return Resampled(np.concatenate(plcc), np.concatenate(srcc), int(item.max()) + 1)


def percentile_ci95(draws: Floats, n_items: int) -> Bounds:
    """Hesterberg's expanded percentile interval; the plain one is too narrow with few items."""
    if n_items < FEWEST_ITEMS:
        return Undefined(f"fewer than {FEWEST_ITEMS} items to resample")
    usable = draws[~np.isnan(draws)]
    if len(usable) < len(draws) / 2:
        return NO_VARIANCE
    widened = scipy.special.stdtrit(n_items - 1, 0.025) * (n_items / (n_items - 1)) ** 0.5
    tail = float(scipy.special.ndtr(widened))
    return Interval(*np.quantile(usable, [tail, 1 - tail]).tolist())


def _draws(item: Codes) -> Iterator[Floats]:
    """How often each item is drawn, a column a draw, in blocks that bound the memory."""
    n_items = int(item.max()) + 1
    generator = np.random.default_rng(0)
    block = max(1, _BLOCK_CELLS // len(item))
    for done in range(0, DRAWS, block):
        size = min(block, DRAWS - done)
        counts = generator.multinomial(n_items, np.full(n_items, 1 / n_items), size)
        yield np.ascontiguousarray(counts.T, np.float64)


def _summing(row: Codes, column: Codes, values: Floats) -> "scipy.sparse.csr_array[np.float64]":
    return scipy.sparse.csr_array((values, (row, column)))


def _pearson(x: Floats, y: Floats, weight: Floats) -> Floats:
    """Down each column."""

    def total(*factors: Floats) -> Floats:
        return np.asarray(np.einsum(",".join(["ij"] * len(factors)) + "->j", *factors))

    size = total(weight)
    x_mean, y_mean = total(weight, x) / size, total(weight, y) / size
    x, y = x - x_mean, y - y_mean
    xx, yy = total(weight, x, x), total(weight, y, y)
    varied = (xx > 1e-24 * size * x_mean**2) & (yy > 1e-24 * size * y_mean**2)
    return np.clip(total(weight, x, y) / np.sqrt(np.where(varied, xx * yy, np.nan)), -1, 1)

"""Short runs of `benchmarks/interval_coverage.py`, with bounds widened for their few studies."""

import numpy as np
import pytest
from scipy import stats

from annotation.stats.bootstrap import percentile_ci95, resample_points, resample_systems
from annotation.stats.power import comparable_pairs, detectable_difference
from benchmarks.interval_coverage import DESIGNS, coverage, false_alarms, planned, power


@pytest.mark.parametrize("name", ["full", "sparse", "A/B, full", "A/B, sparse"])
def test_intervals_hold_the_truth_where_the_naive_one_does_not(name):
    held = coverage(DESIGNS[name], 400)
    assert held.pop("naive mean", 0) < 0.85
    assert all(0.92 <= share <= 0.99 for share in held.values()), held


@pytest.mark.parametrize("name", ["sparse", "A/B, sparse"])
def test_equal_systems_seldom_differ_and_the_planned_difference_is_found(name):
    design = DESIGNS[name]
    assert false_alarms(design, 3, 200) <= 0.06
    assert power(design, 3, planned(design, 3), 200) == pytest.approx(0.8, abs=0.09)


def test_one_rater_can_detect_nothing():
    assert detectable_difference(["ann"] * 12, list(range(6)) * 2, ["a"] * 6 + ["b"] * 6) is None


def test_only_systems_that_share_five_items_are_planned_to_be_tested():
    items = {"a": range(5), "b": range(6), "c": range(2, 9)}
    rows = [(rater, item, system) for rater in "pq" for system in items for item in items[system]]
    assert [(pair.a, pair.b) for pair in comparable_pairs(*zip(*rows, strict=True))] == [(0, 1)]


def test_weighing_items_is_resampling_them():
    rng = np.random.default_rng(1)
    item, system = np.divmod(np.arange(40), 5)
    x, y = rng.normal(system, 1).round(), rng.normal(system + item / 3, 1).round()
    points = resample_points(x, y, item)
    systems = resample_systems(x, y, np.ones(40), item, system)
    for draw, counts in enumerate(np.random.default_rng(0).multinomial(8, [1 / 8] * 8, 10)):
        drawn = [each.reshape(8, 5).repeat(counts, axis=0) for each in (x, y)]
        for found, sides in (points, np.reshape(drawn, (2, -1))), (systems, np.mean(drawn, axis=1)):
            assert found.plcc[draw] == pytest.approx(stats.pearsonr(*sides).statistic)
            assert found.srcc[draw] == pytest.approx(stats.spearmanr(*sides).statistic)


def test_the_bootstrap_interval_is_the_t_interval_for_a_normal_mean():
    draws = stats.norm.ppf(np.linspace(0, 1, 100_001)[1:-1], scale=(9 / 10) ** 0.5)
    assert percentile_ci95(draws, 10) == pytest.approx(stats.t.interval(0.95, 9), abs=0.002)

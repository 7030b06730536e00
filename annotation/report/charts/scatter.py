"""Listeners against metrics, a panel a metric."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from annotation.report.analysis.correlations import Correlation
from annotation.report.analysis.matching import Match
from annotation.report.charts.style import (
    BLUE,
    GREY,
    INK,
    MOST_TOLD_APART,
    add_legend,
    grid,
    looks,
    short,
)
from annotation.report.wording import number
from annotation.stats.values import Mask, Undefined

_MOST_VECTOR_POINTS = 2000


def draw_scatters(
    figure: Figure, correlations: Sequence[Correlation], systems: Sequence[str]
) -> None:
    for axes, correlation in zip(grid(figure, len(correlations)), correlations, strict=True):
        found, srcc = correlation.match, correlation.likeness.srcc
        if found.level == "pair":
            _draw_pairs(axes, found)
        else:
            _draw_clips(axes, found, systems)
        if scale := found.common_scale:
            ends = [scale.low, scale.high]
            # The limits stay those of the points, which would otherwise crowd into a corner.
            axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
            axes.plot(ends, ends, color=GREY, linewidth=0.7, linestyle="--", zorder=0)
        label = short(correlation.metric, 24)
        axes.set_title(label if isinstance(srcc, Undefined) else f"{label}: SRCC {number(srcc)}")
        what = "Difference" if found.level == "pair" and not found.metric.pairwise else "Score"
        axes.set_xlabel(f"{what} ({'higher' if found.metric.sign > 0 else 'lower'} is better)")
        axes.locator_params(nbins=5)
    figure.supylabel(f"Listeners' mean {short(correlations[0].question, 20)}", size=8)
    if correlations[0].level == "clip":
        add_legend(figure, systems)


def _draw_pairs(axes: Axes, found: Match) -> None:
    axes.axhline(0, color=GREY, linewidth=0.5)
    axes.axvline(0, color=GREY, linewidth=0.5)
    _dots(axes, found, np.ones(len(found.human), bool), BLUE, "o")


def _draw_clips(axes: Axes, found: Match, systems: Sequence[str]) -> None:
    owners = np.array([unit.system for unit in found.units])
    automatic, human = found.system_means
    if len(systems) > MOST_TOLD_APART:
        _dots(axes, found, np.ones(len(owners), bool), BLUE, "o")
        axes.scatter(automatic, human, 22, INK, edgecolors="white", linewidths=0.5)
        return
    for system, x, y in zip(np.unique(owners), automatic, human, strict=True):
        colour, marker = looks(systems)[system]
        _dots(axes, found, owners == system, colour, marker)
        axes.scatter(x, y, 52, colour, marker=marker, edgecolors=INK, linewidths=0.8, zorder=3)


def _dots(axes: Axes, found: Match, rows: Mask, colour: str, marker: str) -> None:
    crowded = len(rows) > _MOST_VECTOR_POINTS
    axes.plot(
        found.automatic[rows],
        found.human[rows],
        marker,
        color=colour,
        markersize=1.8 if crowded else 3.6,
        markeredgewidth=0,
        alpha=0.2 if crowded else 0.55,
        rasterized=crowded,
    )

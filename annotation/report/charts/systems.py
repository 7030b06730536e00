"""Systems side by side: means with their intervals, and the outcomes of pairs."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from annotation.report.analysis.systems import Outcomes, System
from annotation.report.charts.style import BLUE, FAINT, INK, ORANGE, short
from annotation.stats.values import Interval


def draw_means(figure: Figure, systems: Mapping[str, System], label: str) -> None:
    axes = figure.add_subplot()
    for row, system in enumerate(systems.values()):
        if isinstance(system.ci95, Interval):
            axes.plot(system.ci95, [row, row], color=BLUE, linewidth=1.4)
    rows = range(len(systems))
    axes.plot([system.mean for system in systems.values()], rows, "o", color=BLUE, markersize=4.5)
    axes.set_yticks(rows, list(map(short, systems)))
    axes.set(ylim=(len(systems) - 0.4, -0.6), xlabel=label)
    axes.tick_params(axis="y", length=0)
    axes.grid()


def draw_outcomes(figure: Figure, bars: Sequence[tuple[str, str, Outcomes]]) -> None:
    """Each bar runs from the wins of the name on its left to those of the name on its right."""
    axes = figure.add_subplot()
    lefts, rights, outcomes = zip(*bars, strict=True)
    counts = np.array(outcomes)
    shares = counts / counts.sum(axis=1, keepdims=True)
    rows = range(len(bars))
    parts = (("Left wins", BLUE, "white"), ("Ties", FAINT, INK), ("Right wins", ORANGE, "white"))
    for part, (label, colour, ink) in enumerate(parts):
        widths, starts = shares[:, part], shares[:, :part].sum(axis=1)
        axes.barh(rows, widths, 0.76, starts, color=colour, label=label)
        for row, start, width in zip(rows, starts, widths, strict=True):
            if width >= 0.09:
                middle = start + width / 2
                axes.text(middle, row, f"{width:.0%}", color=ink, ha="center", va="center", size=7)
    axes.set(xlim=(0, 1), xticks=[], ylim=(len(bars) - 0.5, -0.5))
    for side, names in ((axes, lefts), (axes.secondary_yaxis("right"), rights)):
        side.set_yticks(rows, list(map(short, names)))
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3)

"""Every measure at once: as a radar, and against the scripts' length."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib.figure import Figure
from matplotlib.projections import PolarAxes

from annotation.report.analysis.leaderboard import Board, Measure
from annotation.report.charts.style import FAINT, MOST_TOLD_APART, add_legend, grid, looks, short


def draw_radar(
    figure: Figure, board: Board, labels: Mapping[Measure, str], systems: Sequence[str]
) -> None:
    """Each spoke runs from the worst system's mean, near the centre, to the best one's."""
    axes = cast(PolarAxes, figure.add_subplot(projection="polar"))
    angles = np.linspace(0, 2 * np.pi, len(labels) + 1)
    for system, (colour, marker) in looks(systems).items():
        radii = [_standing(board, measure, system) for measure in labels]
        axes.plot(angles, [*radii, radii[0]], color=colour, marker=marker, markersize=4, lw=1.3)
    axes.set_theta_zero_location("N")
    axes.set_theta_direction(-1)
    axes.set_xticks(angles[:-1], [short(label, 24) for label in labels.values()])
    for text, lean in zip(axes.get_xticklabels(), np.sin(angles), strict=False):
        text.set_horizontalalignment("left" if lean > 0.1 else "right" if lean < -0.1 else "center")
    axes.set(ylim=(-0.25, 1.05), yticks=[0, 0.5, 1], yticklabels=[])
    axes.tick_params(pad=0)
    axes.spines[:].set_visible(False)
    axes.grid(color=FAINT)
    add_legend(figure, systems)


def _standing(board: Board, measure: Measure, system: str) -> float:
    means = board.means[measure]
    if system not in means:
        return np.nan
    values = [mean.value for mean in means.values()]
    worst, best = sorted((min(values), max(values)), reverse=not measure.higher_is_better)
    return 1 if best == worst else (means[system].value - worst) / (best - worst)


def draw_against_length(
    figure: Figure,
    boards: Mapping[float, Board],
    labels: Mapping[Measure, str],
    systems: Sequence[str],
) -> None:
    alpha = 1 if len(systems) <= MOST_TOLD_APART else 0.3
    for axes, (measure, label) in zip(grid(figure, len(labels)), labels.items(), strict=True):
        for system, (colour, marker) in looks(systems).items():
            points = {
                length: mean.value
                for length, board in boards.items()
                if (mean := board.means.get(measure, {}).get(system))
            }
            x, y = list(points), list(points.values())
            axes.plot(x, y, color=colour, marker=marker, markersize=3.5, linewidth=1, alpha=alpha)
        axes.set(title=short(label), xlabel="Words or Chinese characters")
        axes.locator_params(nbins=5)
    add_legend(figure, systems)

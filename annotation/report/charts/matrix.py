"""A square of coloured cells, for systems against systems and raters against raters."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from annotation.report.charts.style import DIVERGING, INK, PAGE_WIDTH_IN, label_width_in, short
from annotation.report.wording import number
from annotation.stats.values import Floats, Mask

_MOST_NUMBERED = 12


def matrix_size_in(names: Sequence[str]) -> tuple[float, float]:
    count = len(names)
    cells = max(1.8, count * 0.42) if count <= _MOST_NUMBERED else max(4.4, count * 0.13)
    labels = label_width_in(names, _label_pt(count))
    slanted = 0.75 if count <= _MOST_NUMBERED else 1
    return min(PAGE_WIDTH_IN, cells + labels + 1), min(
        PAGE_WIDTH_IN, cells + labels * slanted + 0.4
    )


def draw_matrix(
    figure: Figure,
    names: Sequence[str],
    values: Floats,
    label: str,
    limit: float,
    digits: int = 2,
    marked: Mask | None = None,
) -> None:
    """Colours run from −`limit` to `limit`, and NaN is left blank."""
    axes = figure.add_subplot()
    count = len(names)
    image = axes.imshow(values, DIVERGING, vmin=-limit, vmax=limit, interpolation="none")
    marked = np.zeros(values.shape, bool) if marked is None else marked
    labels, size = list(map(short, names)), _label_pt(count)
    if count <= _MOST_NUMBERED:
        for row, column in np.argwhere(~np.isnan(values)):
            value = values[row, column]
            text = number(value, digits) + "*" * int(marked[row, column])
            colour = "white" if abs(value) > 0.6 * limit else INK
            axes.text(column, row, text, color=colour, size=7, ha="center", va="center")
        axes.set_xticks(range(count), labels, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axes.plot(*np.argwhere(marked).T[::-1], ".", color=INK, markersize=1.6)
        axes.set_xticks(range(count), labels, rotation=90, size=size)
    axes.set_yticks(range(count), labels, size=size)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(image, shrink=0.6, aspect=25, label=label)
    bar.ax.spines[:].set_visible(False)


def _label_pt(count: int) -> float:
    return 8 if count <= _MOST_NUMBERED else min(7, 450 / count)

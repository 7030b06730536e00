"""Each rater beside the others."""

from collections.abc import Sequence

import numpy as np
import scipy

from annotation.questions import Scale
from annotation.stats.correlation import Likeness, likeness
from annotation.stats.panel import Panel
from annotation.stats.values import Floats, rows_by, settled, sums_by

FEWEST_SHARED = 5


def against_the_rest(panel: Panel, scale: Scale) -> dict[int, Likeness]:
    """Each rater against the mean of the others, on what at least one other heard."""
    others = np.bincount(panel.unit)[panel.unit] - 1
    rest = settled((sums_by(panel.unit, panel.value)[panel.unit] - panel.value) / others.clip(1))
    shared = {rater: rows[others[rows] > 0] for rater, rows in rows_by(panel.rater).items()}
    return {
        rater: likeness(panel.value[rows], rest[rows], scale, panel.copies)
        for rater, rows in shared.items()
    }


def between_raters(panel: Panel, raters: Sequence[int]) -> Floats:
    """The PLCC of every two raters on what both heard. For drawing, so NaN marks a blank cell."""

    def table(values: Floats) -> "scipy.sparse.csr_array[np.float64]":
        return scipy.sparse.csr_array((values, (panel.rater, panel.unit)))[np.array(raters)]

    heard, value, square = (table(panel.value**power) for power in (0, 1, 2))
    n, total, squares = ((each @ heard.T).toarray() for each in (heard, value, square))
    spread = n * squares - total**2
    usable = (n >= FEWEST_SHARED * panel.copies) & (spread > 1e-9 * n * squares)
    usable &= usable.T & ~np.eye(len(raters), dtype=bool)
    together = n * (value @ value.T).toarray() - total * total.T
    return np.asarray(together / np.sqrt(np.where(usable, spread * spread.T, np.nan)), np.float64)

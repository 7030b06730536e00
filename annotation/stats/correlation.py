"""The five figures that say how closely one series of values follows another."""

from dataclasses import dataclass

import numpy as np
import scipy

from annotation.questions import Scale
from annotation.stats.values import NO_VARIANCE, Floats, Undefined, Value, varies

FEWEST_POINTS = 3
TOO_FEW_POINTS = Undefined(f"fewer than {FEWEST_POINTS} points")


@dataclass(frozen=True, slots=True)
class Likeness:
    n: int
    plcc: Value
    srcc: Value
    ktau: Value
    qwk: Value
    mae: Value


def likeness(x: Floats, y: Floats, scale: Scale | None, copies: int = 1) -> Likeness:
    """`scale` is the one that both are on, if any. A point given `copies` times counts once."""
    n = len(x) // copies
    qwk: Value
    mae: Value
    if scale is None:
        qwk = mae = Undefined("not on a common scale")
    else:
        qwk = quadratic_kappa(x, y, scale) if n >= FEWEST_POINTS else TOO_FEW_POINTS
        mae = float(np.abs(x - y).mean()) if n else TOO_FEW_POINTS
    if n < FEWEST_POINTS or not (varies(x) and varies(y)):
        why = TOO_FEW_POINTS if n < FEWEST_POINTS else NO_VARIANCE
        return Likeness(n, why, why, why, qwk, mae)
    plcc = float(np.corrcoef(x, y)[0, 1])
    srcc = float(np.corrcoef(scipy.stats.rankdata(x), scipy.stats.rankdata(y))[0, 1])
    ktau = float(scipy.stats.kendalltau(x, y, method="asymptotic").statistic)
    return Likeness(n, plcc, srcc, ktau, qwk, mae)


def quadratic_kappa(x: Floats, y: Floats, scale: Scale) -> Value:
    """Cohen's kappa with squared distances on the whole scale, after rounding halves up."""
    a, b = (
        np.floor((np.clip(each, scale.low, scale.high) - scale.low) / scale.step + 0.5 + 1e-9)
        for each in (x, y)
    )
    by_chance = a.var() + b.var() + (a.mean() - b.mean()) ** 2
    return float(1 - np.square(a - b).mean() / by_chance) if by_chance else NO_VARIANCE

"""Bradley–Terry strengths: system i beats j with probability s_i / (s_i + s_j)."""

from collections.abc import Sequence

import numpy as np
import scipy

from annotation.stats.values import Floats, Undefined


def strengths(wins: Floats, names: Sequence[str]) -> Floats | Undefined:
    """The maximum-likelihood strengths, summing to 1. `wins[i, j]` counts wins of i over j."""
    parts, part = scipy.sparse.csgraph.connected_components(wins > 0, connection="strong")
    if parts > 1:
        beaten_from_outside = {part[j] for i, j in np.argwhere(wins) if part[i] != part[j]}
        unbeaten = min(
            [name for name, own in zip(names, part, strict=True) if own == each]
            for each in set(part) - beaten_from_outside
        )
        return Undefined(f"no other system ever beat or tied with {', '.join(unbeaten)}")

    games = wins + wins.T

    def gradient_and_hessian(log_strength: Floats) -> tuple[Floats, Floats]:
        chance = scipy.special.expit(log_strength[:, None] - log_strength)
        spread = games * chance * chance.T
        # Only differences matter, so the last terms hold the sum of the logarithms at zero.
        gradient = (games * chance - wins).sum(axis=1) + log_strength.sum()
        return gradient, np.diag(spread.sum(axis=1)) - spread + 1

    fit = scipy.optimize.root(
        gradient_and_hessian, np.zeros(len(wins)), jac=True, method="lm", tol=1e-14
    )
    return np.asarray(scipy.special.softmax(fit.x), np.float64)

"""Names for raters in what a lab publishes."""

import hmac
from collections.abc import Iterable

from annotation.model import is_simulated


def pseudonyms(names: Iterable[str], secret: str) -> dict[str, str]:
    """Map each name to one like `rater-3fa9c107`. A simulated rater keeps theirs, which says so.

    A name gets the same pseudonym in every export and report of a study, whoever else is in it,
    and cannot be found by trying names without the study's secret.
    """
    return {
        name: name
        if is_simulated(name)
        else "rater-" + hmac.new(secret.encode(), name.encode(), "sha256").hexdigest()[:8]
        for name in names
    }

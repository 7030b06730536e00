"""Who may rate a study."""

from random import Random

from annotation.design.plan import trials_for
from annotation.errors import UserError
from annotation.ingest.names import Names, tidy
from annotation.model import Rater, is_simulated
from annotation.phrases import listed
from annotation.store import Study


def admit(study: Study, name: str | None) -> str:
    """The rater's name as the study spells it. An open panel gives a newcomer their trials."""
    raters = study.design.raters()
    if not study.design.tasks():
        raise UserError("This study has nothing to listen to: it holds only imported data.")
    name = Names(raters=raters).rater(tidy(name or ""))
    if name in raters:
        return name
    if not study.settings.open_panel:
        unknown = f"This study has no rater {name!r}." if name else "Say who is rating."
        raise UserError(f"{unknown} Its raters are: {listed(raters, 50)}.")
    if not name:
        raise UserError("Say who is rating.")
    if is_simulated(name):
        raise UserError("A name that starts with 'simulated' is kept for simulated raters.")
    with study.writing():
        if name not in study.design.raters():
            rng = Random(f"{study.settings.seed} {name}")
            trials = trials_for(study.design.tasks(), [Rater(name)], 1, study.items.all(), rng)
            study.design.add_trials(trials)
    return name

"""Which of a metric's variants goes by its bare name, and what the others are called."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from annotation.store import Study
from autoscore.metric import Metric, ScoringError
from autoscore.models import PROFILES, Options
from autoscore.registry import make_metric
from swanlab_gui.workflows.scoring_plan import variant_of


def register(study: Study, metric: Metric) -> str:
    """An ablation that came first holds the bare name only until the usual settings come."""
    known, label = study.variants.all(), _ablation(metric.settings)
    name = study.variants.register(variant_of(metric), label)
    chosen = known.get(metric.name)
    if name not in known and not label and chosen and _ablation(chosen.settings):
        study.variants.choose(name)
        return metric.name
    return name


def settle_names(study: Study, run: Mapping[str, Metric], profile: str, choose: bool) -> list[str]:
    """Move the bare names after a run, and return what its variants are called now."""
    valued = {score.metric for score in study.scores.standing() if score.value is not None}
    for name, metric in run.items():
        if name in valued and (
            choose or metric.name not in valued or _follows_profile(study, metric, profile)
        ):
            study.variants.choose(name)
    return [study.variants.register(variant_of(metric)) for metric in run.values()]


def _ablation(settings: Mapping[str, Any]) -> str | None:
    """Such as `window=5`."""
    usual = Options().windowing
    changed = [key for key in usual if settings.get(key, usual[key]) != usual[key]]
    return "+".join(f"{key.removesuffix('_s')}={settings[key]:g}" for key in changed) or None


def _follows_profile(study: Study, metric: Metric, profile: str) -> bool:
    """The bare name follows the study's profile, unless the lead gave it to something else."""
    plain = {}
    for each in PROFILES:
        with suppress(ScoringError):
            plain[each] = variant_of(make_metric(metric.name, Options(each)))
    chosen = study.variants.all()[metric.name]
    return variant_of(metric) == plain.get(profile) and chosen in plain.values()

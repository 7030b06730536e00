"""Metrics by name: the built-in ones, and those that other packages add by an entry point."""

from collections.abc import Callable, Mapping
from importlib.metadata import entry_points

from autoscore.metric import Metric, ScoringError
from autoscore.metrics import content, fidelity, reverb, timbre, utmos
from autoscore.models import Options

ENTRY_POINTS = "autoscore.metrics"
USUAL = ("timbre", "reverb", "fidelity", "content")
"""Those that are scored when none is named."""

_BUILT_IN: Mapping[str, Callable[[Options], Metric]] = {
    "timbre": timbre.metric,
    "reverb": reverb.metric,
    "fidelity": fidelity.metric,
    "content": content.metric,
    "utmos": utmos.metric,
}


def metric_names() -> list[str]:
    return [*_BUILT_IN, *sorted(entry_points(group=ENTRY_POINTS).names - _BUILT_IN.keys())]


def require_known(name: str) -> None:
    if name not in _BUILT_IN and name not in metric_names():
        raise ScoringError(f"There is no metric {name!r}, only: {', '.join(metric_names())}.")


def make_metric(name: str, options: Options) -> Metric:
    require_known(name)
    if name in _BUILT_IN:
        return _BUILT_IN[name](options)
    entry = entry_points(group=ENTRY_POINTS)[name]
    try:
        metric = entry.load()(options)
    except Exception as error:
        raise ScoringError(f"The metric {name!r} ({entry.value}) is broken: {error!r}") from error
    if not isinstance(metric, Metric) or metric.name != name:
        raise ScoringError(f"{entry.value} must return a Metric named {name!r}.")
    return metric

"""The options that name a judge, and the part of `score` that a judge does."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from annotation.errors import UserError
from autoscore.judges import DIALECTS, JUDGED
from swanlab_gui.cli.console import progress_bar, warn

if TYPE_CHECKING:
    from autoscore.judges.judge import Judge
    from swanlab_gui.workflows.scoring_summary import ScoringSummary

_Command = TypeVar("_Command", bound=Callable[..., Any])
_Decorator = Callable[[Any], Any]

_NAMING: list[_Decorator] = [
    click.option("--judge-model", metavar="NAME",
                 help="The judge: a model of --judge-url, else a Qwen2.5-Omni model to load here."),
    click.option("--judge-url", metavar="URL", help="An OpenAI-compatible API: http://host/v1."),
    click.option("--judge-key-variable", metavar="NAME",
                 help="The environment variable with its key. Default: the provider's usual one."),
    click.option("--judge-dialect", type=click.Choice(DIALECTS),
                 help="Default: qwen for Alibaba's service, else openai."),
    click.option("--judge-concurrency", type=click.IntRange(1, 256), metavar="N",
                 help="Calls at a time. Default: 8."),
    click.option("--judge-timeout", "judge_timeout_s", type=click.FloatRange(0.01, 3600),
                 metavar="SECONDS", help="For one reply. Default: 300."),
]  # fmt: skip
_JUDGING: list[_Decorator] = [
    click.option("--rounds", type=click.IntRange(1, 10), metavar="N",
                 help="Transcripts of each answer, each judged once. Default: 3."),
    click.option("--no-checklist", is_flag=True, help="Judge answers without their checklists."),
    click.option("--dry-run", is_flag=True, help="Show what a judge would be sent, and stop."),
]  # fmt: skip
_SHARED = ("rated_only", "choose", "profile", "models", "device", "model_dir", "cluster")


def _applying(options: list[_Decorator]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


naming_options = _applying(_NAMING)
judging_options = _applying(_NAMING + _JUDGING)


def take_judge(options: dict[str, Any]) -> "Judge | None":
    """Remove the options that name a judge, and return the judge."""
    from autoscore.judges.judge import Judge
    from swanlab_gui.workflows.scoring import as_user_errors

    taken = {key: options.pop(key) for key in list(options) if key.startswith("judge_")}
    given = {key.removeprefix("judge_"): value for key, value in taken.items() if value is not None}
    if given and "model" not in given:
        raise click.UsageError("Name the judge with --judge-model.")
    with as_user_errors():
        return Judge(**given) if given else None


def judge_first(
    study: Path, options: dict[str, Any], tell: Callable[["ScoringSummary"], None]
) -> tuple[bool, bool]:
    """Do the judge's share of `score`, and take it out of `options`.

    The judge goes first, so that a wrong key shows at once. Returns whether nothing failed, and
    whether other metrics are left to score.
    """
    judge, named = take_judge(options), options["metrics"] or ()
    rounds, unlisted, dry_run = (options.pop(key) for key in ("rounds", "no_checklist", "dry_run"))
    judged = [name for name in named if name in JUDGED]
    if judged and not judge:
        raise click.UsageError(
            f"{judged[0]} needs a judge. Name one with --judge-model, and --judge-url if it is on "
            "a server."
        )

    from autoscore.models import Options
    from autoscore.registry import metric_names
    from swanlab_gui.workflows.judging import Judging, estimate, holds_queries, judge_study
    from swanlab_gui.workflows.scoring import as_user_errors

    others = [name for name in named if name not in JUDGED]
    if unknown := [name for name in others if name not in metric_names()]:
        known = ", ".join([*metric_names(), *JUDGED])
        raise UserError(f"There is no metric {unknown[0]!r}, only: {known}.")
    if judge and named and not judged:
        raise click.UsageError(f"None of those metrics has a judge. These do: {', '.join(JUDGED)}.")
    answers = bool(judge) and not named and holds_queries(study)
    if (rounds or unlisted) and not (answers or "answer" in judged):
        raise click.UsageError("--rounds and --no-checklist apply only to the metric answer.")
    if not judge:
        if dry_run:
            click.echo("No judge is named, so nothing would be sent.")
        return True, not dry_run

    with as_user_errors():  # A slip in the other metrics' options must not cost a judge's run.
        Options(**{key: options[key] for key in ("models", "window_s", "stride_s")})
    shared = {key: options[key] for key in _SHARED}
    judging = Judging(judge, judged, rounds or Judging.rounds, not unlisted, **shared)
    cost = estimate(study, judging)
    click.echo("\n".join(cost.lines))
    warn(cost.warnings)
    if dry_run:
        click.echo("Nothing was sent.")
        return True, False
    try:
        with progress_bar("Judging") as progress:
            summary = judge_study(study, judging, progress)
    except KeyboardInterrupt:
        click.echo("Stopped. Finished calls are kept, and `score` goes on from here.", err=True)
        raise
    tell(summary)
    if answers:
        others = ["utmos"] * (summary.profile == "paper" or "utmos" in options["models"])
    options["metrics"] = others or None
    return summary.complete, bool(others) or not (named or answers)

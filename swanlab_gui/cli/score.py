"""The `score` command."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotation.phrases import counted, listed
from autoscore.models import ENGINES, PROFILES
from swanlab_gui.cli.console import progress_bar
from swanlab_gui.cli.judges import judge_first, judging_options
from swanlab_gui.cli.parameters import Names, study_argument

if TYPE_CHECKING:
    from swanlab_gui.workflows.scoring_summary import ScoringSummary


def _by_role(_: click.Context, __: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    models = {}
    for value in values:
        role, _sign, model = value.partition("=")
        if role not in ENGINES or not model:
            raise click.BadParameter(f"write ROLE=MODEL, with one of: {', '.join(ENGINES)}")
        if role in models:
            raise click.BadParameter(f"the role {role} is given twice")
        models[role] = model
    return models


models_option = click.option(
    "--model",
    "models",
    multiple=True,
    callback=_by_role,
    metavar="ROLE=[ENGINE:]SOURCE",
    help=f"Replace a model by a hub name or a folder. Roles: {', '.join(ENGINES)}.",
)


@click.command()
@study_argument
@click.option(
    "--metrics",
    type=Names(),
    help="Default: timbre,reverb,fidelity,content. With a judge also prosody,richness,hierarchy, "
    "or for spoken queries only answer. A judge can give pairwise too.",
)
@click.option(
    "--profile",
    type=click.Choice(list(PROFILES)),
    help="The models to use. The study remembers it; at first paper with a GPU, else compact.",
)
@click.option("--device", type=click.Choice(["cpu", "cuda"]), help="Default: every GPU, if any.")
@click.option("--cluster", metavar="ADDRESS", help="Score on this Dask scheduler's workers.")
@click.option("--rated-only", is_flag=True, help="Only clips that raters hear or have rated.")
@click.option("--window", "window_s", default=3.0, metavar="SECONDS", show_default=True,
              help="The windows of timbre and reverb.")  # fmt: skip
@click.option("--stride", "stride_s", default=2.0, metavar="SECONDS", show_default=True,
              help="From one such window to the next.")  # fmt: skip
@models_option
@click.option(
    "--model-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that `fetch` filled.",
)
@click.option("--choose", is_flag=True, help="Give this run's variants the metrics' bare names.")
@judging_options
def score(study: Path, **options: Any) -> None:
    """Run the automatic metrics on a study's clips.

    Each score is stored as it is made. Running it again makes only those that are missing, that
    failed, or whose audio, script or settings have changed.
    """
    judged, more = judge_first(study, options, _tell)
    scored = not more or score_and_tell(study, **options)
    if not (judged and scored):
        raise SystemExit(1)


def score_and_tell(study: Path, **options: Any) -> bool:
    """Score with a progress bar, print the outcome, and return whether nothing failed."""
    from swanlab_gui.workflows.scoring import score_study

    try:
        with progress_bar("Scoring") as progress:
            summary = score_study(study, progress=progress, **options)
    except KeyboardInterrupt:
        click.echo("Stopped. Finished scores are kept, and `score` goes on from here.", err=True)
        raise
    _tell(summary)
    return summary.complete


def _tell(summary: "ScoringSummary") -> None:
    for name, cause in summary.unavailable.items():
        click.echo(f"{name} was not scored: {cause}", err=True)
    if not summary.metrics:
        if not summary.unavailable:
            click.echo("There is no clip with audio to score.")
    elif summary.computed:
        click.echo(f"Scored with the {summary.profile} profile." if summary.profile else "Judged.")
    else:
        click.echo("Nothing new to score.")
    width = max((len(metric.name) for metric in summary.metrics), default=0)
    for metric in summary.metrics:
        click.echo(f"{metric.name:{width}}  {counted(metric.with_value, 'value')}, {metric.model}")
        _tell_reasons("No value for", metric.unscorable, err=False)
    if summary.without_audio:
        click.echo(f"Not scored, having no audio: {_clips(summary.without_audio)}.")
    for metric in summary.metrics:
        _tell_reasons(f"{metric.name} failed on", metric.failed, err=True)
    causes = {cause for metric in summary.metrics for cause in metric.failed}
    for (system, item), cause in summary.unreadable:
        if cause not in causes:
            click.echo(f"{system}/{item} keeps its earlier scores, but: {cause}", err=True)


def _tell_reasons(
    opening: str, reasons: Mapping[str, Sequence[tuple[str, str]]], *, err: bool
) -> None:
    for reason, clips in reasons.items():
        click.echo(f"{'' if err else '  '}{opening} {_clips(clips)}: {reason}", err=err)


def _clips(keys: Sequence[tuple[str, str]]) -> str:
    return f"{counted(len(keys), 'clip')} ({listed(map('/'.join, keys), most=3)})"


COMMANDS: list[click.Command] = [score]

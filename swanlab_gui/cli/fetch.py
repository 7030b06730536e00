"""The `fetch` command."""

from collections.abc import Mapping
from pathlib import Path

import click

from autoscore.metric import ScoringError
from autoscore.models import PROFILES, Options
from swanlab_gui.cli.score import models_option


@click.command()
@click.option("--profile", type=click.Choice(list(PROFILES)), default="compact", show_default=True)
@models_option
@click.option(
    "--model-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to put them. Default: this machine's own caches.",
)
@click.option("--judge-model", metavar="NAME", help="A local judge to download as well.")
def fetch(
    profile: str, models: Mapping[str, str], model_dir: Path | None, judge_model: str | None
) -> None:
    """Download a profile's models, for scoring without a network.

    Carry the folder to the other machine, and give `score` the same --model-dir there.
    """
    from autoscore import backends
    from autoscore.judges.judge import Judge
    from swanlab_gui.workflows.scoring import as_user_errors

    with as_user_errors():
        options = Options(profile, models)
        judges = [Judge(judge_model).local] if judge_model else []
    if model_dir:
        model_dir.mkdir(parents=True, exist_ok=True)
    complete = True
    for model in dict.fromkeys([*map(options.model, {**PROFILES[profile], **models}), *judges]):
        try:
            path = backends.fetch(model, model_dir)
        except ScoringError as error:
            click.echo(str(error), err=True)
            complete = False
        else:
            click.echo(f"{model.source}: {path or 'comes with its package'}")
    if not complete:
        raise SystemExit(1)


COMMANDS: list[click.Command] = [fetch]

"""The `rate` command."""

from pathlib import Path

import click

from annotation.errors import UserError
from swanlab_gui.cli.parameters import study_argument
from swanlab_gui.qt import has_display


def open_rating(study: Path | None, rater: str | None = None) -> None:
    """Show the rater's window until it is closed. It asks for the study or the rater if need be."""
    if not has_display():
        raise UserError(
            "Rating needs a window, and there is no display here. Run this on a desktop."
        )
    from swanlab_gui.qt.rate import run

    run(study, rater)


@click.command()
@study_argument
@click.option("--rater", metavar="NAME", help="Who is rating. Without it, the window asks.")
def rate(study: Path, rater: str | None) -> None:
    """Listen and answer in the rater's window.

    Each answer is saved at once, and opening the study again goes on from the same place.
    """
    open_rating(study, rater)


COMMANDS: list[click.Command] = [rate]

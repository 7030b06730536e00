"""The window that opens when no command is given."""

from pathlib import Path

import click

from annotation.errors import UserError
from swanlab_gui.cli.parameters import PATH
from swanlab_gui.qt import has_display


def open_home(path: Path | None, place: str = "Study") -> None:
    """The lead's window on a study, the rater's on a pack, or else the first screen."""
    if not has_display():
        raise UserError(
            "There is no display here, so no window can open. "
            "`swanlab-gui --help` lists the commands, which need none."
        )
    from swanlab_gui.qt.home import run

    run(path, place)


@click.command()
@click.argument("path", metavar="STUDY|PACK", type=PATH)
def window(path: Path) -> None:
    """Open a study in the lead's window, or a pack in the rater's."""
    open_home(path)

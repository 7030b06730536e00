"""The group of all commands, and the one place where an error becomes a message and a status."""

from typing import Any

import click

from annotation.errors import UserError
from swanlab_gui.cli import new, rate, report, score, tables


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="swanlab-gui")
def main() -> None:
    """Listening tests and automatic metrics for long-form generated speech, side by side."""


for _module in (new, rate, report, score, tables):
    for _command in _module.COMMANDS:
        main.add_command(_command)

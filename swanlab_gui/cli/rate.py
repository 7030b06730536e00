"""The `rate` command."""

import click

COMMANDS: list[click.Command] = []

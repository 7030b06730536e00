"""The `score` command."""

import click

COMMANDS: list[click.Command] = []

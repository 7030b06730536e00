"""The `report` command."""

import click

COMMANDS: list[click.Command] = []

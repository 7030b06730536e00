"""Kinds of argument that several commands share."""

import re
from pathlib import Path

import click

PATH = click.Path(path_type=Path)
study_argument = click.argument("study", type=PATH)


class Names(click.ParamType[tuple[str, ...], str]):
    """A list such as `r1,r2`, typed with an English or a Chinese keyboard."""

    name = "a,b,..."

    def convert(
        self, value: str, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, ...]:
        names = tuple(name for part in re.split("[,，]", value) if (name := part.strip()))
        if not names:
            self.fail("give at least one name", param, ctx)
        if len({name.casefold() for name in names}) < len(names):
            self.fail(f"{value!r} has a name twice", param, ctx)
        return names

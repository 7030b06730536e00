"""How large a table may be. The largest listening tests are a few times smaller."""

from pathlib import Path

from annotation.errors import UserError

_MOST = {
    "MB": 100,
    "MB when unpacked": 400,
    "lines": 2_000_000,
    "cells": 20_000_000,
    "characters on a line": 5_000_000,
    "JSON objects and lists": 3_000_000,
}


def check_size(path: Path, amount: float, unit: str) -> None:
    if amount > _MOST[unit]:
        raise UserError(
            f"{path} is too large: a table may have {_MOST[unit]:,} {unit}. "
            "If it is the right file, split it and import the parts."
        )


def read_bytes(path: Path) -> bytes:
    check_size(path, path.stat().st_size / 1e6, "MB")
    return path.read_bytes()

"""What to tell someone whose installation lacks an extra."""

from importlib.util import find_spec
from pathlib import Path

from autoscore.metric import ScoringError


def how_to_add(extra: str) -> str:
    # By the project's folder and never by a name: similar names on PyPI are other projects.
    root = Path(__file__).parents[1]
    folder = root if (root / "pyproject.toml").is_file() else "the folder of swanlab-gui's source"
    return f"Add the `{extra}` extra: run `uv sync --inexact --extra {extra}` in {folder}."


def require(package: str, extra: str, purpose: str) -> None:
    """Check for a package without importing it."""
    if find_spec(package) is None:
        raise ScoringError(
            f"{purpose} needs {package}, which is not installed. {how_to_add(extra)}"
        )

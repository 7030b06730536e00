"""How long work tells a command or a window where it stands."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the steps done and the steps in all. An exception from it cancels the work."""


def unobserved(done: int, total: int) -> None:
    """The progress of work that nobody watches."""

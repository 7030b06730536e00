"""Scoring many clips: in this process, in a child process for each device, or on a cluster."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from autoscore.runner.batch import Job, Outcome

HEARTBEAT_S = 0.2


class Runner(Protocol):
    """Nothing starts until `devices` or `run` needs it, so a run with nothing to do is free."""

    def devices(self) -> list[str]:
        """Those that the work would run on: `["cpu"]`, or one `cuda:N` for each GPU."""

    def run(self, jobs: Sequence[Job]) -> Iterator[list[Outcome]]:
        """Outcomes as they come, and an empty list each heartbeat, so that the caller can stop."""

    def close(self) -> None:
        """Stop the work at once."""

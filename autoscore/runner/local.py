"""Scoring in child processes, one for each device, so that the caller never loads torch."""

import multiprocessing
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from multiprocessing.connection import wait
from pathlib import Path

from autoscore.backends import Place
from autoscore.installation import require
from autoscore.metric import Result, ScoringError
from autoscore.runner import HEARTBEAT_S
from autoscore.runner.batch import Batch, Job, Outcome, batches
from autoscore.runner.worker import serve


class _Child:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        # A busy child reads nothing, and a full pipe must not keep us from reading its results.
        self._sender = ThreadPoolExecutor(1)
        self.gpus: int | None = None
        """Known once it has started."""
        self.owed: list[dict[int, Job]] = []
        """The batches that it was sent, oldest first, less what it has answered."""

    def send(self, message: Place | Batch) -> None:
        self._sender.submit(self.connection.send, message)
        if not isinstance(message, Place):
            self.owed.append({job.id: job for job in message})

    def receive(self) -> list[Outcome] | None:
        """None if it has died."""
        try:
            message = self.connection.recv()
        except (EOFError, OSError):
            if self.gpus is None:
                raise ScoringError(f"The scoring process did not start ({self.end()}).") from None
            return None
        if isinstance(message, ScoringError):
            raise message
        if isinstance(message, int):
            self.gpus = message
            return []
        outcomes: list[Outcome] = message
        batch = self.owed[0]
        for job, metric, _ in outcomes:
            if left := tuple(each for each in batch[job].metrics if each.name != metric):
                batch[job] = replace(batch[job], metrics=left)
            else:
                del batch[job]
        if not batch:
            del self.owed[0]
        return outcomes

    def end(self) -> str:
        self._process.kill()
        self._process.join()
        self._sender.shutdown()
        self.connection.close()
        return f"exit status {self._process.exitcode}"


class Processes:
    """Children start when first needed, and `close` ends them at once."""

    def __init__(self, device: str | None = None, model_dir: Path | None = None) -> None:
        require("torch", "score", "Scoring")
        self._device, self._model_dir = device, model_dir
        self._children: list[_Child] = []

    def close(self) -> None:
        while self._children:
            self._children.pop().end()

    def devices(self) -> list[str]:
        """Every GPU, unless the CPU was asked for or there is none."""
        if self._device == "cpu":
            return ["cpu"]
        if not self._children:
            self._children.append(_Child())
            self._children[0].receive()
        gpus = [f"cuda:{index}" for index in range(self._children[0].gpus or 0)]
        if self._device == "cuda" and not gpus:
            raise ScoringError("torch finds no CUDA GPU on this machine. Use --device cpu.")
        return gpus or ["cpu"]

    def run(self, jobs: Sequence[Job]) -> Iterator[list[Outcome]]:
        places = [Place(device, self._model_dir) for device in self.devices()]
        waiting = deque(batches(jobs, places[0].device))
        suspects: deque[Job] = deque()
        alone: set[_Child] = set()
        children = self._children
        children += [_Child() for _ in places[len(children) : len(waiting)]]
        for child, place in zip(children, places, strict=False):
            child.send(place)

        while waiting or suspects or any(child.owed for child in children):
            for child in children:
                if not child.owed:
                    alone.discard(child)
                    if suspects:
                        child.send([suspects.popleft()])
                        alone.add(child)
                # A second batch is decoded while the first is scored.
                if waiting and not suspects and child not in alone and len(child.owed) < 2:
                    child.send(waiting.popleft())
            ready = wait([child.connection for child in children], HEARTBEAT_S)
            yield []
            for index, child in enumerate(children):
                if child.connection not in ready:
                    continue
                if (outcomes := child.receive()) is not None:
                    yield outcomes
                    continue
                status = child.end()
                children[index] = _Child()
                children[index].send(places[index])
                unfinished = [job for batch in child.owed for job in batch.values()]
                if child in alone and unfinished:
                    # Metrics run in order, so it died in the first that it had not answered.
                    [job] = unfinished
                    result = Result(reason=f"the scoring process died ({status})", failed=True)
                    yield [Outcome(job.id, job.metrics[0].name, result)]
                    unfinished = [replace(job, metrics=job.metrics[1:])] if job.metrics[1:] else []
                suspects += unfinished

"""What a Dask worker runs. Its models stay loaded from one batch to the next."""

import os
import threading
from functools import lru_cache
from pathlib import Path

from distributed import get_worker

from autoscore.backends import Backends, Place
from autoscore.metric import Result, ScoringError
from autoscore.runner.batch import Batch, Outcome, hear, score

# A worker's threads take turns at the models, and decode their batches meanwhile.
_at_the_models = threading.Lock()
_starting = threading.Lock()


@lru_cache(maxsize=1)
def _backends(run: str, place: Place) -> Backends:
    """Anew for each run: since the last one, a model may have been brought, or changed."""
    return Backends(place)


def device_here(wanted: str | None) -> str:
    """A worker uses one GPU: the first that `CUDA_VISIBLE_DEVICES` leaves it."""
    # As in a local child, and likewise before torch is imported.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if wanted == "cpu":
        return "cpu"
    import torch

    if wanted == "cuda" and not torch.cuda.is_available():
        raise ScoringError("torch finds no CUDA GPU on one of the workers. Leave out --device.")
    return "cuda:0" if torch.cuda.is_available() else "cpu"


def score_here(run: str, batch: Batch, device: str | None, model_dir: Path | None) -> list[Outcome]:
    with _starting:
        backends = _backends(run, Place(device_here(device), model_dir))
    import torch

    heard = [
        (job, each if job.clip.path.exists() else _out_of_sight(job.clip.path))
        for job, each in hear(batch, backends)
    ]
    with _at_the_models:
        # Dask starts torch with one thread, expecting a task on each core.
        torch.set_num_threads(get_worker().state.nthreads)
        return [outcome for outcomes in score(heard, backends) for outcome in outcomes]


def _out_of_sight(path: Path) -> Result:
    reason = f"a worker cannot see {path}: the audio must have the same path on every machine"
    return Result(reason=reason, failed=True)

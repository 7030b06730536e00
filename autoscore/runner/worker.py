"""The child process that holds the models. It only returns results; its parent keeps them."""

import multiprocessing
import os
import signal
import threading
import warnings
from multiprocessing.connection import Connection

from autoscore.backends import Backends
from autoscore.metric import ScoringError
from autoscore.runner.batch import heard_ahead, score


def quieten() -> None:
    """Keep libraries off the terminal, where the results and the progress bar are."""
    os.dup2(2, 1)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    warnings.simplefilter("ignore")


def serve(connection: Connection) -> None:
    """Say how many GPUs there are, learn the place, and then answer batches until killed."""
    # Ctrl-C reaches the whole process group, and what it means is for the parent to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    quieten()
    # Threads that spin while they wait make scoring several times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import torch

    connection.send(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    backends = Backends(connection.recv())
    if backends.place.device != "cpu":
        torch.cuda.set_device(backends.place.device)
    try:
        for heard in heard_ahead(iter(connection.recv, None), backends):
            for outcomes in score(heard, backends):
                connection.send(outcomes)
    except ScoringError as error:
        connection.send(error)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

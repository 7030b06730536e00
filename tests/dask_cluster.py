"""A real Dask cluster on loopback, started by the commands that a lab would type."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from distributed import Client


@contextmanager
def dask_cluster(folder, *worker_options, workers=2, **environment):
    """Yields a client, and the processes: the scheduler's, then the workers'."""
    processes, found_at = [], folder / "scheduler.json"

    def start(*arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (folder / f"dask-{len(processes)}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", found_at],
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])} | environment,
                cwd=folder, stdout=log, stderr=log,
            )  # fmt: skip
        processes.append(process)

    try:
        start("scheduler", "--port", "0")
        for _ in range(workers):
            start("worker", "--nthreads", "1", "--memory-limit", "0", *worker_options)
        with Client(_address_in(found_at), set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
            yield client, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def _address_in(path):
    for _ in range(600):
        try:
            return json.loads(path.read_text())["address"]
        except (FileNotFoundError, ValueError):
            time.sleep(0.1)
    raise TimeoutError("the scheduler did not start")

"""Whether there is a GPU, and whether a profile's models load. Nothing is downloaded."""

import os
import shutil
from collections.abc import Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from autoscore.backends import Backends, Place
from autoscore.installation import how_to_add
from autoscore.metric import ScoringError
from autoscore.models import PROFILES, SILERO, Options
from swanlab_gui.workflows.doctor import Finding, State, in_child

_REINSTALL = f"The scoring packages may be damaged. {how_to_add('score')}"


def check_gpu() -> Iterator[Finding]:
    if find_spec("torch"):
        yield from in_child(_try_gpus, _REINSTALL)
    else:
        yield Finding(State.LACKING, "none can be used without torch", how_to_add("score"))


def check_models(
    profile: str | None, models: Mapping[str, str], model_dir: Path | None
) -> Iterator[Finding]:
    if find_spec("torch"):
        yield from in_child(partial(_load, profile, models, model_dir), _REINSTALL, within_s=600)
    else:
        words = "this installation can rate, merge and report, but not run the models"
        yield Finding(State.LACKING, words, how_to_add("score"))


def _try_gpus() -> Iterator[Finding]:
    import torch

    if torch.cuda.is_available():
        for index in range(torch.cuda.device_count()):
            # A torch that was built without this card's kernels fails only when it is used.
            torch.ones(2, device=f"cuda:{index}").sum().item()
            card = torch.cuda.get_device_properties(index)
            yield Finding(State.OK, f"{card.name}, {card.total_memory / 2**30:.0f} GiB")
    elif shutil.which("nvidia-smi") is None:
        yield Finding(
            State.LACKING,
            "no NVIDIA driver, so models run on the CPU",
            "The compact profile needs none. For the paper profile, use a machine with a GPU.",
        )
    elif torch.version.cuda is None:
        yield Finding(
            State.BROKEN,
            f"there is an NVIDIA driver, but torch {torch.__version__} was built without CUDA",
            "Install a CUDA build of torch, as pytorch.org shows. PyPI's for Windows is not one.",
        )
    else:
        yield Finding(
            State.BROKEN,
            "there is an NVIDIA driver, but torch finds no GPU",
            f"Check that `nvidia-smi` lists one, with CUDA {torch.version.cuda} or later, and "
            "that CUDA_VISIBLE_DEVICES does not hide it.",
        )


def _load(
    profile: str | None, models: Mapping[str, str], model_dir: Path | None
) -> Iterator[Finding]:
    os.environ["HF_HUB_OFFLINE"] = "1"
    import torch

    gpu = torch.cuda.is_available()
    options = Options(profile or ("paper" if gpu else "compact"), models)
    roles = {**PROFILES[options.profile], **models}
    for model in dict.fromkeys([SILERO, *map(options.model, roles)]):
        try:
            Backends(Place("cuda:0" if gpu else "cpu", model_dir))[model]
        except ScoringError as error:
            yield _not_loaded(str(model.source), str(error), options.profile)
        else:
            yield Finding(State.OK, f"{model.source} loads")


def _not_loaded(source: str, cause: str, profile: str) -> Finding:
    if "is not on this machine" in cause:
        return Finding(
            State.LACKING,
            f"{source} is not downloaded yet",
            f"`score` downloads it. To do so now, run `swanlab-gui fetch --profile {profile}`.",
        )
    words, _, extra = cause.partition(". Add the ")
    if extra:
        return Finding(State.LACKING, words, f"Add the {extra}")
    return Finding(State.BROKEN, cause, "Delete its files and fetch it again, or name another.")

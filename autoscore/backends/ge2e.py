"""Resemblyzer's GE2E speaker encoder, batched.

Only its weights are read. The package itself cannot be imported with a current setuptools.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import torch
from torch.nn import functional
from torchaudio.transforms import MelSpectrogram

from autoscore.audio import Samples
from autoscore.backends import Place
from autoscore.backends.batching import Batches
from autoscore.backends.hub import weights_in
from autoscore.sound import RATE_HZ, Values

_HOP = 160
_PART, _PART_STEP = 160, 77  # In frames: it was trained on 1.6 s, and averages such parts.
_LEAST_COVERAGE = 0.75
_LEVEL = 10 ** (-30 / 20)


class Ge2e:
    same_voice = 0.75

    def __init__(self, weights: Path, device: str) -> None:
        self._batches = Batches(device, on_cpu=32, on_gpu=1024)
        self._mel = MelSpectrogram(
            RATE_HZ, 400, hop_length=_HOP, n_mels=40, pad_mode="constant", norm="slaney",
            mel_scale="slaney",
        ).to(device)  # fmt: skip
        lstm, linear = torch.nn.LSTM(40, 256, 3, batch_first=True), torch.nn.Linear(256, 256)
        self._network = torch.nn.ModuleDict({"lstm": lstm, "linear": linear})
        state = torch.load(weights, "cpu", weights_only=True)["model_state"]
        self._network.load_state_dict({key: state[key] for key in self._network.state_dict()})
        self._network.eval().to(device)

    def embed(self, windows: Sequence[Samples]) -> Values:
        return self._batches.forward(self._forward, windows)

    def _forward(self, batch: torch.Tensor) -> torch.Tensor:
        # Its spectrogram is not logarithmic, so without this a change of level is one of voice.
        batch = batch * (_LEVEL / batch.square().mean(1, keepdim=True).sqrt().clamp(min=1e-9))
        spare_frames = batch.shape[1] / _HOP - _LEAST_COVERAGE * _PART
        count = 1 + max(0, int(spare_frames // _PART_STEP))
        mel = self._mel(functional.pad(batch, (0, _PART * _HOP)))
        parts = mel.unfold(2, _PART, _PART_STEP)[:, :, :count].permute(0, 2, 3, 1)
        _, (hidden, _) = self._network["lstm"](parts.flatten(0, 1))
        each = functional.normalize(self._network["linear"](hidden[-1]).relu())
        return functional.normalize(each.unflatten(0, (-1, count)).mean(1))


def load(source: str | Path, place: Place) -> Ge2e:
    if isinstance(source, Path):
        return Ge2e(weights_in(source), place.device)
    package = find_spec("resemblyzer")
    if package is None or package.origin is None:
        raise ModuleNotFoundError(name="resemblyzer")
    return Ge2e(Path(package.origin).with_name("pretrained.pt"), place.device)

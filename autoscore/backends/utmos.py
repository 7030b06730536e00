"""UTMOS22's strong learner: wav2vec 2.0, a BLSTM and a score for every 20 ms.

SpeechMOS's weights are loaded into torchaudio's wav2vec 2.0. Its own way, `torch.hub.load`, would
run code from the network, and would give only the mean of the frames.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn
from torchaudio.models import wav2vec2_base
from torchaudio.models.wav2vec2.utils.import_fairseq import _convert_state_dict

from autoscore.audio import Samples
from autoscore.backends import Place
from autoscore.backends.hub import weights_file
from autoscore.sound import Values

URL = "https://github.com/tarepan/SpeechMOS/releases/download/v1.0.0/utmos22_strong_step7459_v1.pt"

_ENCODER = "wav2vec2."


class Utmos:
    def __init__(self, weights: Path, device: str) -> None:
        state = torch.load(weights, "cpu", weights_only=True)
        fairseq = {k.removeprefix(_ENCODER): v for k, v in state.items() if k.startswith(_ENCODER)}
        self._encoder = wav2vec2_base().eval().to(device)
        self._encoder.load_state_dict(_convert_state_dict(fairseq))
        blstm = nn.LSTM(1024, 512, batch_first=True, bidirectional=True)
        projection = nn.Sequential(nn.Linear(1024, 2048), nn.ReLU(), nn.Linear(2048, 1))
        self._head = nn.ModuleDict({"blstm": blstm, "projection": projection}).eval().to(device)
        self._head.load_state_dict({key: state[key] for key in self._head.state_dict()})
        # The listening test and the listener whom it predicts.
        self._listener = torch.cat([state["domain_emb"], state["judge_emb"]], 1).to(device)

    def rate_frames(self, pieces: Sequence[Samples]) -> list[Values]:
        """Pieces go one at a time: they differ in length, and the BLSTM would hear any padding."""
        with torch.inference_mode():
            return [self._frames(torch.from_numpy(piece)) for piece in pieces]

    def _frames(self, samples: torch.Tensor) -> Values:
        [features], _ = self._encoder(samples[None].to(self._listener.device))
        features = torch.cat([features, self._listener.expand(len(features), -1)], 1)
        scores: torch.Tensor = self._head["projection"](self._head["blstm"](features)[0])
        return (2 * scores + 3).flatten().double().cpu().numpy()


def fetch(source: str | Path, model_dir: Path | None) -> Path:
    return weights_file(source, URL, model_dir)


def load(source: str | Path, place: Place) -> Utmos:
    return Utmos(fetch(source, place.model_dir), place.device)

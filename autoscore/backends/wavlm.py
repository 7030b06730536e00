"""WavLM's x-vector speaker embeddings, through transformers."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional
from transformers import Wav2Vec2FeatureExtractor, WavLMForXVector

from autoscore.audio import Samples
from autoscore.backends import Place
from autoscore.backends.batching import Batches
from autoscore.backends.hub import pretrained, transformers_snapshot
from autoscore.sound import Values

fetch = transformers_snapshot


class WavLm:
    same_voice = 0.86

    def __init__(self, folder: Path, device: str) -> None:
        self._batches = Batches(device, on_cpu=4, on_gpu=256)
        self._standardises = Wav2Vec2FeatureExtractor.from_pretrained(folder).do_normalize
        self._network = pretrained(WavLMForXVector, folder, dtype=torch.float32).to(device)

    def embed(self, windows: Sequence[Samples]) -> Values:
        return self._batches.forward(self._forward, windows)

    def _forward(self, batch: torch.Tensor) -> torch.Tensor:
        if self._standardises:
            batch = functional.layer_norm(batch, batch.shape[1:], eps=1e-7)
        return functional.normalize(self._network(batch).embeddings)


def load(source: str | Path, place: Place) -> WavLm:
    return WavLm(fetch(source, place.model_dir), place.device)

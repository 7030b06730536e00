"""The same models, each called as its own README shows. Each function loads one, and returns it."""

import math
import sys
import types
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import numpy as np
import torch

from autoscore.audio import Samples
from autoscore.sound import RATE_HZ

WHISPER = "openai/whisper-base"


def windows_of(samples: Samples) -> np.ndarray:
    return np.lib.stride_tricks.sliding_window_view(samples, 3 * RATE_HZ)[:: 2 * RATE_HZ].copy()


def srmr(windows: np.ndarray, device: str) -> np.ndarray:
    from torchmetrics.functional.audio import speech_reverberation_modulation_energy_ratio

    batch = torch.tensor(windows, device=device)
    return speech_reverberation_modulation_energy_ratio(batch, RATE_HZ, fast=True).cpu().numpy()


def timbre(device: str) -> Callable[[Samples], float]:
    # Only its silence trimming, which is not used here, needs this.
    sys.modules["webrtcvad"] = types.ModuleType("webrtcvad")
    from resemblyzer import VoiceEncoder, normalize_volume

    encoder = VoiceEncoder(device, verbose=False)

    def score(samples: Samples) -> float:
        rows = [encoder.embed_utterance(normalize_volume(w, -30)) for w in windows_of(samples)]
        return float(np.mean([a @ b for a, b in combinations(rows, 2)]))

    return score


def reverb(device: str) -> Callable[[Samples], float]:
    threads = torch.get_num_threads()
    from silero_vad import get_speech_timestamps, load_silero_vad

    # Importing it leaves torch with one thread, which would slow the other peers down.
    torch.set_num_threads(threads)
    detector = load_silero_vad()

    def score(samples: Samples) -> float:
        speaking = np.zeros_like(samples)
        for span in get_speech_timestamps(torch.tensor(samples), detector):
            speaking[span["start"] : span["end"]] = 1
        return float(srmr(windows_of(samples)[windows_of(speaking).mean(1) >= 0.4], device).std())

    return score


def fidelity(device: str) -> Callable[[Samples], float]:
    import distillmos

    network = distillmos.ConvTransformerSQAModel().eval().to(device)
    return torch.no_grad()(lambda samples: network(torch.tensor(samples)[None].to(device)).item())


def spaced(rate: Callable[[Samples], float]) -> Callable[[Samples], float]:
    """Stock Distill-MOS on our windows, to show how much of the gain is only less overlap."""
    length = round(7.68 * RATE_HZ)

    def score(samples: Samples) -> float:
        spare = len(samples) - length
        starts = np.linspace(0, spare, 1 + math.ceil(spare / (6 * RATE_HZ)), dtype=int)
        return float(np.mean([rate(samples[start : start + length]) for start in starts]))

    return score


def transformers_whisper(device: str) -> Callable[[Samples], str]:
    from transformers import pipeline

    recogniser = pipeline("automatic-speech-recognition", WHISPER, device=device)
    options = {"return_timestamps": True, "generate_kwargs": {"language": "en", "num_beams": 1}}
    return lambda samples: recogniser(samples, **options)["text"]


def faster_whisper(folder: Path, device: str) -> dict[str, Callable[[Samples], str]]:
    """Greedy, as ours is, and without word times, which ours gives. Its default beam is slower."""
    from ctranslate2.converters import TransformersConverter
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    converter = TransformersConverter(
        WHISPER, copy_files=["tokenizer.json", "preprocessor_config.json"]
    )
    converted = converter.convert(str(folder / "whisper"), quantization="int8")
    model = WhisperModel(
        converted, device, compute_type="int8", cpu_threads=torch.get_num_threads()
    )

    def by(recogniser: WhisperModel | BatchedInferencePipeline) -> Callable[[Samples], str]:
        return lambda samples: "".join(
            each.text for each in recogniser.transcribe(samples, "en", beam_size=1)[0]
        )

    return {"sequential": by(model), "batched": by(BatchedInferencePipeline(model))}

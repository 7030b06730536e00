"""Whisper from transformers' weights: batched, greedy, and with a time for every word."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperForConditionalGeneration, WhisperTokenizer
from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

from autoscore.audio import Samples
from autoscore.backends import Place
from autoscore.backends.batching import Batches
from autoscore.backends.hub import pretrained, transformers_snapshot
from autoscore.backends.layers import pack_linear_layers
from autoscore.backends.whisper_decoder import Decoding, decode
from autoscore.metric import ScoringError
from autoscore.sound import RATE_HZ, Values, Word

_FRAME_S = 0.02
_MOST_TOKENS_A_SECOND = 14

fetch = transformers_snapshot


class Whisper:
    longest_s = 30.0

    def __init__(self, folder: Path, device: str) -> None:
        self._batches = Batches(device, on_cpu=8, on_gpu=64)
        dtype = torch.float16 if self._batches.device.type == "cuda" else torch.float32
        self._model: Any = pretrained(WhisperForConditionalGeneration, folder, dtype=dtype)
        pack_linear_layers(self._model.to(device))
        self._features = WhisperFeatureExtractor.from_pretrained(folder)
        self._tokenizer = WhisperTokenizer.from_pretrained(
            folder, clean_up_tokenization_spaces=False
        )
        if not getattr(self._model.generation_config, "alignment_heads", None):
            raise ScoringError(
                f"The generation_config.json in {folder} has no alignment_heads, which time the "
                "words. Copy them from the Whisper model that it was tuned from."
            )

    def transcribe(
        self, pieces: Sequence[Samples], language: str, scripts: Sequence[str]
    ) -> list[list[Word]]:
        encode = partial(self._tokenizer.encode, add_special_tokens=False, verbose=False)
        tokens = {each: encode(f" {each}", split_special_tokens=True) for each in set(scripts)}
        inputs = [(piece, tokens[script]) for piece, script in zip(pieces, scripts, strict=True)]
        return self._batches.map(partial(self._transcribe, self._prompt(language)), inputs)

    def language_of(self, pieces: Sequence[Samples], expected: str) -> tuple[str, float]:
        """The likeliest language of the pieces together, and the chance of the expected one."""
        config = self._model.generation_config
        if not config.is_multilingual:
            return expected, 1.0
        tokens, wanted = list(config.lang_to_id.values()), self._prompt(expected)[1]
        start = torch.full((len(pieces), 1), config.decoder_start_token_id)
        with torch.inference_mode():
            logits = self._model(
                encoder_outputs=(self._encode(list(pieces)),),
                decoder_input_ids=start.to(self._model.device),
            ).logits
        chances = logits[:, 0, tokens].float().softmax(-1).cpu().numpy()
        chance = np.average(chances, axis=0, weights=[len(piece) for piece in pieces])
        return list(config.lang_to_id)[chance.argmax()][2:-2], float(chance[tokens.index(wanted)])

    def _prompt(self, language: str) -> list[int]:
        config = self._model.generation_config
        code = TO_LANGUAGE_CODE.get(language, language)
        if config.is_multilingual and f"<|{code}|>" in config.lang_to_id:
            task = [config.lang_to_id[f"<|{code}|>"], config.task_to_id["transcribe"]]
        elif code == "en":
            task = []
        else:
            raise ScoringError(f"this Whisper model does not know the language {language!r}")
        return [config.decoder_start_token_id, *task, config.no_timestamps_token_id]

    def _transcribe(
        self, prompt: list[int], batch: Sequence[tuple[Samples, list[int]]]
    ) -> list[list[Word]]:
        model = self._model
        decodings = [
            Decoding(
                list(prompt),
                # Whisper can fall into a loop, and nobody speaks faster than this.
                min(
                    model.config.max_target_positions,
                    16 + _MOST_TOKENS_A_SECOND * len(samples) // RATE_HZ,
                ),
                script,
            )
            for samples, script in batch
        ]
        decode(model, self._encode([samples for samples, _ in batch]), decodings)
        return [
            list(self._words(each, len(prompt), len(samples) / RATE_HZ))
            for each, (samples, _) in zip(decodings, batch, strict=True)
        ]

    def _encode(self, pieces: list[Samples]) -> torch.Tensor:
        model = self._model
        features = self._features(
            pieces, sampling_rate=RATE_HZ, return_tensors="pt", device=str(model.device)
        ).input_features.to(model.device, model.dtype)
        # On a CPU one piece already fills the cores, and several only overflow the cache.
        groups = features.split(1 if model.device.type == "cpu" else len(pieces))
        return torch.cat([model.model.encoder(group).last_hidden_state for group in groups])

    def _words(self, decoding: Decoding, prompt: int, duration_s: float) -> Iterator[Word]:
        # A token is heard at the position before it. The last one is the end of text.
        frames = max(1, int(duration_s / _FRAME_S))
        attention = decoding.attention[:, prompt - 1 :, :frames].softmax(-1)
        spread, mean = torch.std_mean(attention, dim=1, correction=0, keepdim=True)
        fit = ((attention - mean) / spread.clamp(min=1e-9)).mean(0)
        starts_s = (_starts(fit.double().cpu().numpy()) * _FRAME_S).tolist()
        tokens, first = decoding.tokens[prompt:-1], 0
        for end in range(1, len(tokens) + 1):
            text = str(self._tokenizer.decode(tokens[first:end]))
            # A Chinese character can take three tokens, and means nothing before the last.
            if not text.endswith("\ufffd") or end - first > 3:
                yield Word(text, starts_s[first], starts_s[end])
                first = end


def _starts(fit: Values) -> Values:
    """Each token's first frame, when the frames are dealt out in order for the best total fit."""
    sums = np.pad(fit.cumsum(axis=1), ((0, 0), (1, 0)))
    gains = np.zeros_like(sums)
    best = sums[0]
    for token in range(1, len(fit)):
        gains[token] = best - sums[token]
        best = sums[token] + np.maximum.accumulate(gains[token])
    starts, end = np.zeros(len(fit)), fit.shape[1]
    for token in range(len(fit) - 1, 0, -1):
        starts[token] = end = gains[token, : end + 1].argmax()
    return starts


def load(source: str | Path, place: Place) -> Whisper:
    return Whisper(fetch(source, place.model_dir), place.device)

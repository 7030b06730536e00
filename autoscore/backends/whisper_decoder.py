"""Greedy decoding for Whisper, several tokens a step.

A step's cost is in reading the weights and the encoded audio, and hardly in the number of
tokens. So each step also tries the tokens that the script suggests, and keeps those that the
model would have chosen anyway. The transcript is that of plain greedy decoding.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

_GUESSES = 5


@dataclass(slots=True)
class Decoding:
    """One piece of audio on its way to text."""

    tokens: list[int]
    """The prompt, and then what was heard."""
    limit: int
    script: Sequence[int] = ()
    fed: int = 0
    attention: Tensor = field(default_factory=Tensor)
    """Once it has ended: alignment heads by positions by audio frames, before the softmax."""
    _cursor: int = 0

    def guess(self) -> list[int]:
        """What follows in the script, at the next place where it has the last tokens heard."""
        script = self.script
        places = [at for at, token in enumerate(script) if token == self.tokens[-1]]
        places.sort(key=lambda at: at < self._cursor)
        for length in (3, 2, 1):
            for end in places:
                if script[end + 1 - length : end + 1] == self.tokens[-length:]:
                    self._cursor = end
                    return list(script[end + 1 : end + 1 + _GUESSES])
        return []


class _Layer:
    """A decoder layer with what it remembers of a batch."""

    def __init__(self, layer: Any, encoded: Tensor, positions: int) -> None:
        self._layer = layer
        audio = layer.encoder_attn
        self._audio_keys = self._heads(audio.k_proj(encoded)).contiguous()
        self._audio_values = self._heads(audio.v_proj(encoded)).contiguous()
        rows, heads, _, width = self._audio_keys.shape
        self._keys, self._values, self._queries = encoded.new_zeros(
            3, rows, heads, positions, width
        )

    def _heads(self, states: Tensor) -> Tensor:
        return torch.unflatten(states, 2, (self._layer.self_attn.num_heads, -1)).transpose(1, 2)

    def __call__(self, states: Tensor, positions: Tensor, visible: Tensor) -> Tensor:
        layer, rows, seen = self._layer, len(states), visible.shape[-1]
        own, audio = layer.self_attn, layer.encoder_attn

        normed = layer.self_attn_layer_norm(states)
        queries = self._heads(own.q_proj(normed))
        at = positions[:, None, :, None].expand_as(queries)
        keys = self._keys[:rows].scatter_(2, at, self._heads(own.k_proj(normed)))
        values = self._values[:rows].scatter_(2, at, self._heads(own.v_proj(normed)))
        mixed = scaled_dot_product_attention(
            queries, keys[:, :, :seen], values[:, :, :seen], visible
        )
        states = states + own.out_proj(mixed.transpose(1, 2).flatten(2))

        queries = self._heads(audio.q_proj(layer.encoder_attn_layer_norm(states)))
        self._queries[:rows].scatter_(2, at, queries)
        mixed = scaled_dot_product_attention(
            queries, self._audio_keys[:rows], self._audio_values[:rows]
        )
        states = states + audio.out_proj(mixed.transpose(1, 2).flatten(2))
        widened = layer.activation_fn(layer.fc1(layer.final_layer_norm(states)))
        return torch.add(states, layer.fc2(widened))

    def attention(self, row: int, head: int, positions: int) -> Tensor:
        queries: Tensor = self._queries[row, head, :positions]
        keys = self._audio_keys[row, head]
        return queries.float() @ keys.float().T / math.sqrt(keys.shape[1])

    def move(self, row: int, to: int) -> None:
        for memory in self._keys, self._values, self._queries, self._audio_keys, self._audio_values:
            memory[to] = memory[row]


def decode(model: Any, encoded: Tensor, decodings: Sequence[Decoding]) -> None:
    """Extend each decoding's tokens up to the end of its text, or its limit."""
    decoder, config, device = model.model.decoder, model.generation_config, encoded.device
    prompt = len(decodings[0].tokens)
    room = max(each.limit for each in decodings) + max(prompt, _GUESSES)
    layers = [_Layer(layer, encoded, room) for layer in decoder.layers]
    never = torch.tensor(config.suppress_tokens or [], dtype=torch.long, device=device)
    never = never[never < config.eos_token_id]
    going = list(decodings)
    while going:
        first = going[0].fed == 0
        tries = [each.tokens[each.fed :] + ([] if first else each.guess()) for each in going]
        width = max(map(len, tries))
        tokens = torch.tensor([each + [0] * (width - len(each)) for each in tries], device=device)
        positions = torch.tensor([range(each.fed, each.fed + width) for each in going]).to(device)
        seen = torch.arange(max(each.fed for each in going) + width, device=device)
        visible = (seen <= positions[..., None])[:, None]
        places = decoder.embed_positions.weight
        states = decoder.embed_tokens(tokens) + places[positions.clamp(max=len(places) - 1)]
        for layer in layers:
            states = layer(states, positions, visible)
        # Tokens from the end of text up are Whisper's own marks, and never part of a transcript.
        normed = decoder.layer_norm(states[:, -1:] if first else states)
        logits = model.proj_out(normed)[..., : config.eos_token_id + 1]
        logits[..., never] = -torch.inf
        if first:
            logits[..., config.begin_suppress_tokens or []] = -torch.inf

        for row, chosen in reversed(list(enumerate(logits.argmax(-1).tolist()))):
            each = going[row]
            guesses = [] if first else tries[row][1:]
            agreed = next((at for at, t in enumerate(guesses) if t != chosen[at]), len(guesses))
            each.tokens += chosen[: agreed + 1]
            del each.tokens[each.limit :]
            each.fed = len(each.tokens) - 1
            if each.tokens[-1] == config.eos_token_id or len(each.tokens) == each.limit:
                heads = config.alignment_heads
                each.attention = torch.stack(
                    [layers[layer].attention(row, head, each.fed) for layer, head in heads]
                )
                # The last row takes its place, so that the rows in use stay together.
                going[row] = going[-1]
                going.pop()
                for layer in layers:
                    layer.move(len(going), row)

"""Turns orders into blocks of stereo samples.

Every break in the sound is a crossfade of one block, between what would have come next and what
was asked for. That one rule makes play, pause, seek, loop and switch free of clicks.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from autoscore.audio import Samples
from swanlab_gui.sound.messages import Deck, Heard, Order, Played, Sound
from swanlab_gui.sound.reel import Reel

BLOCK_S = 0.01


class _Voice(NamedTuple):
    reel: Reel
    frame: int
    volume: float


class Mixer:
    def __init__(self, rate_hz: int, reel_of: Callable[[Sound], Reel | None]) -> None:
        """`reel_of` gives None for a sound that is not ready, and the mixer waits in silence."""
        self.block_frames = round(BLOCK_S * rate_hz)
        self._rate_hz = rate_hz
        self._reel_of = reel_of
        ramp = np.linspace(0, np.pi / 2, self.block_frames, dtype=np.float32)
        self._fade_in = np.square(np.sin(ramp))[:, np.newaxis]
        self._order = Order(0, Deck())
        self._playing = False
        self._playheads: dict[int, int] = {}
        self._sounding: _Voice | None = None

    def obey(self, order: Order) -> None:
        self._order, self._playing = order, order.deck.playing
        for side, at_s in order.jumps_s.items():
            self._playheads[side] = round(at_s * self._rate_hz)

    def pause(self) -> None:
        self._playing = False

    def render(self) -> tuple[Samples, Played]:
        voice = self._wanted_voice()
        block = self._read(voice)
        if voice != self._sounding:
            block = block * self._fade_in + self._read(self._sounding) * (1 - self._fade_in)
        self._sounding = None
        heard = self._advance(voice) if voice else None
        sides = range(len(self._order.deck.sounds))
        playheads_s = tuple(self._playheads[side] / self._rate_hz for side in sides)
        return block, Played(self._order.serial, playheads_s, self._playing, heard)

    def _wanted_voice(self) -> _Voice | None:
        deck = self._order.deck
        if not self._playing or (reel := self._reel_of(deck.sounds[deck.side])) is None:
            return None
        frame = self._playheads[deck.side]
        if deck.loop_s and frame >= min(reel.frames, deck.loop_s[1] * self._rate_hz):
            frame = round(deck.loop_s[0] * self._rate_hz)
        return _Voice(reel, min(frame, reel.frames), deck.volume)

    def _advance(self, voice: _Voice) -> Heard:
        deck = self._order.deck
        end = min(voice.frame + self.block_frames, voice.reel.frames)
        self._playheads[deck.side] = end
        self._sounding = voice._replace(frame=end)
        self._playing = end < voice.reel.frames or deck.loop_s is not None
        return Heard(deck.side, voice.frame / self._rate_hz, end / self._rate_hz)

    def _read(self, voice: _Voice | None) -> Samples:
        block = np.zeros((self.block_frames, 2), np.float32)
        if voice:
            samples = voice.reel.read(voice.frame, self.block_frames)
            block[: len(samples)] = samples * np.float32(voice.volume)
            frames_left = voice.reel.frames - voice.frame
            if frames_left < 2 * self.block_frames:
                # A clip may stop in the middle of a wave, so its last moment is faded too.
                to_end = frames_left - 1 - np.arange(self.block_frames)
                block *= self._fade_in[to_end.clip(0, self.block_frames - 1)]
        return block

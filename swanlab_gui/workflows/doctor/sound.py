"""Whether sound can be played, by opening the device as a rater's window does. It stays silent."""

import time
from collections.abc import Iterator
from contextlib import closing

from annotation.phrases import listed
from swanlab_gui.sound.player import Output, Player
from swanlab_gui.workflows.doctor import Finding, State, in_child

_PORTAUDIO = (
    "On Debian or Ubuntu: sudo apt install libportaudio2 libasound2-plugins. "
    "Elsewhere PortAudio comes with the sounddevice package, so install swanlab-gui again."
)


def check_sound() -> Iterator[Finding]:
    if faults := list(in_child(_load_portaudio, _PORTAUDIO)):
        yield from faults
        return
    with closing(Player()) as player:
        player.open()
        while player.output is Output.OPENING:
            time.sleep(0.02)
            player.poll()
        if player.output is Output.OPEN:
            yield Finding(State.OK, f"plays through {player.device}")
        elif player.devices:
            yield Finding(
                State.LACKING,
                f"the usual output does not open; there are: {listed(player.devices)}",
                "Close any program that holds it, or choose another in the window's sound check.",
            )
        else:
            yield Finding(
                State.LACKING,
                "there is no stereo output, so nobody can rate on this machine",
                "Connect headphones. On Linux, also install libasound2-plugins, and check that "
                "PipeWire or PulseAudio is running.",
            )


def _load_portaudio() -> list[Finding]:
    try:
        import sounddevice  # noqa: F401
    except OSError:
        return [Finding(State.LACKING, "PortAudio is missing, so nothing can play", _PORTAUDIO)]
    return []

"""Virtual sound cards: private PulseAudio servers, whose one sink can be recorded."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

RATE_HZ = 48_000


def wait_for(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)


class SoundCard:
    def __init__(self, folder):
        self._folder = folder
        self._socket = folder / "socket"
        self.address = f"unix:{self._socket}"
        folder.mkdir()

    def plug_in(self):
        self._socket.unlink(missing_ok=True)
        sink = f"sink_name=ears format=float32le channels=2 rate={RATE_HZ} norewinds=1"
        self.server = subprocess.Popen(
            [
                *("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"),
                f"--load=module-null-sink {sink}",
                f"--load=module-native-protocol-unix auth-anonymous=1 socket={self._socket}",
            ],
            env={"PATH": os.environ["PATH"], "HOME": self._folder, "XDG_RUNTIME_DIR": self._folder},
            stderr=subprocess.DEVNULL,
        )
        wait_for(self._socket.exists)

    def unplug(self):
        self.server.kill()
        self.server.wait()

    @contextmanager
    def recording(self):
        """Gives a function that returns all that has sounded so far, as frames by two channels."""
        path = self.recording_path = self._folder / "recording"
        command = [
            *("parec", f"--server={self.address}", "--device=ears.monitor", "--latency-msec=20"),
            *("--format=float32le", "--channels=2", f"--rate={RATE_HZ}"),
        ]

        def sounded(settle_s=0.3):
            end = path.stat().st_size // 8 + round(settle_s * RATE_HZ)
            wait_for(lambda: path.stat().st_size // 8 >= end)
            return np.fromfile(path, np.float32, count=2 * end).reshape(-1, 2)

        with path.open("wb") as file, subprocess.Popen(command, stdout=file) as recorder:
            try:
                sounded(0.05)
                yield sounded
            finally:
                recorder.kill()


@contextmanager
def sound_cards():
    """Speakers, which are the default device, and headphones, which go by that name."""
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        reason = "no virtual sound card: pulseaudio is not installed"
        (pytest.fail if os.environ.get("SWANLAB_REQUIRE_TEST_DATA") else pytest.skip)(reason)
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        speakers, headphones = SoundCard(folder / "speakers"), SoundCard(folder / "headphones")
        # This replaces the machine's whole configuration, so no test can reach a real device.
        (folder / "alsa.conf").write_text(
            f'pcm.default {{ type pulse server "{speakers.address}" }}\n'
            f'pcm.headphones {{ type pulse server "{headphones.address}" }}\n'
        )
        patch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
        patch.setenv("PULSE_SERVER", speakers.address)
        speakers.plug_in()
        headphones.plug_in()
        try:
            yield speakers, headphones
        finally:
            speakers.unplug()
            headphones.unplug()

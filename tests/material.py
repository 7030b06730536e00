"""Small audio folders and tables, built where a test needs them."""

import csv

import numpy as np
import soundfile

RATE_HZ = 16_000


def tone(seconds=1.0, frequency_hz=440.0, amplitude=0.1, rate_hz=RATE_HZ):
    time_s = np.arange(round(seconds * rate_hz)) / rate_hz
    return amplitude * np.sin(2 * np.pi * frequency_hz * time_s)


def write_audio(path, samples, rate_hz=RATE_HZ, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate_hz, **options)
    return path


def audio_folder(folder, systems=("base", "new"), items=("001", "002"), seconds=1.0):
    """Every clip is a tone of its own pitch."""
    clips = [(system, item) for system in systems for item in items]
    for number, (system, item) in enumerate(clips):
        write_audio(folder / system / f"{item}.wav", tone(seconds, 300 + 10 * number))
    return folder


def write_text(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))

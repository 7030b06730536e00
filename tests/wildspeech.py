"""Made-up queries, in the files and the fields that WildSpeech-Bench publishes."""

import io
import json

import pyarrow
import pyarrow.parquet
import soundfile

from tests.material import RATE_HZ, tone, write_audio


def record(row, **changes):
    return {
        "user_query": f"What is {row} squared?",
        "taskType": "Information Inquiry",
        "checklist": f"- Does it say {row**2}?\n- Is it brief?",
        "conversation_hash": f"{row:032x}",
        "additional_info": "",
        "modification_type": "",
    } | changes


def query_sound(row):
    return tone(0.5 + row / 10, 200 + 50 * row)


def write_jsonl(path, records, sounds=None):
    for row, samples in enumerate(sounds or ()):
        records[row] = records[row] | {"audio": f"spoken/{row}.wav"}
        write_audio(path.parent / records[row]["audio"], samples, subtype="FLOAT")
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def write_parquet(path, records, sounds):
    def audio(samples):
        soundfile.write(file := io.BytesIO(), samples, RATE_HZ, format="WAV")
        return {"bytes": file.getvalue(), "path": "audio.wav"}

    rows = [each | {"audio": audio(sound)} for each, sound in zip(records, sounds, strict=True)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path

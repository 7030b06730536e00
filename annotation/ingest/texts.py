"""Items' scripts, from a table or from the lists of SwanBench, seed-tts-eval and Kaldi."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from annotation import queries
from annotation.errors import UserError
from annotation.ingest.formats import Kind, read_table
from annotation.ingest.names import without_extension
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Table
from annotation.ingest.wildspeech import as_query, wildspeech_texts
from annotation.languages import language_code
from annotation.model import Item


def read_texts(path: Path, columns: Mapping[str, str] | None = None) -> list[Item]:
    table = read_table(path, _TEXTS, columns)
    tags = {key: name for key, name in table.columns.items() if key not in _OWN_COLUMNS}
    spoken = table.has(queries.CHECKLIST) or table.has(queries.QUERY_AUDIO)
    first: dict[str, tuple[str, Item]] = {}
    faults = []
    for row in table.rows:
        item = Item(
            without_extension(row.get("item")),
            row.get("text"),
            language_code(row.get("language")),
            row.get("scenario"),
            {name: row.get(key) for key, name in tags.items() if row.get(key)},
        )
        item = as_query(item) if spoken else item
        place, earlier = first.setdefault(item.id.casefold(), (row.place, item))
        if not item.id:
            faults.append(f"{row.place} has no item")
        elif earlier != item:
            faults.append(f"{row.place} and {place} differ, but both are item {item.id!r}")
    table.refuse(faults)
    return [item for _, item in first.values()]


def _swanbench(path: Path, records: Records) -> Table | None:
    """Its rows have no id, and their `num_speakers` can be wrong, so speakers are counted anew."""
    if not any(isinstance(record.get("content"), list) for record in records.values()):
        return None

    def plain(line: int, record: dict[str, Any]) -> dict[str, Any]:
        try:
            turns = [(turn["speaker"].strip(), turn["text"].split()) for turn in record["content"]]
        except (KeyError, TypeError, AttributeError):
            raise UserError(
                f"{path}, line {line}: `content` should list turns, each with a speaker and a text."
            ) from None
        return {
            **{key: value for key, value in record.items() if key not in ("content", "scene")},
            "item": f"{path.stem}-{line:04}",
            "text": "\n".join(f"{speaker}: {' '.join(words)}" for speaker, words in turns),
            "scenario": record.get("scene"),
            "num_speakers": len({speaker.casefold() for speaker, _ in turns}),
        }

    return table_of(path, ((f"line {at}", plain(at, record)) for at, record in records.items()))


def _seed_tts_eval(path: Path, text: str) -> Table | None:
    """`id|text[|prompt.wav]`, or `id|prompt text|prompt.wav|text[|truth.wav]`."""
    if path.suffix.lower() != ".lst":
        return None
    rows = []
    for place, line in _lines(text):
        fields = line.split("|")
        if not 2 <= len(fields) <= 5:
            raise UserError(f"{path}, {place}: expected two to five fields between `|` signs.")
        rows.append((place, {"item": fields[0], "text": fields[3 if len(fields) > 3 else 1]}))
    return table_of(path, rows)


def _kaldi(path: Path, text: str) -> Table | None:
    """`id words...`, in a file named `text`. Nothing in the lines themselves tells the format."""
    if path.name.lower() != "text":
        return None
    split = ((place, line.split(maxsplit=1)) for place, line in _lines(text))
    return table_of(
        path, ((at, {"item": item, "text": "".join(rest)}) for at, (item, *rest) in split)
    )


def _lines(text: str) -> list[tuple[str, str]]:
    return [
        (f"line {at}", line) for at, line in enumerate(text.split("\n"), start=1) if line.strip()
    ]


_TEXTS = Kind(
    "texts",
    required=("item", "text"),
    optional=("language", "scenario"),
    from_lines=(_seed_tts_eval, _kaldi),
    from_records=(wildspeech_texts, _swanbench),
)
_OWN_COLUMNS = {*_TEXTS.required, *_TEXTS.optional}

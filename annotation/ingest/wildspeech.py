"""Spoken queries: WildSpeech-Bench's as a table of texts, and any table's as items."""

import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotation import queries
from annotation.errors import UserError
from annotation.ingest.records import Records, table_of
from annotation.ingest.tables import Table, column_key
from annotation.model import Item

_NOISES = ("human noise", "natural noise")


def wildspeech_texts(path: Path, records: Records) -> Table | None:
    """An item's id is its row, counted from 0, which is how the answers' files are named."""
    keyed = {
        number: {column_key(name): value for name, value in record.items()}
        for number, record in records.items()
    }
    if not any("user_query" in record for record in keyed.values()):
        return None
    if lacking := [n for n, record in keyed.items() if not _words(record.get("user_query"))]:
        raise UserError(f"{path}, record {lacking[0]}: there is no user_query.")
    return table_of(
        path,
        (
            (f"record {number}", _plain(row, record))
            for row, (number, record) in enumerate(keyed.items())
        ),
    )


def as_query(item: Item) -> Item:
    """With its tags in one spelling, since the report groups answers by them."""
    tags = {
        key if (key := column_key(name)) in queries.TAGS else name: value
        for name, value in item.tags.items()
    }
    for key in tags.keys() & {queries.CATEGORY, queries.SUBGROUP, queries.NOISE}:
        tags[key] = _words(tags[key])
    with suppress(KeyError, ValueError):
        tags[queries.SNR_DB] = f"{float(tags[queries.SNR_DB].replace(',', '.')):g}"
    return replace(item, tags=tags | {queries.KIND: queries.QUERY})


def _plain(row: int, record: Mapping[str, Any]) -> dict[str, Any]:
    category, noise = _words(record.get("tasktype")), _words(record.get("modification_type"))
    paralinguistic = category == "prosodical"
    subgroup = _words(record.get("additional_info")) if paralinguistic else ""
    checklist, audio = record.get("checklist"), record.get("audio")
    return {
        "item": record.get("item", row),
        "text": record["user_query"],
        "language": record.get("language"),
        queries.CHECKLIST: (
            "\n".join(f"- {point}" for point in checklist)
            if isinstance(checklist, list)
            else checklist
        ),
        queries.CATEGORY: "paralinguistic" if paralinguistic else category,
        # The authors count its several kinds as one.
        queries.SUBGROUP: "stuttering" if "stuttering" in subgroup else subgroup,
        queries.NOISE: noise if noise in _NOISES else queries.CLEAN,
        "conversation_hash": record.get("conversation_hash"),
        queries.QUERY_AUDIO: audio.get("path") if isinstance(audio, dict) else audio,
    }


def _words(value: object) -> str:
    text = unicodedata.normalize("NFKC", str(value or ""))
    return column_key(text).replace("_", " ").rstrip(".")

"""Parquet files as Hugging Face publishes data sets: in numbered shards, with audio inside."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotation.errors import UserError
from annotation.ingest.records import Records
from annotation.phrases import listed

EMBEDDED = "embedded:"
"""With its row and column, this stands in a record for a file that is inside the table."""

_SHARD = re.compile(r"(.*-)\d{5}(-of-(\d{5}).*)")


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def parquet_records(path: Path) -> Records:
    return {
        number: {
            column: f"{EMBEDDED}{number}:{column}" if _file_in(value) else value
            for column, value in row.items()
        }
        for number, row in _rows(path)
    }


def embedded_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each with what stands for it in `parquet_records`."""
    for number, row in _rows(path):
        for column, value in row.items():
            if content := _file_in(value):
                yield f"{EMBEDDED}{number}:{column}", content


def _file_in(value: object) -> bytes | None:
    content = value.get("bytes") if isinstance(value, dict) else value
    return content if isinstance(content, bytes) else None


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        import pyarrow.parquet
    except ModuleNotFoundError:
        raise UserError(
            f"Reading {path} needs pyarrow, which comes with the extras `judge` and `score`."
        ) from None
    number = 0
    for shard in _shards(path):
        try:
            with shard.open("rb") as file:
                for batch in pyarrow.parquet.ParquetFile(file).iter_batches(32):
                    for row in batch.to_pylist():
                        yield (number := number + 1), row
        except pyarrow.ArrowException as error:
            raise UserError(
                f"{shard} cannot be read as Parquet ({error}). Its download may be incomplete, or "
                "it may be only a Git LFS pointer."
            ) from error


def _shards(path: Path) -> list[Path]:
    """Any one stands for all, since rows are numbered through the whole set."""
    if not (match := _SHARD.fullmatch(path.name)) or not path.is_file():
        return [path]
    shards = [path.with_name(f"{match[1]}{at:05}{match[2]}") for at in range(int(match[3]))]
    if missing := [shard.name for shard in shards if not shard.is_file()]:
        raise UserError(f"{path} is one part of a set, and its folder lacks {listed(missing)}.")
    return shards or [path]

"""What has been paid for, a file for each call, so that an interrupted run loses nothing."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from autoscore.judges.calls import Audio, Call, Verdict


def key_of(*identity: object) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()


def call_key(judge_name: str, call: Call) -> str:
    """By the audio's content and not its path, so that a study can move."""
    parts = [(part.sha256, part.span) if isinstance(part, Audio) else part for part in call.parts]
    return key_of(judge_name, parts, call.temperature, call.run)


@dataclass(frozen=True, slots=True)
class Cache:
    """Files appear whole or not at all, so several processes may share a folder."""

    folder: Path

    def get(self, key: str) -> Any:
        """None for what is not there, or was torn by a power cut."""
        try:
            return json.loads(self._path(key).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def put(self, key: str, value: object) -> None:
        path = self._path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{secrets.token_hex(4)}.draft")
        draft.write_text(json.dumps(value), encoding="ascii")
        draft.replace(path)

    def verdict(self, key: str) -> Verdict | None:
        return Verdict(**kept) if (kept := self.get(key)) else None

    def keep(self, key: str, verdict: Verdict) -> None:
        """A fault is not kept: the next run asks again."""
        if verdict.fault is None:
            self.put(key, asdict(verdict))

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key[2:32]}.json"

"""Clips as other tools name them: by a path or a URL."""

import re
from urllib.parse import unquote

from annotation.ingest.names import without_extension


def is_audio(address: object) -> bool:
    ending = r"\.(wav|flac|mp3|ogg|opus)($|[?&])"
    return isinstance(address, str) and bool(re.search(ending, address, re.IGNORECASE))


def clip_at(address: str) -> dict[str, str]:
    """System and item from an address that ends in `<system>/<item>.<extension>`."""
    if re.match(r"\w+://|/data/", address):
        # Label Studio serves a local file as /data/local-files/?d=<path>.
        served = re.search(r"[?&]d=([^&]*)", address)
        address = unquote(served[1] if served else re.sub(r"^\w+://[^/]*|[?#].*", "", address))
    *folders, name = re.split(r"[/\\]", address)
    return {"system": folders[-1] if folders else "", "item": without_extension(name)}

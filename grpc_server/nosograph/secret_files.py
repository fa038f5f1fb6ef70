"""Secrets that Nosograph makes for itself, in files that only their owner can read."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from nosograph.errors import NosographError


def secret_in(path: Path) -> bytes:
    """Makes the file if there is none. Processes that try at once all get the same secret."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as fresh, suppress(FileExistsError):
            print(secrets.token_hex(32), file=fresh, flush=True)
            os.link(fresh.name, path)
    secret = path.read_bytes().strip()
    if len(secret) < 16:
        raise NosographError(f"{path} should hold at least 16 characters. Delete it to get a new one.")
    return secret

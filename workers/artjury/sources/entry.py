"""One work that was handed in."""

import hashlib
import re
import unicodedata
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from artjury_contracts.upload import Upload


class Entry(NamedTuple):
    upload: Upload
    problem: str | None = None
    """Why it cannot be evaluated. It is still stored, as failed, so that nothing goes missing."""


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "s3://"))


def default_id(place: str) -> str:
    """The same for the same absolute path or address: a readable name, then a hash of it all."""
    name = PurePosixPath(unquote(place.partition("?")[0]).replace("\\", "/")).stem
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    digest = hashlib.sha256(place.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{re.sub('[^a-z0-9_]+', '-', plain)[:40].strip('-') or 'work'}-{digest}"


def entry_at(place: str, problem: str | None = None) -> Entry:
    """The entry for an absolute path or an address."""
    shown = place.encode(errors="replace").decode()[:8000]
    if shown != place:
        problem = "its name is too long or is not valid text: rename it"
    return Entry(Upload(id=default_id(place), image=shown), problem)

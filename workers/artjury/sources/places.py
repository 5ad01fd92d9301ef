"""A place is an absolute path or an address. It gives an upload its default id."""

import hashlib
import re
import unicodedata
from pathlib import PurePath, PurePosixPath
from urllib.parse import unquote

from artjury_contracts.upload import Upload


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://", "s3://"))


def default_id(place: str) -> str:
    """The same for the same absolute path or address: a readable name, then a hash of it all."""
    name = PurePosixPath(unquote(place.partition("?")[0]).replace("\\", "/")).stem
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    digest = hashlib.sha256(place.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{re.sub('[^a-z0-9_]+', '-', plain)[:40].strip('-') or 'work'}-{digest}"


def upload_at(place: str, problem: str | None = None) -> Upload:
    shown = place.encode(errors="replace").decode()[:8000]
    if shown != place:
        problem = "its name is too long or is not valid text: rename it"
    return Upload(id=default_id(place), image=shown, problem=problem)


def is_under(path: PurePath, root: PurePath) -> bool:
    """The root `/` is the whole machine: on Windows, every drive and share."""
    return root.parts == (root.root,) or path.is_relative_to(root)

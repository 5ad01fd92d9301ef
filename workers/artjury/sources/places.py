"""A place is an absolute path or an address. It gives an upload its default id."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath, PurePosixPath
from urllib.parse import unquote

from artjury.sources.addresses import id_in, without_secrets
from artjury.sources.notices import Say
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


def told_apart(uploads: Iterable[Upload], collection: str, say: Say) -> Iterator[Upload]:
    """With ids of this collection. Two rows may name one picture, and each stays a work."""
    times: Counter[str] = Counter()
    for upload in uploads:
        id = id_in(collection, upload.id)
        times[id] += 1
        if times[id] == 2:
            shown = without_secrets(upload.source or upload.image)
            say(f"More than one row names {shown}. Each row is kept.")
        id += f"-{times[id]}" if times[id] > 1 else ""
        yield upload.model_copy(update={"id": id, "collection": collection})


def is_under(path: PurePath, root: PurePath) -> bool:
    """The root `/` is the whole machine: on Windows, every drive and share."""
    return root.parts == (root.root,) or path.is_relative_to(root)

"""The pictures that all workers share, in a folder or an S3 bucket."""

import hashlib
import os
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from obstore.exceptions import BaseError, PermissionDeniedError
from obstore.store import LocalStore, ObjectStore, S3Store

from artjury_contracts.failures import BadItem, Misconfigured, ServiceDown

_MARKER = "artjury"
_PAST_ANY_RENDITION = 2**24
_RIGHTS = (
    "It needs s3:GetObject, PutObject, DeleteObject and ListBucket: "
    "without the last, a missing key is denied too."
)


def bucket_at(url: str) -> S3Store:
    """Credentials come from the AWS_ variables or the machine's role. The runner retries."""
    # By default a whole body has 30 s, whatever its size. `client_options` would change that too,
    # but makes obstore ignore AWS_ALLOW_HTTP, AWS_PROXY_URL and the like.
    os.environ.setdefault("AWS_TIMEOUT", "1d")
    os.environ.setdefault("AWS_READ_TIMEOUT", "30s")
    return S3Store.from_url(url, retry_config={"max_retries": 0})


class ImageStore:
    def __init__(self, location: str) -> None:
        self._location = location
        self._objects: ObjectStore
        try:
            if location.startswith("s3://"):
                self._objects = bucket_at(location)
            else:
                self._objects = LocalStore(Path(location), mkdir=True)
        except (BaseError, OSError, ValueError) as error:
            raise Misconfigured(self._cause(error)) from error

    async def put_rendition(self, sha256: str, jpeg: bytes) -> None:
        with self._outages():
            await self._objects.put_async(_rendition_key(sha256), jpeg, use_multipart=False)

    async def rendition(self, sha256: str) -> bytes:
        """Raises `BadItem` if it was deleted."""
        with self._outages(), suppress(FileNotFoundError):
            # A range is one trip to obstore's threads, where a plain get is two.
            key = _rendition_key(sha256)
            return bytes(await self._objects.get_range_async(key, start=0, end=_PAST_ANY_RENDITION))
        await self.check_shared()
        raise BadItem("the rendition is no longer in the image store")

    async def put_original(self, id: str, original: Path) -> str:
        """Returns a key for `original`."""
        # The time is in the name, as S3 dates an object only to the second.
        key = f"{_originals_of(id)}/{time.time_ns()}x{uuid4().hex}"
        with self._outages():
            await self._objects.put_async(key, original)
        return key

    async def original(self, id: str, key: str) -> AsyncGenerator[bytes]:
        if not _is_original_of(id, key):
            raise BadItem("the stored original belongs to another id")
        with self._outages(), suppress(FileNotFoundError):
            async for chunk in await self._objects.get_async(key):
                yield chunk
            return
        await self.check_shared()
        raise BadItem("the original is no longer in the image store")

    async def delete_rendition(self, sha256: str) -> None:
        with self._outages(), suppress(FileNotFoundError):
            await self._objects.delete_async(_rendition_key(sha256))

    async def delete_original(self, id: str, key: str) -> None:
        """A key that is not one of this id's is left alone."""
        if _is_original_of(id, key):
            with self._outages(), suppress(FileNotFoundError):
                await self._objects.delete_async(key)

    async def delete_originals(self, id: str, *, before: float) -> None:
        with self._outages(), suppress(FileNotFoundError):
            for found in await self._objects.list(_originals_of(id)).collect_async():
                nanoseconds, dated, _ = found["path"].rpartition("/")[2].partition("x")
                if not dated or int(nanoseconds) / 1e9 < before:
                    await self._objects.delete_async(found["path"])

    async def mark(self) -> None:
        """The probe of those who write. It leaves the mark that readers look for."""
        with self._outages():
            await self._objects.put_async(_MARKER, b"1")

    async def check_shared(self) -> None:
        """The probe of those who read. It tells a deleted picture from the wrong folder."""
        with self._outages(), suppress(FileNotFoundError):
            await self._objects.head_async(_MARKER)
            return
        raise Misconfigured(
            f"Nothing has stored pictures in {self._location}. "
            "All workers need the same ARTJURY_IMAGES."
        )

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            # A folder that is full or read-only does not mend itself, as a bucket's network may.
            kind = Misconfigured if isinstance(self._objects, LocalStore) else ServiceDown
            raise kind(self._cause(error)) from error

    def _cause(self, error: Exception) -> str:
        cause = f"The image store {self._location} failed: {str(error).partition(chr(10))[0]}"
        denied = isinstance(error, PermissionDeniedError) and self._location.startswith("s3://")
        return f"{cause} {_RIGHTS}" if denied else cause


def _rendition_key(sha256: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}.jpg"


def _is_original_of(id: str, key: str) -> bool:
    folder, _, name = key.rpartition("/")
    return folder == _originals_of(id) and name.isalnum()


def _originals_of(id: str) -> str:
    return f"originals/{hashlib.sha256(id.encode()).hexdigest()}"

"""The pictures that all workers share, in a folder or an S3 bucket."""

import hashlib
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, S3Store

from artjury_contracts.failures import BadItem, Misconfigured, ServiceDown

_MARKER = "artjury"
_PAST_ANY_RENDITION = 2**24


def bucket_at(url: str) -> S3Store:
    """Credentials come from the AWS_ variables or the machine's role. The runner retries."""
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
        key = f"{_originals_of(id)}/{uuid4().hex}"
        with self._outages():
            await self._objects.put_async(key, original)
        return key

    async def original(self, id: str, key: str) -> AsyncGenerator[bytes]:
        if key.rpartition("/")[0] != _originals_of(id):
            raise BadItem("the stored original belongs to another id")
        with self._outages(), suppress(FileNotFoundError):
            async for chunk in await self._objects.get_async(key):
                yield chunk
            return
        await self.check_shared()
        raise BadItem("the original is no longer in the image store")

    async def delete_rendition(self, sha256: str, *, before: float) -> bool:
        """One written since `before` belongs to a later upload, and stays. Returns if it went."""
        key = _rendition_key(sha256)
        with self._outages(), suppress(FileNotFoundError):
            if (await self._objects.head_async(key))["last_modified"].timestamp() > before:
                return False
            await self._objects.delete_async(key)
        return True

    async def delete_originals(self, id: str, *, before: float) -> None:
        with self._outages(), suppress(FileNotFoundError):
            for found in await self._objects.list(_originals_of(id)).collect_async():
                if found["last_modified"].timestamp() <= before:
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
            raise ServiceDown(self._cause(error)) from error

    def _cause(self, error: Exception) -> str:
        return f"The image store {self._location} failed: {str(error).partition(chr(10))[0]}"


def _rendition_key(sha256: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}.jpg"


def _originals_of(id: str) -> str:
    return f"originals/{hashlib.sha256(id.encode()).hexdigest()}"

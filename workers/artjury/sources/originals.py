"""Getting at the file that an upload names, if it may name it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

from obstore.exceptions import BaseError, InvalidPathError, PermissionDeniedError

from artjury.settings.storage import IntakeSettings
from artjury.sources.addresses import STORED
from artjury.sources.download import Downloader, host_of
from artjury.sources.hosts import Hosts, Unanswered
from artjury.sources.places import is_under
from artjury.storage.images import ImageStore, bucket_at
from artjury_contracts.failures import BadItem, ServiceDown, TryFailed
from artjury_contracts.upload import Upload


class Originals:
    def __init__(self, settings: IntakeSettings, images: ImageStore) -> None:
        self._settings = settings
        self._images = images
        root = settings.root
        # Windows would resolve / to the current drive.
        self._root = root.resolve() if root and root != Path("/") else root
        self._downloader = Downloader(settings)
        self._hosts = Hosts()
        self._buckets = {name: bucket_at(f"s3://{name}") for name in settings.buckets}

    @asynccontextmanager
    async def open(self, upload: Upload) -> AsyncIterator[Path]:
        """What is fetched goes to a temporary file, so that large ones do not fill memory."""
        scheme, separator, rest = upload.image.partition("://")
        turn: AbstractAsyncContextManager[None] = nullcontext()
        match scheme.lower() if separator else None:
            case "http" | "https":
                turn = self._hosts.turn(host_of(upload.image))
                chunks = self._downloader.chunks(upload.image)
            case "s3":
                turn = self._hosts.turn(f"s3://{rest.partition('/')[0]}")
                chunks = self._from_bucket(rest)
            case None if upload.image.startswith(STORED):
                chunks = self._images.original(upload.id, upload.image.removeprefix(STORED))
            case None | "file":
                name = url2pathname(urlsplit(upload.image).path) if separator else upload.image
                yield self._local(name)
                return
            case _:
                raise BadItem("the image must be a path, an http(s) URL or an s3:// address")
        # The turn lasts until the file is done with, so that downloads cannot pile up on disk.
        async with turn:
            with TemporaryDirectory(prefix="artjury-") as folder:
                await self._save(chunks, path := Path(folder, "original"))
                yield path

    def _local(self, name: str) -> Path:
        if not self._root:
            raise BadItem("an upload may name a file only if ARTJURY_INTAKE__ROOT is set")
        try:
            path = (self._root / name).resolve()
            if not is_under(path, self._root):
                raise BadItem("the file is outside the intake root")
            size = path.stat().st_size
        except FileNotFoundError:
            raise BadItem("there is no such file") from None
        except (OSError, ValueError, RuntimeError) as error:
            raise BadItem(f"the file cannot be opened: {error}") from None
        if not path.is_file():
            raise BadItem("it is not a file")
        self._settings.check_size(size)
        return path

    async def _from_bucket(self, place: str) -> AsyncGenerator[bytes]:
        bucket, _, key = place.partition("/")
        if bucket not in self._buckets:
            raise BadItem(f"the bucket {bucket} is not in ARTJURY_INTAKE__BUCKETS")
        if not key.strip("/"):
            raise BadItem("the address names a bucket but no object")
        try:
            found = await self._buckets[bucket].get_async(key)
            self._settings.check_size(found.meta["size"])
            async for chunk in found:
                yield chunk
        except (FileNotFoundError, InvalidPathError, ValueError):
            raise BadItem(f"the bucket {bucket} has no such object") from None
        except PermissionDeniedError:
            raise TryFailed(
                f"the bucket {bucket} denies access to it. Reading needs s3:GetObject, "
                "and without s3:ListBucket a missing object is denied too"
            ) from None
        except BaseError as error:
            if "redirect" in str(error):
                cause = f"the bucket {bucket} is not in the region that AWS_REGION names"
                raise BadItem(cause) from None
            raise ServiceDown(f"S3 failed: {str(error).splitlines()[0]}") from None

    async def _save(self, chunks: AsyncGenerator[bytes], path: Path) -> None:
        try:
            async with asyncio.timeout(self._settings.timeout), aclosing(chunks):
                with path.open("wb") as file:
                    async for chunk in chunks:
                        self._settings.check_size(file.tell() + len(chunk))
                        file.write(chunk)
        except TimeoutError:
            raise Unanswered(f"the download took over {self._settings.timeout:g} s") from None
        except OSError as error:
            raise ServiceDown(f"a download cannot be saved: {error}") from error

    async def aclose(self) -> None:
        await self._downloader.close()

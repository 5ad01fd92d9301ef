"""Fetching a stranger's URL without letting it reach the private network."""

import socket
import time
from collections.abc import AsyncGenerator
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

from aiohttp import (
    AddrInfoType,
    ClientError,
    ClientResponse,
    ClientSession,
    ClientTimeout,
    DummyCookieJar,
    TCPConnector,
)
from yarl import URL

from artjury.settings.storage import IntakeSettings
from artjury.sources.addresses import is_public
from artjury.sources.hosts import Unanswered
from artjury_contracts.failures import BadItem, Throttled, TryFailed

_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 425)


class Downloader:
    def __init__(self, settings: IntakeSettings) -> None:
        self._settings = settings
        self._allowed_hosts = {host.lower() for host in settings.hosts}
        self._allowed = _session(TCPConnector(limit=0))
        self._guarded = _session(TCPConnector(limit=0, socket_factory=_public_socket))

    async def chunks(self, address: str) -> AsyncGenerator[bytes]:
        """Errors name the host alone, as the rest of a URL may hold a signature."""
        url = _checked(address)
        for _ in range(_MAX_REDIRECTS + 1):
            session = self._allowed if url.host in self._allowed_hosts else self._guarded
            try:
                async with session.get(url, allow_redirects=False) as response:
                    if response.status in _REDIRECTS and "Location" in response.headers:
                        url = _checked(response.headers["Location"], base=url)
                        continue
                    self._check(response)
                    async for chunk in response.content.iter_chunked(2**18):
                        yield chunk
                    return
            except _PrivateAddress:
                raise BadItem(
                    f"{url.host} has a private address, and is not in ARTJURY_INTAKE__HOSTS"
                ) from None
            except ValueError:
                raise BadItem("the address is not a valid URL") from None
            except ClientError as error:
                cause = error.strerror if isinstance(error, OSError) else None
                raise Unanswered(f"{url.host} failed: {cause or type(error).__name__}") from None
        raise BadItem(f"the address redirects more than {_MAX_REDIRECTS} times")

    def _check(self, response: ClientResponse) -> None:
        if (status := response.status) != 200:
            cause = f"{response.url.host} answered with status {status}"
            wait = _retry_after(response.headers.get("Retry-After", ""))
            if status == 429 or (status == 503 and wait is not None):
                raise Throttled(cause, wait=wait or 0)
            raise TryFailed(cause) if status >= 500 or status in _PASSING else BadItem(cause)
        self._settings.check_size(response.content_length or 0)

    async def close(self) -> None:
        await self._allowed.close()
        await self._guarded.close()


def host_of(address: str) -> str:
    return _checked(address).host_port_subcomponent or ""


def _retry_after(header: str) -> float | None:
    """It gives seconds or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        return max(0, round(mktime_tz(date) - time.time() if date else float(header)))
    return None


class _PrivateAddress(Exception):
    pass


def _public_socket(target: AddrInfoType) -> socket.socket:
    """Judges the very address being connected to, so a name cannot change after the check."""
    family, kind, protocol, _, address = target
    if not is_public(address[0]):
        raise _PrivateAddress
    return socket.socket(family, kind, protocol)


def _session(connector: TCPConnector) -> ClientSession:
    return ClientSession(
        connector=connector,
        cookie_jar=DummyCookieJar(),
        timeout=ClientTimeout(sock_connect=15),
        headers={"User-Agent": "artjury"},
    )


def _checked(address: str, base: URL | None = None) -> URL:
    try:
        # A signature covers the URL as it was written, so a well-formed one is not requoted.
        url = URL(
            address, encoded=address.isascii() and address.isprintable() and " " not in address
        )
        url = base.join(url) if base else url
        if url.scheme in ("http", "https") and url.host:
            return url
    except ValueError:
        pass
    raise BadItem("the address, or where it redirects to, is not a valid http(s) URL")

"""What the `image` of an upload may be, and what of it is safe to show."""

import hashlib
import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from artjury_contracts.evaluation import Image
from artjury_contracts.upload import DEFAULT_COLLECTION

STORED = "stored:"
"""An original that `submit` or `serve` has put in the image store."""

_RENDITION = re.compile(
    r"rendition:(?P<sha256>[0-9a-f]{64}):(?P<width>[1-9][0-9]{0,8})x(?P<height>[1-9][0-9]{0,8})"
)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_PARAMETERS = re.compile(r"[?#].*|;[^/;=?#]+=[^/?#]*", re.DOTALL)
_HOLDS_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"), ip_network("::/96"))


def id_in(collection: str, default_id: str) -> str:
    """The same place gives another id in another collection."""
    if collection == DEFAULT_COLLECTION:
        return default_id
    digest = hashlib.sha256(f"{collection}\n{default_id}".encode()).hexdigest()[:12]
    return f"{default_id.rpartition('-')[0]}-{digest}"


def rendition_address(image: Image) -> str:
    """Has a picture evaluated again, exactly as it was seen the first time."""
    return f"rendition:{image.sha256}:{image.width}x{image.height}"


def rendition_at(address: str) -> Image | None:
    found = _RENDITION.fullmatch(address)
    return Image.model_validate(found.groupdict()) if found else None


def without_secrets(address: str) -> str:
    """A URL with no password and no parameters, since a signature may go by any name."""
    if not address.lower().startswith(("http://", "https://", "s3://")):
        return address
    return _PARAMETERS.sub("", _USER.sub("", address, count=1))


def is_public(ip: str) -> bool:
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _HOLDS_IPV4):
            address = IPv4Address(int(address) & 0xFFFFFFFF)
        elif address.is_site_local:
            return False
        else:
            address = address.sixtofour or address
    return address.is_global and not address.is_multicast

"""Some phones and scanners leave out a JPEG's end marker. That is not a truncated file."""

import io
import re
from collections.abc import Iterator

from PIL import Image

_END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_FRAMES = (0xC0, 0xC1, 0xC2)
_SCAN = 0xDA
# Noise after every restart marker, for a file that breaks off just before one.
_NOISE = b"".join(
    bytes([*range(254, 30, -7), 0xFF, restart]) for restart in [*range(0xD0, 0xD8)] * 2
)


def with_end_marker(jpeg: bytes) -> bytes | None:
    """None unless every pixel is there.

    A decoder paints grey what is missing before the marker, and says nothing. So noise is put
    there too: if no pixel changes, the decoder needed nothing more.
    """
    unpadded = jpeg.rstrip(b"\0")
    if len(jpeg) - len(unpadded) > 512:  # A download that broke off in a file of its full size.
        jpeg = unpadded + b"\0"
    jpeg = jpeg.removesuffix(b"\xff")
    try:
        whole = _has_every_scan(jpeg) and _pixels(jpeg + _END) == _pixels(jpeg + _NOISE + _END)
    except (OSError, IndexError):
        return None
    return jpeg + _END if whole else None


def _pixels(jpeg: bytes) -> bytes:
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
        picture.draft(None, (2048, 2048))
        return picture.tobytes()


def _has_every_scan(jpeg: bytes) -> bool:
    """Whether the last bit of each coefficient of each component has had its scan."""
    missing: set[tuple[int, int]] = set()
    for marker, content in _segments(jpeg):
        if marker in _FRAMES:
            missing = {(component, index) for component in content[6::3] for index in range(64)}
        elif marker == _SCAN and content[-1] % 16 == 0:
            indices = range(content[-3], content[-2] + 1)
            missing -= {(component, index) for component in content[1:-3:2] for index in indices}
    return not missing


def _segments(jpeg: bytes) -> Iterator[tuple[int, bytes]]:
    position = 2
    while found := _MARKER.search(jpeg, position):
        position = found.start(2) + max(int.from_bytes(found[2]), 2)
        yield found[1][0], jpeg[found.end() : position]

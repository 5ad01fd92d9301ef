"""The boxes of an ISO media file (ISO/IEC 14496-12), in which AVIF and JPEG XL are wrapped."""

from collections.abc import Iterator


def boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each box's type and content. The last may be cut short."""
    start = 0
    while start + 8 <= len(data):
        size, header = int.from_bytes(data[start : start + 4]), 8
        if size == 1:
            size, header = int.from_bytes(data[start + 8 : start + 16]), 16
        end = start + size if size >= header else len(data)
        yield data[start + 4 : start + 8], data[start + header : end]
        start = end


def box(data: bytes, *kinds: bytes) -> bytes:
    """The content of the first of any of these types, or nothing."""
    return next((content for kind, content in boxes(data) if kind in kinds), b"")

"""Refuses a picture that would take more memory than there is, before it is decoded."""

from contextlib import suppress
from pathlib import Path

from PIL import Image

from artjury_contracts.failures import BadItem

MAX_BYTES = 4 * 2**30

# At the decoder's peak, measured on RGB pictures. Most formats take the 4 of the picture itself.
_BYTES_A_PIXEL = {
    "JPEG": 6,
    "MPO": 6,
    "WEBP": 16,
    "AVIF": 10,
    "HEIF": 8,
    "JPEG2000": 20,
    "JPEG XL": 8,
}
_CONTROL_GROUPS = (
    ("memory.max", "memory.stat", "anon"),
    ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
)


def check_memory(picture: Image.Image, control_group: Path = Path("/sys/fs/cgroup")) -> None:
    """A container that passes its limit is killed whole, with every other picture in it."""
    plain = 1 if picture.mode in ("1", "L", "P") else 4
    needed = picture.width * picture.height * _BYTES_A_PIXEL.get(picture.format or "", plain)
    if needed > (room := min(MAX_BYTES, _room_in(control_group))):
        raise BadItem(
            f"the {picture.format} picture of {picture.width} x {picture.height} needs about "
            f"{needed // 2**20:,} MB of memory, and may have {max(room, 0) // 2**20:,} MB: "
            "save it smaller, or as a JPEG that is not progressive"
        )


def _room_in(group: Path) -> int:
    for limit, statistics, used in _CONTROL_GROUPS:
        with suppress(OSError, ValueError, KeyError):  # No such group, or one without a limit.
            counts = dict(line.split() for line in (group / statistics).read_text().splitlines())
            return int((group / limit).read_text()) - int(counts[used])
    return MAX_BYTES

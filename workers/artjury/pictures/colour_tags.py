"""Finds a colour space that is given by the numbers of ITU-T H.273, as phones and cameras do."""

from typing import BinaryIO, NamedTuple

from PIL import Image

from artjury.pictures.boxes import box, boxes

PQ, HLG = 16, 18
_SRGB_PRIMARIES = (0, 1, 2, 3)
# Browsers show the curves of television, and "unspecified", as sRGB's.
_SRGB_CURVES = (0, 1, 2, 3, 6, 13, 14, 15)
_HEADER_BYTES = 2**20


class ColourTags(NamedTuple):
    primaries: int
    transfer: int


def colour_tags(picture: Image.Image, file: BinaryIO) -> ColourTags | None:
    """None for sRGB, and where an ICC profile says it as well. No profile can do that for HDR."""
    profile = picture.info.get("icc_profile") or b""
    tags = _in_file(picture, file) or _in_profile(profile)
    if not tags or tags.transfer in (PQ, HLG):
        return tags
    is_srgb = tags.primaries in _SRGB_PRIMARIES and tags.transfer in _SRGB_CURVES
    return None if profile or is_srgb else tags


def _in_file(picture: Image.Image, file: BinaryIO) -> ColourTags | None:
    if nclx := picture.info.get("nclx_profile"):
        return ColourTags(nclx["color_primaries"], nclx["transfer_characteristics"])
    if picture.format not in ("AVIF", "PNG"):
        return None
    file.seek(0)
    start = file.read(_HEADER_BYTES)
    return _in_avif(start) if picture.format == "AVIF" else _in_png(start)


def _in_png(data: bytes) -> ColourTags | None:
    start = 8
    while (kind := data[start + 4 : start + 8]) not in (b"IDAT", b""):
        if kind == b"cICP":
            return ColourTags(*data[start + 8 : start + 10])
        start += 12 + int.from_bytes(data[start : start + 4])
    return None


def _in_avif(data: bytes) -> ColourTags | None:
    """Those of the primary item: a gain map or a thumbnail has tags of its own."""
    meta = box(data, b"meta")[4:]
    listed = list(boxes(box(box(meta, b"iprp"), b"ipco")))
    primary = int.from_bytes(box(meta, b"pitm")[4:])
    for number in _properties_of(primary, box(box(meta, b"iprp"), b"ipma")):
        kind, content = listed[number - 1]
        if kind == b"colr" and content.startswith(b"nclx"):
            return ColourTags(int.from_bytes(content[4:6]), int.from_bytes(content[6:8]))
    return None


def _properties_of(item: int, associations: bytes) -> list[int]:
    start = 8
    while start < len(associations):
        id_bytes, number_bytes = 4 if associations[0] else 2, 1 + associations[3] % 2
        first = start + id_bytes + 1
        end = first + associations[first - 1] * number_bytes
        if int.from_bytes(associations[start : start + id_bytes]) == item:
            # The highest bit only says that the property is essential.
            return [
                int.from_bytes(associations[at : at + number_bytes]) % 2 ** (8 * number_bytes - 1)
                for at in range(first, end, number_bytes)
            ]
        start = end
    return []


def _in_profile(profile: bytes) -> ColourTags | None:
    """Since ICC 4.4 a profile may hold the numbers too, as those of JPEG XL do."""
    count = min(int.from_bytes(profile[128:132]), 100)
    for start in range(132, 132 + 12 * count, 12):
        if profile[start : start + 4] == b"cicp":
            at = int.from_bytes(profile[start + 4 : start + 8]) + 8
            return ColourTags(*profile[at : at + 2].ljust(2, b"\x02"))
    return None

"""From any depth, palette, transparency and colour profile to opaque 8-bit sRGB."""

import io
from collections.abc import Callable
from functools import lru_cache
from typing import cast

from PIL import Image, ImageCms
from PIL.TiffImagePlugin import BITSPERSAMPLE, PHOTOMETRIC_INTERPRETATION, TiffImageFile

from artjury.pictures.colour_tags import ColourTags

Flatten = Callable[[Image.Image], Image.Image]


def flattener(picture: Image.Image) -> Flatten:
    """What makes any part of this picture opaque and 8 bits deep, in its own colour space."""
    if picture.mode.startswith("I;16"):
        levels = _grey_levels(picture)
        return lambda part: part.convert("I").point(levels, "L")
    if picture.mode in ("I", "F"):
        scale = 255 / _white_level(picture)
        return lambda part: part.convert("F").point(lambda v: v * scale + 0.5).convert("L")
    if picture.has_transparency_data:
        return _onto_white
    if picture.mode in ("L", "RGB", "CMYK", "LAB"):
        return lambda part: part
    return lambda part: part.convert("RGB")


def _grey_levels(picture: Image.Image) -> list[int]:
    """Pillow's own conversion clips at 255, which turns a 16-bit scan white."""
    tags = dict(picture.tag_v2) if isinstance(picture, TiffImageFile) else {}
    white = 2 ** tags.get(BITSPERSAMPLE, (16,))[0] - 1
    levels = [min((level * 255 + white // 2) // white, 255) for level in range(2**16)]
    if tags.get(PHOTOMETRIC_INTERPRETATION) == 0:
        levels = [255 - level for level in levels]
    if "transparency" in picture.info:
        levels[picture.info["transparency"]] = 255
    return levels


def _white_level(picture: Image.Image) -> float:
    """32-bit files do not state their range: take the smallest usual one that nearly holds them."""
    brightest = cast(float, picture.getextrema()[1])
    return next((white for white in (1, 255, 65535) if brightest < 2 * white), 2**31 - 1)


def _onto_white(part: Image.Image) -> Image.Image:
    grey = part.mode in ("L", "LA")
    layer = part.convert("LA" if grey else "RGBA")
    paper = Image.new("L" if grey else "RGB", part.size, "white")
    paper.paste(layer, mask=layer)
    return paper


def to_srgb(picture: Image.Image, profile: bytes | None, tags: ColourTags | None) -> Image.Image:
    if tags:
        from artjury.pictures.tagged_colour import tagged_to_srgb  # It needs numpy.

        return tagged_to_srgb(picture, tags)
    transform = _transform(profile, picture.mode) if profile and picture.mode != "LAB" else None
    return transform.apply(picture) if transform else picture.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Like a browser, ignore a profile that is damaged or is for another colour space."""
    try:
        return ImageCms.buildTransform(
            ImageCms.getOpenProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # Without its one-pixel cache, a transform can be shared between threads.
            ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except ImageCms.PyCMSError:
        return None

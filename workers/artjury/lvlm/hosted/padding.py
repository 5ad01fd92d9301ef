"""Pads the renditions that a model would refuse or crop."""

import io

from PIL import Image, ImageOps

_SHORTEST_SIDE = 32
"""DashScope refuses a side under 10 px, and a ratio over 200 to 1."""
_GREY = (122, 116, 104)
"""CLIP's mean colour, which LLaVA was trained to take for padding."""


def padded(jpeg: bytes, square: bool) -> bytes:
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        least = max(_SHORTEST_SIDE, *(image.size if square else (0,)))
        if min(image.size) >= least:
            return jpeg
        across, down = (max(least - side, 0) for side in image.size)
        border = (across // 2, down // 2, across - across // 2, down - down // 2)
        ImageOps.expand(image, border, _GREY).save(file := io.BytesIO(), "JPEG", quality=90)
        return file.getvalue()

"""A picture that is known to be good, for telling a broken model from a bad item."""

from io import BytesIO

from PIL import Image


def blank_rendition() -> bytes:
    Image.new("RGB", (64, 64), "grey").save(jpeg := BytesIO(), "JPEG")
    return jpeg.getvalue()

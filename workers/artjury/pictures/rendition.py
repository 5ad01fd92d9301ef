"""The rendition: upright, sRGB, without metadata, never enlarged and never cropped."""

import hashlib
import io
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

from PIL import ExifTags
from PIL import Image as Pillow

from artjury.pictures.colour import flattener, to_srgb
from artjury.pictures.colour_tags import colour_tags
from artjury.pictures.formats import open_picture
from artjury.pictures.jpeg_end import with_end_marker
from artjury.pictures.memory import check_memory
from artjury_contracts.evaluation import Image
from artjury_contracts.failures import BadItem

LONG_SIDE = 800
QUALITY = 90

# A picture is decoded whole, at 4 bytes a pixel or more, so the large ones take turns. A lock
# would not do: the allocator keeps what each thread has freed for that thread.
_LARGE_PIXELS = 30_000_000
_LARGE = ThreadPoolExecutor(1, "large-pictures")
_BAND_PIXELS = 2_000_000
_JPEGS = ("JPEG", "MPO")

_TO_UPRIGHT = {
    2: Pillow.Transpose.FLIP_LEFT_RIGHT,
    3: Pillow.Transpose.ROTATE_180,
    4: Pillow.Transpose.FLIP_TOP_BOTTOM,
    5: Pillow.Transpose.TRANSPOSE,
    6: Pillow.Transpose.ROTATE_270,
    7: Pillow.Transpose.TRANSVERSE,
    8: Pillow.Transpose.ROTATE_90,
}


class Rendition(NamedTuple):
    jpeg: bytes
    image: Image


def render(original: Path | bytes) -> Rendition:
    """Blocks, and is safe on many threads. Raises `BadItem` with the cause."""
    with _opened(original) as file:
        picture = open_picture(file)
        if _takes_turns(picture):
            return _LARGE.submit(_decode, picture, file).result()
        return _decode(picture, file)


def is_large(original: Path) -> bool:
    """Whether decoding it takes hundreds of megabytes. Reads the header only."""
    with _opened(original) as file:
        return _takes_turns(open_picture(file))


def _takes_turns(picture: Pillow.Image) -> bool:
    streamed = picture.format in _JPEGS and not picture.info.get("progressive")
    return picture.width * picture.height > _LARGE_PIXELS and not streamed


def _decode(picture: Pillow.Image, file: BinaryIO, *, may_mend: bool = True) -> Rendition:
    if _takes_turns(picture):
        check_memory(picture)
    try:
        return _render(picture, file)
    except MemoryError:
        raise
    except Exception as error:  # Decoders raise nearly every type on a damaged file.
        file.seek(0)
        if may_mend and picture.format in _JPEGS and (whole := with_end_marker(file.read())):
            return _decode(open_picture(mended := io.BytesIO(whole)), mended, may_mend=False)
        raise BadItem(f"the {picture.format} file is truncated or damaged: {error}") from None
    finally:
        picture.close()


def _opened(original: Path | bytes) -> BinaryIO:
    if isinstance(original, bytes):
        return io.BytesIO(original)
    try:
        return original.open("rb")
    except OSError as error:
        raise BadItem(f"the file cannot be read: {error.strerror}") from None


def _render(picture: Pillow.Image, file: BinaryIO) -> Rendition:
    if picture.format == "JPEG XL":
        picture.load()  # Its decoder turns it upright, which may swap its sides.
    width, height = picture.size
    small = _shrink(picture)
    small = to_srgb(small, picture.info.get("icc_profile"), colour_tags(picture, file))
    orientation = _orientation(picture)
    if orientation in _TO_UPRIGHT:
        small = small.transpose(_TO_UPRIGHT[orientation])
    if orientation in (5, 6, 7, 8):
        width, height = height, width
    small.info.clear()
    small.save(buffer := io.BytesIO(), "JPEG", quality=QUALITY)
    jpeg = buffer.getvalue()
    digest = hashlib.sha256(jpeg).hexdigest()
    return Rendition(jpeg, Image(sha256=digest, width=width, height=height))


def _shrink(picture: Pillow.Image) -> Pillow.Image:
    """Average blocks of 2^n pixels a side, then resample what is left.

    A JPEG decoder does that averaging almost for free. Every other format takes the same two
    steps, so that a painting's rendition does not depend on how it was saved.
    """
    width, height = picture.size
    excess = max(width / LONG_SIDE, height / LONG_SIDE, 1)
    size = max(round(width / excess), 1), max(round(height / excess), 1)
    block = 2 ** int(math.log2(excess))
    left = block
    if picture.format in _JPEGS:
        drafted = picture.draft(None, (max(width // block, 1), max(height // block, 1)))
        left //= round(width / drafted[1][2]) if drafted else 1
    picture.load()
    box = (0, 0, width / block, height / block)
    return _average(picture, left).resize(size, Pillow.Resampling.LANCZOS, box)


def _average(picture: Pillow.Image, block: int) -> Pillow.Image:
    """Band by band, so that a huge scan is never held twice."""
    flatten = flattener(picture)
    width, height = picture.size
    rows = block * max(_BAND_PIXELS // (width * block), 1)
    if rows >= height:
        return flatten(picture).reduce(block)
    mode = flatten(picture.crop((0, 0, 1, 1))).mode
    whole = Pillow.new(mode, (math.ceil(width / block), math.ceil(height / block)))
    for top in range(0, height, rows):
        band = picture.crop((0, top, width, min(top + rows, height)))
        whole.paste(flatten(band).reduce(block), (0, top // block))
    return whole


def _orientation(picture: Pillow.Image) -> object:
    """Read it after the pixels: the TIFF and HEIC decoders apply it themselves, and clear it."""
    try:
        return picture.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Viewers show a picture whose EXIF block is damaged as it is stored.
        return None

"""Which files are pictures. They are known by their content, never by their ending."""

import warnings
from itertools import islice
from typing import BinaryIO

from PIL import ExifTags, Image, ImageSequence, PngImagePlugin, UnidentifiedImageError
from pillow_heif import register_heif_opener

from artjury_contracts.failures import BadItem

MAX_PIXELS = 250_000_000
MAX_SIDE = 1_000_000
ENDINGS = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".jp2", ".j2k", ".jpx", ".jpf", ".gif", ".bmp"),
}

# Pillow would also open EPS, by running Ghostscript, and dozens of formats that nobody sends.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000", "GIF", "BMP")
_NAMES = "JPEG, PNG, TIFF, WebP, AVIF, HEIC, JPEG 2000, GIF or BMP"
_TOO_LARGE = f"the picture is over {MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE:,} px a side"

register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Photoshop's editing history and printers' profiles can pass the default of 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = 32 * 2**20
# Its warnings are of sizes that are refused below, and of damaged metadata that is not used.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


def format_of(start: bytes) -> str | None:
    """The format that a file's first 16 bytes announce."""
    for name in _FORMATS:
        if name not in Image.OPEN:
            Image.init()
        accepts = Image.OPEN[name][1]
        if accepts and accepts(start):
            return name
    return None


def open_picture(file: BinaryIO) -> Image.Image:
    """Reads the header only, so that a picture past the limit costs no memory."""
    start = file.read(16)
    if not start:
        raise BadItem("the file is empty")
    kind = format_of(start)
    if kind is None:
        raise BadItem(f"the file is not a picture in {_NAMES} format")
    try:
        picture = Image.open(file, formats=_FORMATS)
        only_previews = kind == "TIFF" and not _seek_past_previews(picture)
    except Image.DecompressionBombError:
        raise BadItem(_TOO_LARGE) from None
    except UnidentifiedImageError:
        raise BadItem(f"the {kind} file is truncated, damaged or of an unusual kind") from None
    except Exception as error:  # Decoders raise nearly every type on a damaged file.
        raise BadItem(f"the {kind} file is truncated or damaged: {error}") from None
    if only_previews:
        raise BadItem("the file is a camera's raw file: export it as JPEG or TIFF")
    if picture.width * picture.height > MAX_PIXELS or max(picture.size) > MAX_SIDE:
        raise BadItem(f"{_TOO_LARGE}: it is {picture.width} x {picture.height}")
    return picture


def _seek_past_previews(tiff: Image.Image) -> bool:
    """Scanners may put a thumbnail first. A raw file is a TIFF with nothing else to read."""
    pages = islice(ImageSequence.Iterator(tiff), 16)
    return any(not page.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1 for page in pages)

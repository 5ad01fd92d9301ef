"""Which files are pictures. They are known by their content, never by their ending."""

import warnings
from functools import cache
from importlib import import_module
from itertools import islice
from typing import BinaryIO

from PIL import ExifTags, Image, ImageSequence, PngImagePlugin, UnidentifiedImageError

from artjury_contracts.failures import BadItem

MAX_PIXELS = 250_000_000
MAX_SIDE = 1_000_000

# Pillow would also open EPS, by running Ghostscript, and dozens of formats that nobody sends.
# A plugin is imported only once those above it have turned a file down.
_PLUGINS = {
    "JPEG": "PIL.JpegImagePlugin",
    "PNG": "PIL.PngImagePlugin",
    "TIFF": "PIL.TiffImagePlugin",
    "WEBP": "PIL.WebPImagePlugin",
    "GIF": "PIL.GifImagePlugin",
    "BMP": "PIL.BmpImagePlugin",
    "JPEG2000": "PIL.Jpeg2KImagePlugin",
    "JPEG XL": "artjury.pictures.jpeg_xl",
    "AVIF": "PIL.AvifImagePlugin",
    "HEIF": "artjury.pictures.heif",
}
_NAMES = "JPEG, PNG, TIFF, WebP, AVIF, HEIC, JPEG XL, JPEG 2000, GIF or BMP"
_TOO_LARGE = f"the picture is over {MAX_PIXELS // 10**6} megapixels, or {MAX_SIDE:,} px a side"

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
# Photoshop's editing history and printers' profiles can pass the default of 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = 32 * 2**20
# Its warnings are of sizes that are refused below, and of damaged metadata that is not used.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


@cache
def _loaded(name: str) -> str:
    import_module(_PLUGINS[name])
    return name


def format_of(start: bytes) -> str | None:
    """The format that a file's first 16 bytes announce."""
    for name in map(_loaded, _PLUGINS):
        accepts = Image.OPEN[name][1]
        if accepts and accepts(start):
            return name
    return None


def open_picture(file: BinaryIO) -> Image.Image:
    """Reads the header only, so that a picture past the limit costs no memory."""
    start = file.read(64)
    if (kind := format_of(start[:16])) is None:
        raise BadItem(_what_else(start))
    # AVIF and HEIC files may begin alike.
    formats = (kind, _loaded("HEIF")) if kind == "AVIF" else (kind,)
    try:
        picture = Image.open(file, formats=formats)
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


def _what_else(start: bytes) -> str:
    if not start:
        return "the file is empty"
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"<!doctype html", b"<html")):
        return "the file is a saved web page, not a picture"
    return f"the file is not a picture in {_NAMES} format"


def _seek_past_previews(tiff: Image.Image) -> bool:
    """Scanners may put a thumbnail first. A raw file is a TIFF with nothing else to read."""
    pages = islice(ImageSequence.Iterator(tiff), 16)
    return any(not page.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1 for page in pages)

"""Importing this teaches Pillow JPEG XL.

pillow-jxl-plugin decodes a whole picture on opening it, before its size can be checked. So the
size is read here, from the header of ISO/IEC 18181-1, and the plugin is asked only for pixels.
"""

import io
from typing import Any

from PIL import ExifTags, Image, ImageFile

from artjury.pictures.boxes import boxes

_BARE = b"\xff\x0a"
_WRAPPED = b"\0\0\0\x0cJXL \r\n\x87\n"
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JpegXlFile(ImageFile.ImageFile):
    format = "JPEG XL"

    def _open(self) -> None:
        assert self.fp
        self._data = self.fp.read()
        self._size, self._mode = _size(self._data), "RGB"

    def load(self) -> Any:
        if self._data:
            from pillow_jxl.JpegXLImagePlugin import JXLImageFile

            decoded: Any = JXLImageFile(io.BytesIO(self._data))
            decoded.load()
            self.im, self._mode, self._size = decoded.im, decoded.mode, decoded.size
            self.info, self._data = decoded.info, b""
            if not decoded.jpeg:  # The decoder has turned it upright, whatever its EXIF says.
                self.getexif().pop(ExifTags.Base.Orientation, None)
        return Image.Image.load(self)


def _size(data: bytes) -> tuple[int, int]:
    if data.startswith(_WRAPPED):
        kind, content = next(one for one in boxes(data) if one[0] in (b"jxlc", b"jxlp"))
        data = content[4:] if kind == b"jxlp" else content
    bits = int.from_bytes(data[2:11], "little")

    def take(count: int) -> int:
        nonlocal bits
        value, bits = bits & ((1 << count) - 1), bits >> count
        return value

    def side() -> int:
        return 8 * (take(5) + 1) if in_eighths else take((9, 13, 18, 30)[take(2)]) + 1

    in_eighths = take(1)
    height = side()
    if ratio := take(3):
        return height * _RATIOS[ratio - 1][0] // _RATIOS[ratio - 1][1], height
    return side(), height


Image.register_open("JPEG XL", JpegXlFile, lambda start: start.startswith((_BARE, _WRAPPED)))

"""The square of pixels that a network reads. No picture is ever cropped to fit it."""

import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image


class Canvas(NamedTuple):
    side: int
    resampling: Image.Resampling
    stretch: bool
    """Whether a picture fills the square, or keeps its proportions and leaves zeros beside it."""

    @property
    def shape(self) -> tuple[int, int, int]:
        """Pillow's own layout: red, green, blue and a spare byte that means nothing."""
        return self.side, self.side, 4

    def fitted(self, size: tuple[int, int]) -> tuple[int, int]:
        if self.stretch:
            return self.side, self.side
        width, height = (max(1, round(length * self.side / max(size))) for length in size)
        return width, height

    def fit(self, picture: Image.Image) -> Image.Image:
        size = self.fitted(picture.size)
        return picture if size == picture.size else picture.resize(size, self.resampling)

    def decode_into(self, jpeg: bytes, pixels: NDArray[np.uint8]) -> None:
        """Put the fitted picture at the top left of `pixels`, and zeros in the rest."""
        picture: Image.Image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        picture = self.fit(picture if picture.mode == "RGB" else picture.convert("RGB"))
        picture.load()
        # `np.asarray` would repack the pixels while it holds the GIL, and stall every other core.
        mapped = Image.frombuffer("RGBX", (self.side, self.side), pixels, "raw", "RGBX", 0, 1)
        mapped.im.paste(picture.im, (0, 0, *picture.size))
        pixels[picture.height :] = 0
        pixels[: picture.height, picture.width :] = 0

"""The square of pixels that a network reads."""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image


class Canvas(NamedTuple):
    side: int
    fit: Callable[[Image.Image], Image.Image]

    @property
    def shape(self) -> tuple[int, int, int]:
        """Pillow's own layout: red, green, blue and a spare byte that means nothing."""
        return self.side, self.side, 4

    def paint(self, jpeg: bytes, pixels: NDArray[np.uint8]) -> None:
        """Put the fitted picture at the top left of `pixels`, and zeros in the rest."""
        picture: Image.Image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
        picture = self.fit(picture if picture.mode == "RGB" else picture.convert("RGB"))
        picture.load()
        # `np.asarray` would repack the pixels while it holds the GIL, and so starve a GPU.
        mapped = Image.frombuffer("RGBX", (self.side, self.side), pixels.data, "raw", "RGBX", 0, 1)
        mapped.im.paste(picture.im, (0, 0, *picture.size))
        pixels[picture.height :] = 0
        pixels[: picture.height, picture.width :] = 0

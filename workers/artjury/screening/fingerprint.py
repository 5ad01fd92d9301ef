"""What is kept of a picture to find its copies: a code to search by, and a thumbnail to confirm."""

import base64
from typing import NamedTuple, Self

import cv2
import numpy as np

from artjury.screening.cues import Floats, Pixels, shrink

CODE_BYTES = 64
SIDE, COLOUR_SIDE = 40, 10
BYTES = CODE_BYTES + SIDE**2 + 2 * COLOUR_SIDE**2


class Fingerprint(NamedTuple):
    code: bytes
    """The signs of the centred embedding. Alike pictures differ in few bits."""
    tones: Pixels
    colours: Pixels

    @classmethod
    def of(cls, pixels: Pixels, centred: Floats) -> Self:
        thumbnail = cv2.cvtColor(shrink(pixels, SIDE, SIDE), cv2.COLOR_RGB2YCrCb).astype(np.uint8)
        code = np.packbits(centred[: 8 * CODE_BYTES] > 0).tobytes()
        return cls(code, thumbnail[..., 0], shrink(thumbnail, COLOUR_SIDE, COLOUR_SIDE)[..., 1:])

    @classmethod
    def parse(cls, text: str) -> Self:
        packed = base64.b64decode(text)
        tones, colours = np.split(np.frombuffer(packed, np.uint8, offset=CODE_BYTES), [SIDE**2])
        return cls(
            packed[:CODE_BYTES], tones.reshape(SIDE, SIDE), colours.reshape(COLOUR_SIDE, -1, 2)
        )

    def text(self) -> str:
        return base64.b64encode(self.code + self.tones.tobytes() + self.colours.tobytes()).decode()


def code_in(text: str) -> bytes:
    """Without decoding the rest."""
    return base64.b64decode(text[: 4 * (CODE_BYTES // 3 + 1)])[:CODE_BYTES]

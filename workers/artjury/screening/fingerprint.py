"""What is kept of a picture to find its copies: a code to search by, and a thumbnail to confirm."""

import base64
from typing import NamedTuple, Self

import cv2
import numpy as np

from artjury.screening.cues import Floats, Pixels, shrink

CODE_BYTES = 64
SIDE, COLOUR_SIDE = 40, 10
_HEAD_BYTES = CODE_BYTES + 5
BYTES = _HEAD_BYTES + SIDE**2 + 2 * COLOUR_SIDE**2


class Fingerprint(NamedTuple):
    code: bytes
    """The signs of the centred embedding. Alike pictures differ in few bits."""
    size: int
    """How many pixels the original has."""
    tones: Pixels
    colours: Pixels

    @classmethod
    def of(cls, pixels: Pixels, centred: Floats, size: int) -> Self:
        thumbnail = cv2.cvtColor(shrink(pixels, SIDE, SIDE), cv2.COLOR_RGB2YCrCb).astype(np.uint8)
        code = np.packbits(centred[: 8 * CODE_BYTES] > 0).tobytes()
        return cls(
            code, size, thumbnail[..., 0], shrink(thumbnail, COLOUR_SIDE, COLOUR_SIDE)[..., 1:]
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        packed = base64.b64decode(text)
        tones, colours = np.split(np.frombuffer(packed, np.uint8, offset=_HEAD_BYTES), [SIDE**2])
        return cls(*head_of(text), tones.reshape(SIDE, SIDE), colours.reshape(COLOUR_SIDE, -1, 2))

    def text(self) -> str:
        head = self.code + self.size.to_bytes(_HEAD_BYTES - CODE_BYTES)
        return base64.b64encode(head + self.tones.tobytes() + self.colours.tobytes()).decode()


def head_of(text: str) -> tuple[bytes, int]:
    """The code and the size, without decoding the rest."""
    head = base64.b64decode(text[: _HEAD_BYTES // 3 * 4])
    return head[:CODE_BYTES], int.from_bytes(head[CODE_BYTES:])

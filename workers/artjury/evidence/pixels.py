"""The small copy of a rendition that every measurement reads."""

import io
import math
from dataclasses import dataclass
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from artjury_contracts.evidence import Place

Map = NDArray[Any]

# Every copy has this area, so that a share of edges means the same in any format.
_SIDE = 128
_NARROWEST, _LONGEST = 32, 512

# At this size, OpenCV's threads spend longer waiting for each other than working.
cv2.setNumThreads(0)


@dataclass(frozen=True)
class Pixels:
    aspect: float
    rgb: Map
    lab: Map
    dx: Map
    """The change of `lab` from one pixel to the next, rightwards."""
    dy: Map
    edges: Map
    """The size of that change."""

    @classmethod
    def of(cls, jpeg: bytes) -> Self:
        picture = Image.open(io.BytesIO(jpeg))
        aspect = picture.width / picture.height
        width, height = (
            min(max(round(_SIDE * math.sqrt(ratio)), _NARROWEST), _LONGEST)
            for ratio in (aspect, 1 / aspect)
        )
        drafted = picture.draft("RGB", (width, height))
        box = drafted[1] if drafted else None
        small = picture.convert("RGB").resize((width, height), Image.Resampling.HAMMING, box)
        rgb = np.asarray(small)
        lab = to_lab(rgb)
        dx, dy = gradients(lab)
        return cls(aspect, rgb, lab, dx, dy, length(cv2.magnitude(dx, dy)))

    @property
    def tones(self) -> Map:
        return self.lab[..., 0]


def to_lab(rgb: Map) -> Map:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def gradients(values: Map) -> tuple[Map, Map]:
    return cv2.Scharr(values, -1, 1, 0, scale=1 / 32), cv2.Scharr(values, -1, 0, 1, scale=1 / 32)


def length(vectors: Map) -> Map:
    """Of each pixel's three channels."""
    return cv2.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3))))


def shrink(values: Map, side: int) -> Map:
    """To a square grid of means."""
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_AREA)


def place_of(weights: Map) -> Place:
    """The centre of these weights, and how widely they lie around it."""
    (x, across), (y, down) = (_moments(weights.sum(axis) + 1e-9) for axis in (0, 1))
    return Place(x=rounded(x), y=rounded(y), spread=rounded(math.sqrt(across + down)))


def _moments(weights: Map) -> tuple[float, float]:
    places, total = (np.arange(len(weights)) + 0.5) / len(weights), weights.sum()
    mean = weights @ places / total
    return mean, weights @ (places - mean) ** 2 / total


def rounded(value: Any, digits: int = 3) -> float:
    return round(float(value), digits)

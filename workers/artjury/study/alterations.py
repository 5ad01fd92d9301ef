"""Faults put into a painting on purpose, to see whether the next step is about them.

The rules were tuned on other methods than these.
"""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from artjury.evidence.pixels import Map, to_lab
from artjury.pictures.rendition import QUALITY
from artjury_contracts.evidence import About

Alteration = Callable[[Map], Map]


def altered(jpeg: bytes, alteration: Alteration) -> bytes:
    pixels = alteration(np.asarray(Image.open(io.BytesIO(jpeg)).convert("RGB")))
    picture = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    picture.save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    return file.getvalue()


def mirror(rgb: Map) -> Map:
    return rgb[:, ::-1]


def _haze(rgb: Map) -> Map:
    return 0.5 * rgb + 0.5 * 190


def _halve_lightness_range(rgb: Map) -> Map:
    return _from_lab(to_lab(rgb) * [0.5, 1, 1] + [25, 0, 0])


def _quarter_chroma(rgb: Map) -> Map:
    return _from_lab(to_lab(rgb) * [1, 0.25, 0.25])


def _average_channels(rgb: Map) -> Map:
    return np.repeat(rgb.mean(2, keepdims=True), 3, axis=2)


def _squeeze_left(rgb: Map) -> Map:
    height, width, _ = rgb.shape
    canvas = np.empty_like(rgb)
    canvas[:] = np.median(rgb, axis=(0, 1))
    narrow = max(round(0.65 * width), 1)
    canvas[:, :narrow] = cv2.resize(rgb, (narrow, height), interpolation=cv2.INTER_AREA)
    return canvas


def _slide_right_and_fade(rgb: Map) -> Map:
    width = rgb.shape[1]
    slid = np.roll(rgb, width // 3, axis=1)
    shown = np.interp(np.arange(width) / width, [1 / 3, 1 / 2], [0, 1])[:, None]
    faded: Map = shown * slid + (1 - shown) * rgb.mean(1, keepdims=True)
    return faded


def _from_lab(lab: Map) -> Map:
    return 255 * cv2.cvtColor(lab.astype(np.float32), cv2.COLOR_Lab2RGB)


FAULTS: dict[About, list[Alteration]] = {
    "tone": [_haze, _halve_lightness_range],
    "color": [_quarter_chroma, _average_channels],
    "balance": [_squeeze_left, _slide_right_and_fade],
}

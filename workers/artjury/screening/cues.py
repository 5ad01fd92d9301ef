"""What the pixels tell of sharpness, emptiness and a surround, beyond the embedding's 224."""

import io
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Floats = NDArray[np.float32]

SHARPNESS, MARKS, SURROUND = slice(0, 18), slice(18, 28), slice(28, 42)
"""Where each part lies among the cues."""

_LONG_SIDE, _SHORTEST_SIDE = 400, 48
_GRID = 96
_DIRECTIONS = (0, 1), (1, 0), (1, 1), (1, -1)


def decode(jpeg: bytes) -> Pixels:
    """RGB, at half a rendition's size, where the decoder skips most of its work."""
    picture = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    picture.draft("RGB", _working_size(picture.size))
    size = _working_size(picture.size)
    pixels = np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))
    return pixels if size == picture.size else np.asarray(cv2.resize(pixels, size))


def _working_size(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (
        max(side * _LONG_SIDE // max(*size, _LONG_SIDE), _SHORTEST_SIDE) for side in size
    )
    return width, height


def shrink(pixels: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def cues(pixels: Pixels) -> Floats:
    grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
    grid = shrink(pixels, _GRID, _GRID)
    return np.concatenate([_sharpness(grey), _marks(grid), _surround(grid)], dtype=np.float32)


def _sharpness(grey: Pixels) -> Floats:
    """How abruptly the tone bends over 1, 2 and 4 pixels, at its sharpest and as a rule.

    A blur leaves no abrupt bend anywhere, and a shake none in one direction. The rim is left out,
    since a scan's own edge is sharp whatever it shows.
    """
    bends = []
    for step in (1, 2, 4):
        for down, across in _DIRECTIONS:
            before, middle, after = (
                _inside(grey, side * step * down, side * step * across) for side in (-1, 0, 1)
            )
            bend = cv2.absdiff(cv2.addWeighted(before, 0.5, after, 0.5, 0), middle)
            peaks = np.sort(_block_peaks(bend), None, kind="stable")
            bends.append([peaks[-3:].mean(), peaks[-len(peaks) // 12 :].mean(), cv2.mean(bend)[0]])
    logs = np.log(np.reshape(bends, (3, len(_DIRECTIONS), -1)) + 0.3)
    # The direction that loses most between the coarsest step and the finest, and the least.
    order = (logs[0, :, 1] - logs[2, :, 1]).argsort()
    ends = logs[:, order[[0, -1]]]
    return np.concatenate([ends[:2] - ends[2], ends[2:]], None)


def _block_peaks(values: NDArray[Any]) -> NDArray[Any]:
    """The greatest of each 8 by 8."""
    for _ in range(2):
        whole = np.ascontiguousarray(values[: len(values) // 8 * 8])
        values = whole.reshape(-1, 8, whole.shape[1]).max(1).T
    return values


def _inside(grey: Pixels, down: int, across: int) -> Pixels:
    height, width = grey.shape
    return grey[8 + down : height - 8 + down, 8 + across : width - 8 + across]


def _marks(grid: Pixels) -> Floats:
    """How far anything stands out of its ground, which uneven light does not."""
    colours = grid.astype(np.float32)
    found = []
    for reach in (5, 17):
        contrast = np.abs(colours - cv2.blur(colours, (reach, reach)))[8:-8, 8:-8]
        ordered = np.sort(np.maximum.reduce(cv2.split(contrast)), None)
        found += list(ordered[[len(ordered) // 2, -640, -64, -12]])
    mean, spread = cv2.meanStdDev(grid)
    return np.asarray(np.log(np.array([*found, spread.max(), np.ptp(mean) + 5]) + 0.3), np.float32)


def _surround(grid: Pixels) -> Floats:
    """Whether a long edge runs along each side, and how plain and alike the sides are."""
    colours = grid.astype(np.float32)
    edges, depths, plainness, rims = [], [], [], []
    for turns in range(4):
        side = np.ascontiguousarray(np.rot90(colours, turns)[: _GRID * 3 // 8])
        steps = np.abs(side[2:] - side[:-2]) @ np.ones(3, np.float32)
        # The weaker parts of an edge, which may lean by a cell or two.
        leaning = cv2.dilate(steps[2:, _GRID // 3 : -_GRID // 3], np.ones((3, 1), np.uint8))
        along = np.sort(leaning, 1)[:, _GRID // 16]
        edges.append(along.max())
        depths.append(along.argmax())
        plainness.append(np.abs(np.diff(side[2], axis=0)).mean())
        rims.append(side[1:4].mean((0, 1)))
    rim = np.array(rims)
    unlike = [np.ptp(rim, 0).mean(), 255 - rim.min()]
    return np.asarray(np.log1p([*np.sort([edges, depths, plainness]).flat, *unlike]), np.float32)

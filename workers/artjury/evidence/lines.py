"""The direction of a picture's lines, and whether they repeat."""

import cv2
import numpy as np

from artjury.evidence.pixels import Map, Pixels, rounded, shrink
from artjury_contracts.evidence import Lines

# A frame or a mount is no line of the picture's.
_MARGIN = 0.07
_GRID = 64


def measure_lines(pixels: Pixels) -> Lines:
    inner = _within(pixels.edges.max(1)), _within(pixels.edges.max(0))
    dx, dy = pixels.dx[inner], pixels.dy[inner]
    # The structure tensor: where neighbouring edges disagree, as in texture, there is no line.
    xx, yy, xy = (
        cv2.blur(cv2.transform(product, np.ones((1, 3))), (5, 5))
        for product in (dx * dx, dy * dy, dx * dy)
    )
    strength, doubled_angle = cv2.cartToPolar(xx - yy, 2 * xy)
    weights = np.sqrt(strength) * (strength / (xx + yy + 1)) ** 2
    quarters = (doubled_angle * (2 / np.pi) + 0.5).astype(np.intp) % 4
    sums = np.bincount(quarters.ravel(), weights.ravel(), 4) + 1
    vertical, rising, horizontal, falling = map(rounded, sums / sums.sum())
    return Lines(
        horizontal=horizontal,
        vertical=vertical,
        rising=rising,
        falling=falling,
        repetition=rounded(_repetition(pixels.tones[inner])),
    )


def _within(strongest_edges: Map) -> slice:
    """The rows or columns inside any blank padding, less the margin."""
    used = np.flatnonzero(strongest_edges > 1)
    start, end = (used[0], used[-1] + 1) if len(used) > 8 else (0, len(strongest_edges))
    margin = round(_MARGIN * (end - start))
    return slice(start + margin, end - margin)


def _repetition(tones: Map) -> float:
    """The best correlation of the pattern with itself, past a shift at which it fell away."""
    pattern = shrink(tones, _GRID)
    pattern = pattern - cv2.GaussianBlur(pattern, (0, 0), 3)
    spectrum = cv2.dft(cv2.copyMakeBorder(pattern, 0, _GRID // 2, 0, _GRID // 2, 0))
    matches = cv2.idft(cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True), flags=cv2.DFT_SCALE)
    along = np.stack([matches[0], matches[:, 0]])[:, : _GRID // 2] / (matches[0, 0] + 1000)
    returns = np.minimum(along, along - np.minimum.accumulate(along, axis=1))
    return float(returns.max().clip(0, 1))

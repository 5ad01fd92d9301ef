"""Where the weight, the focus and the detail lie."""

import cv2
import numpy as np

from artjury.evidence.pixels import Map, Pixels, gradients, length, place_of, rounded, shrink
from artjury_contracts.evidence import Balance, Detail, Place

_GRID = 40
_FOCUS_RADIUS = 0.25
_QUIET = 1.6
_CELLS = (np.arange(_GRID, dtype=np.float32) + 0.5) / _GRID
# The edge of a canvas or a mount has contrast, and draws no eye.
_INWARDS = np.minimum(np.sin(np.pi * _CELLS) / 0.7, 1)


def measure_balance(pixels: Pixels) -> Balance:
    lab, edges = shrink(pixels.lab, _GRID), shrink(pixels.edges, _GRID)
    apart = length(lab - cv2.GaussianBlur(lab, (0, 0), _GRID / 8))
    standing_out = np.sqrt(apart * edges) * edges**0.25
    pull = cv2.GaussianBlur(standing_out**2 * np.outer(_INWARDS, _INWARDS), (0, 0), _GRID / 16)
    row, column = np.unravel_index(pull.argmax(), pull.shape)
    distances = np.hypot(_CELLS - _CELLS[column], (_CELLS - _CELLS[row])[:, None])
    near = distances < _FOCUS_RADIUS
    peak = place_of(np.where(near, pull - 0.6 * pull.max(), 0).clip(0))
    return Balance(
        weight=place_of(standing_out),
        focus=peak if pull.max() > 0.01 else Place(x=0.5, y=0.5, spread=0.41),
        focus_lead=rounded(1 - (pull[~near].max() + 0.1) / (pull.max() + 0.1)),
        symmetry=rounded(_symmetry(lab)),
    )


def measure_detail(pixels: Pixels) -> Detail:
    # A horizon or a stripe is an edge. Detail changes in both directions.
    across, down = (shrink(length(change), _GRID) for change in (pixels.dx, pixels.dy))
    detail = np.sqrt(across * down) + 0.02
    fifths = shrink(detail, 5) / detail.mean()
    return Detail(
        busyness=rounded(_busyness(pixels)),
        quiet=rounded((cv2.blur(pixels.edges, (7, 7)) < _QUIET).mean()),
        columns=[rounded(share, 2) for share in fifths.mean(0)],
        rows=[rounded(share, 2) for share in fifths.mean(1)],
        place=place_of(detail**2),
    )


def _symmetry(lab: Map) -> float:
    """Each row's mean is taken away, or every horizon would count as symmetry."""
    shapes = cv2.GaussianBlur(lab, (0, 0), 1)[3:-3, 3:-3]
    shapes = shapes - shapes.mean(1, keepdims=True)
    return float((shapes * shapes[:, ::-1]).mean() / ((shapes**2).mean() + 1))


def _busyness(pixels: Pixels) -> float:
    """How much has edges, how often they turn, how many colours there are, and how dense they are.

    The factors were fitted to people's rankings of every other painting in SAVOIAS.
    """
    half = cv2.pyrDown(pixels.lab)
    changes = cv2.magnitude(*gradients(half))
    corners = np.sqrt(cv2.cornerMinEigenVal(cv2.extractChannel(half, 0), 3).clip(0))
    counts = cv2.calcHist([pixels.rgb], [0, 1, 2], None, [8] * 3, [0, 256] * 3)
    shares = counts[counts > 0] / counts.sum()
    edged = (length(changes) > 2.5).mean()
    turning = corners.mean() / (changes[..., 0].mean() + 0.5)
    entropy = -(shares * np.log(shares)).sum()
    depth = 1 - pixels.tones.mean() / 100
    return float(
        np.clip(0.35 * edged + 0.58 * turning + 0.095 * entropy + 0.24 * depth - 0.6, 0, 1)
    )

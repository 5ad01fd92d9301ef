"""Whether two pictures are one, apart from their size, cut, brightness and compression.

The embedding cannot tell a copy from the next canvas of a series. So the thumbnails are laid over
each other, and must then agree in their detail and their colours.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from artjury.screening.cues import Floats
from artjury.screening.fingerprint import SIDE, Fingerprint

_MOST_DETAIL_APART, _MOST_COLOUR_APART = 0.27, 7.0
_RIM, _LEAST_SHARED = 6, 0.5
_FAINT, _FEATURELESS = 2.0, 0.08
# Stretch on the diagonal and lean beside it. Beyond that, any two rectangles can be made to fit.
_MOST_WARP = np.array([[0.4, 0.06], [0.06, 0.4]])
_EVERYWHERE = np.ones((SIDE, SIDE), np.uint8)
_ENOUGH = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)


class Likeness(NamedTuple):
    detail_apart: float
    """The difference in detail, as a share of the detail that there is."""
    colour_apart: float
    area: float
    """How much the picture shows, where the other shows 1."""
    brightness: float
    """Its mean tone, where the other's is 1."""

    @property
    def is_copy(self) -> bool:
        return self.detail_apart < _MOST_DETAIL_APART and self.colour_apart < _MOST_COLOUR_APART


def compare(picture: Fingerprint, other: Fingerprint) -> Likeness | None:
    """None if the two cannot be laid over each other."""
    ours, theirs = picture.tones.astype(np.float32), other.tones.astype(np.float32)
    uncut = None
    if np.abs(ours - theirs).max() <= 1 or cv2.computeECC(ours, theirs) > 0.9:
        uncut = _laid_over(picture, other, np.eye(2, 3, dtype=np.float32))
        if uncut and uncut.detail_apart < _MOST_DETAIL_APART / 3:
            return uncut
    warp = _aligned(ours, theirs)
    cut = None if warp is None else _laid_over(picture, other, warp)
    return min(filter(None, [uncut, cut]), default=None)


def _laid_over(picture: Fingerprint, other: Fingerprint, warp: Floats) -> Likeness | None:
    shared = _warped(np.pad(np.ones((SIDE - 2,) * 2, np.float32), 1), warp) > 0.99
    shared &= np.pad(np.ones((SIDE - 2,) * 2, bool), 1)
    if shared.mean() < _LEAST_SHARED:
        return None
    ours, theirs = picture.tones.astype(np.float32), _warped(other.tones.astype(np.float32), warp)
    return Likeness(
        _detail_apart(ours, theirs, shared),
        _colour_apart(_colours(picture)[shared], _warped(_colours(other), warp)[shared]),
        area=float(np.linalg.det(warp[:, :2])),
        brightness=float((ours[shared].mean() + 1) / (theirs[shared].mean() + 1)),
    )


def _aligned(ours: Floats, theirs: Floats) -> Floats | None:
    """From our pixels to theirs: first by the large shapes, then by the small.

    Only our middle is matched, since they may have lost our rim.
    """
    warp = np.array([[1, 0, _RIM], [0, 1, _RIM]], np.float32)
    try:
        for sigma, least in ((2.0, 0.8), (0.7, 0.9)):
            middle = np.ascontiguousarray(_smooth(ours, sigma)[_RIM:-_RIM, _RIM:-_RIM])
            fit, _ = cv2.findTransformECC(
                middle, _smooth(theirs, sigma), warp, cv2.MOTION_AFFINE, _ENOUGH, _EVERYWHERE, 1
            )
            if fit < least:
                return None
    except cv2.error:  # Its way to say that they do not converge.
        return None
    warp[:, 2] -= _RIM * warp[:, :2].sum(1)
    return warp if (np.abs(warp[:, :2] - np.eye(2)) < _MOST_WARP).all() else None


def _detail_apart(ours: Floats, theirs: Floats, shared: NDArray[np.bool_]) -> float:
    # Brightening loses the highlights, so the darker is given the tones of the brighter.
    dark, bright = sorted([ours, theirs], key=lambda tones: tones[shared].mean())
    powers = np.vander((dark[shared] - 128) / 128, 4)
    curve = np.linalg.solve(powers.T @ powers + 1e-4 * np.eye(4), powers.T @ bright[shared])
    matched = bright.copy()
    matched[shared] = powers @ curve
    details = np.stack([_smooth(tones, 1.0) - _smooth(tones, 2.5) for tones in (matched, bright)])
    # Every region has a like say, or one strong edge that they share would decide.
    one, other = (details / (np.sqrt(_smooth((details**2).mean(0), 2.5)) + _FAINT))[:, shared]
    if (detail := np.std([one, other])) < _FEATURELESS:
        return 0.0 if np.allclose(ours, theirs, atol=1) else 1.0
    return float(np.std(one - other) / (detail + 0.02))


def _colour_apart(ours: Floats, theirs: Floats) -> float:
    """In levels of chroma, after allowing that brightening strengthens every colour."""
    gain = np.clip(np.sum(ours * theirs) / (np.sum(theirs**2) + 1), 0.7, 1.4)
    return float(np.abs(ours - gain * theirs).mean())


def _colours(fingerprint: Fingerprint) -> Floats:
    return np.asarray(cv2.resize(fingerprint.colours.astype(np.float32) - 128, (SIDE, SIDE)))


def _smooth(tones: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(tones, (0, 0), sigma))


def _warped(values: Floats, warp: Floats) -> Floats:
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(values, warp, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE))

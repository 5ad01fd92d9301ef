"""Tonal range and key, and the four tones of a study."""

import numpy as np

from artjury.evidence.pixels import Map, Pixels, place_of, rounded, shrink
from artjury_contracts.evidence import Tone

_LEVELS = np.arange(201) / 2
_STEPS = 4


def measure_tone(pixels: Pixels) -> Tone:
    tones = pixels.tones
    shares = np.bincount((2 * tones + 0.5).astype(np.intp).ravel(), minlength=201) / tones.size
    darkest, lightest = _LEVELS[np.searchsorted(shares.cumsum(), [0.005, 0.995])]
    key = shares @ _LEVELS
    masses = shrink(tones, 32)
    low, high = masses.min(), masses.max()
    outer = 0.3 * (high - low)
    return Tone(
        darkest=darkest,
        lightest=lightest,
        key=rounded(key, 1),
        contrast=rounded(np.sqrt(shares @ (_LEVELS - key) ** 2), 1),
        steps=_steps(shares, darkest, lightest),
        darks=place_of((low + outer - masses).clip(0)),
        lights=place_of((masses - high + outer).clip(0)),
    )


def _steps(shares: Map, darkest: float, lightest: float) -> list[float]:
    """Lloyd's algorithm, on the histogram."""
    steps = np.linspace(darkest, lightest, 2 * _STEPS + 1)[1::2]
    for _ in range(6):
        nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, _LEVELS)
        areas, sums = (np.bincount(nearest, each, _STEPS) for each in (shares, shares * _LEVELS))
        steps = np.divide(sums, areas, out=steps, where=areas > 0)
    return sorted(rounded(step, 1) for step in steps)

"""From a colour space of ITU-T H.273, wide or HDR, to sRGB."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from artjury.pictures.colour_tags import HLG, PQ, ColourTags

Values = NDArray[np.float32]

_D65 = (0.3127, 0.3290)
_SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06), _D65)
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
_SMPTE_170 = ((0.630, 0.340), (0.310, 0.595), (0.155, 0.070), _D65)
_PRIMARIES = {
    4: ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08), (0.310, 0.316)),
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06), _D65),
    6: _SMPTE_170,
    7: _SMPTE_170,
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046), _D65),
    11: (*_P3, (0.314, 0.351)),
    12: (*_P3, _D65),
    22: ((0.630, 0.340), (0.295, 0.605), (0.155, 0.077), _D65),
}
_GAMMAS = {4: 2.2, 5: 2.8, 8: 1.0, 17: 2.6}
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
_PAPER_WHITE = 203
"""In cd/m², by ITU-R BT.2408."""


def tagged_to_srgb(picture: Image.Image, tags: ColourTags) -> Image.Image:
    light = _linear(tags.transfer)[np.asarray(picture.convert("RGB"))]
    if tags.transfer == HLG:
        # BT.2100's system gamma, for a display of 1,000 cd/m².
        luminance = light @ np.array([0.2627, 0.6780, 0.0593], np.float32)
        light *= 1000 / _PAPER_WHITE * luminance[..., None] ** 0.2
    primaries = _PRIMARIES.get(tags.primaries, _SRGB)
    matrix = np.linalg.solve(_to_adapted(_SRGB), _to_adapted(primaries)).astype(np.float32)
    light = light @ matrix.T
    if tags.transfer in (PQ, HLG):
        light = _with_highlights_compressed(light)
    light = np.clip(light, 0, 1)
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray(np.rint(255 * encoded).astype(np.uint8))


def _linear(transfer: int) -> Values:
    """The light of each 8-bit level. 1 is white paper, but for HLG, where it is the peak."""
    signal = np.linspace(0, 1, 256)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = 10_000 / _PAPER_WHITE * ratio ** (1 / 0.1593017578125)
    elif transfer == HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, upper)
    elif transfer in _GAMMAS:
        light = signal ** _GAMMAS[transfer]
    else:
        light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return light.astype(np.float32)


def _with_highlights_compressed(light: Values) -> Values:
    """What is brighter than paper is bent below white, with its hue kept. A glint is clipped."""
    brightest = light.max(axis=-1, keepdims=True)
    if (peak := float(np.quantile(brightest, 0.99))) <= 1:
        return light
    # Reinhard's curve with a white point, above the knee. It is a straight line at a peak of 1.
    knee = 0.75 / peak**0.5
    above, white = np.maximum(brightest - knee, 0) / (1 - knee), (peak - knee) / (1 - knee)
    bent = knee + (1 - knee) * np.minimum(above * (1 + above / white**2) / (1 + above), 1)
    compressed: Values = light * (bent / np.maximum(brightest, knee))
    return compressed


def _to_adapted(primaries: tuple[tuple[float, float], ...]) -> NDArray[np.float64]:
    """From RGB to Bradford's cone responses, relative to those of the space's own white."""
    cones = _BRADFORD @ np.array([[x / y, 1, (1 - x - y) / y] for x, y in primaries]).T
    colours, white = cones[:, :3], cones[:, 3]
    matrix: NDArray[np.float64] = colours * np.linalg.solve(colours, white) / white[:, None]
    return matrix

"""The palette, the colours by name, their strength and their warmth."""

import math
from functools import cache

import cv2
import numpy as np
from PIL import Image

from artjury.evidence.pixels import Map, Pixels, place_of, rounded, to_lab
from artjury_contracts.evidence import Color, NamedColor, Place, Swatch

_SWATCHES = 6
# Lightness counts half, or a painting's swatches would be six tones of one brown.
_AXES = np.array([0.5, 1, 1], dtype=np.float32)
_GRID = 40
_MOST_NAMED, _LEAST_SHARE = 7, 0.008
_NEAR = 10
_BITS = 6
_ORANGE = math.radians(45)

# The first row that fits names a colour: hue in degrees, then lightness, then chroma (CIELAB).
_ANY_HUE, _ANY = (0, 360), (0, 200)
_NAMES = [
    ("black", _ANY_HUE, (0, 11), (0, 16)),
    ("black", _ANY_HUE, (0, 22), (0, 6)),
    ("white", _ANY_HUE, (86, 200), (0, 8)),
    ("grey", _ANY_HUE, _ANY, (0, 6)),
    ("grey", (0, 135), (30, 78), (0, 9)),
    ("cream", (60, 112), (80, 200), (0, 27)),
    ("pink", (335, 48), (60, 200), _ANY),
    ("pink", (335, 10), (42, 200), _ANY),
    ("red", (5, 48), _ANY, (38, 200)),
    ("red", (350, 38), _ANY, (21, 200)),
    ("pink", (10, 42), (44, 200), _ANY),
    ("coral", (42, 58), (55, 200), (30, 50)),
    ("pinkish brown", (42, 57), (44, 200), (0, 30)),
    ("orange", (48, 72), (50, 200), (45, 200)),
    ("yellow", (80, 106), (72, 200), (36, 200)),
    ("ochre", (68, 96), (50, 200), (30, 200)),
    ("beige", (48, 103), (57, 200), _ANY),
    ("brown", (10, 94), _ANY, _ANY),
    ("olive", (94, 114), (0, 62), _ANY),
    ("cream", (103, 114), _ANY, (0, 30)),
    ("green", (94, 182), _ANY, _ANY),
    ("blue-green", (182, 222), _ANY, _ANY),
    ("blue", (222, 298), _ANY, _ANY),
    ("blue", (298, 308), (0, 50), (45, 200)),
    ("purple", _ANY_HUE, _ANY, _ANY),
]
_NAME_LIST = list(dict.fromkeys(name for name, *_ in _NAMES))


def palette(pixels: Pixels) -> list[Swatch]:
    """K-means in CIELAB. It starts from a median cut, so that it always ends the same."""
    sample = Image.fromarray(_sample(pixels.rgb))
    start = np.asarray(sample.quantize(_SWATCHES, Image.Quantize.MAXCOVERAGE), dtype=np.int32)
    points = to_lab(np.asarray(sample)).reshape(-1, 3) * _AXES
    until = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 6, 0.5)
    count = int(start.max()) + 1
    _, labels, centres = cv2.kmeans(
        points, count, start.reshape(-1, 1), until, 1, cv2.KMEANS_USE_INITIAL_LABELS
    )
    colours = 255 * cv2.cvtColor(centres[None] / _AXES, cv2.COLOR_Lab2RGB)[0]
    shares = np.bincount(labels.ravel(), minlength=count) / len(labels)
    return [
        Swatch(color="#" + colours[n].round().astype(np.uint8).tobytes().hex(), share=share)
        for n in np.argsort(-shares, kind="stable")
        if (share := rounded(shares[n])) >= 0.005
    ]


def measure_colour(pixels: Pixels, focus: Place) -> Color:
    lightness, a, b = cv2.split(pixels.lab)
    chroma = cv2.magnitude(a, b)
    towards_orange = math.cos(_ORANGE) * a + math.sin(_ORANGE) * b
    tint_a, tint_b = float(a.mean()), float(b.mean())
    level = np.percentile(lightness[::2, ::2], 90)
    ground = (lightness > max(level - 8, 60)) & (chroma < 30) & (pixels.edges < 2.5)
    return Color(
        named=_named(*map(_sample, (pixels.rgb, lightness, chroma))),
        at_focus=_meeting(pixels, focus),
        chroma=rounded(chroma.mean(), 1),
        peak_chroma=rounded(np.percentile(chroma[::2, ::2], 98), 1),
        variety=rounded(cv2.magnitude(a - tint_a, b - tint_b).mean(), 1),
        warmth=rounded(min(math.sqrt(towards_orange.clip(0).mean() / 80), 1)),
        warm=rounded(((towards_orange > 7) & (a > -0.2 * b)).mean()),
        cool=rounded(((towards_orange < 0) & (chroma > 7)).mean()),
        ground=rounded(ground.mean()),
    )


def _sample(values: Map) -> Map:
    """Not averaged, which would mix new colours."""
    return cv2.resize(values, (_GRID, _GRID), interpolation=cv2.INTER_NEAREST_EXACT)


def _meeting(pixels: Pixels, place: Place) -> tuple[str, str]:
    height, width = pixels.tones.shape
    row, column = round(place.y * height), round(place.x * width)
    near = np.s_[max(row - _NEAR, 0) : row + _NEAR, max(column - _NEAR, 0) : column + _NEAR]
    names = _names(pixels.rgb[near]).ravel()[pixels.tones[near].argsort(axis=None)]
    fifth = len(names) // 5
    dark, light = (np.bincount(part).argmax() for part in (names[:fifth], names[-fifth:]))
    return _NAME_LIST[dark], _NAME_LIST[light]


def _names(rgb: Map) -> Map:
    red, green, blue = (channel.astype(np.int32) for channel in cv2.split(rgb >> 8 - _BITS))
    return _name_table().take((red << _BITS | green) << _BITS | blue)


def _named(rgb: Map, lightness: Map, chroma: Map) -> list[NamedColor]:
    names = _names(rgb)
    areas = np.bincount(names.ravel())
    tones, chromas = (np.bincount(names.ravel(), each.ravel()) for each in (lightness, chroma))
    return [
        NamedColor(
            name=_NAME_LIST[n],
            share=rounded(areas[n] / names.size),
            tone=rounded(tones[n] / areas[n], 1),
            chroma=rounded(chromas[n] / areas[n], 1),
            place=place_of(names == n),
        )
        for n in np.argsort(-areas, kind="stable")[:_MOST_NAMED]
        if areas[n] >= _LEAST_SHARE * names.size
    ]


@cache
def _name_table() -> Map:
    step = 256 >> _BITS
    cube = np.indices([2**_BITS] * 3).reshape(3, 1, -1).T * step + step // 2
    lightness, a, b = to_lab(cube.transpose(1, 0, 2))[0].T
    hue, chroma = np.degrees(np.arctan2(b, a)) % 360, np.hypot(a, b)

    def within(values: Map, low: float, high: float) -> Map:
        return (values >= low) & (values <= high) if low < high else ~within(values, high, low)

    fits = [
        within(hue, *hues) & within(lightness, *tones) & within(chroma, *chromas)
        for _, hues, tones, chromas in _NAMES
    ]
    return np.select(fits, [_NAME_LIST.index(name) for name, *_ in _NAMES]).astype(np.uint8)

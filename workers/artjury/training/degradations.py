"""Controlled damage to a picture, each kind aimed at one attribute.

`TAUGHT` methods label training pictures. `UNSEEN` methods do the same kinds of damage by other
means, and serve only to measure. Strength runs from 0 to 1.
"""

import io
from collections.abc import Callable
from random import Random

import numpy as np
from PIL import ImageEnhance, ImageFilter, ImageOps
from PIL.Image import Image, Resampling, blend, fromarray, merge, new
from PIL.Image import open as open_image
from scipy.ndimage import uniform_filter1d
from scipy.signal import fftconvolve

from artjury_contracts.categories import Attribute

Method = Callable[[Image, float, Random], Image]


def gaussian_blur(picture: Image, strength: float, _: Random) -> Image:
    return picture.filter(ImageFilter.GaussianBlur(max(picture.size) * 0.009 * strength**1.5))


def lose_resolution(picture: Image, strength: float, chance: Random) -> Image:
    small = ImageOps.scale(picture, min(0.7, 55 / strength**1.3 / max(picture.size)))
    return small.resize(picture.size, chance.choice([Resampling.BILINEAR, Resampling.BICUBIC]))


def blend_with_grey(picture: Image, strength: float, _: Random) -> Image:
    return ImageEnhance.Color(picture).enhance(1 - strength)


def scale_saturation(picture: Image, strength: float, _: Random) -> Image:
    hue, saturation, value = picture.convert("HSV").split()
    drained = saturation.point(lambda level: level * (1 - strength))
    return merge("HSV", (hue, drained, value)).convert("RGB")


def lower_contrast(picture: Image, strength: float, _: Random) -> Image:
    return ImageEnhance.Contrast(picture).enhance(1 - 0.75 * strength)


def veil_luma(picture: Image, strength: float, chance: Random) -> Image:
    luma, *chroma = picture.convert("YCbCr").split()
    veiled = blend(luma, new("L", luma.size, chance.randint(70, 170)), 0.75 * strength)
    return merge("YCbCr", (veiled, *chroma)).convert("RGB")


def shuffle_grid(picture: Image, strength: float, chance: Random) -> Image:
    count = round(7 * strength - 0.5)
    return _shuffled(picture, max(count, 2), max(count, 2), chance)


def shuffle_strips(picture: Image, strength: float, chance: Random) -> Image:
    counts = [2, 2 + round(5 * strength)]
    chance.shuffle(counts)
    return _shuffled(picture, counts[0], counts[1], chance)


def _shuffled(picture: Image, columns: int, rows: int, chance: Random) -> Image:
    width, height = picture.width // columns, picture.height // rows
    corners = [(x * width, y * height) for x in range(columns) for y in range(rows)]
    chance.shuffle(corners)
    shuffled = picture.copy()
    # One cycle through all the tiles, so that none stays where it was.
    for (x, y), target in zip(corners, corners[1:] + corners[:1], strict=True):
        shuffled.paste(picture.crop((x, y, x + width, y + height)), target)
    return shuffled


def defocus(picture: Image, strength: float, _: Random) -> Image:
    radius = max(1, round(max(picture.size) * 0.01 * strength))
    disc = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) <= radius
    padded = np.pad(np.asarray(picture, float), [(radius, radius)] * 2 + [(0, 0)], "edge")
    blurred = fftconvolve(padded, disc[..., None] / disc.sum(), "valid", axes=(0, 1))
    return fromarray(blurred.round().astype(np.uint8))


def motion_blur(picture: Image, strength: float, chance: Random) -> Image:
    length = round(max(picture.size) * 0.03 * strength)
    return fromarray(uniform_filter1d(np.asarray(picture), length, axis=chance.randrange(2)))


def shrink_lab_chroma(picture: Image, strength: float, _: Random) -> Image:
    lightness, *chroma = picture.convert("LAB").split()
    shrunk = (band.point(lambda level: 128.5 + (level - 128) * (1 - strength)) for band in chroma)
    return merge("LAB", (lightness, *shrunk)).convert("RGB")


def limit_chroma(picture: Image, strength: float, _: Random) -> Image:
    """The strongest colours lose most, as when pigments fade."""
    pixels = np.asarray(picture, dtype=float)
    grey = pixels.mean(2, keepdims=True)
    limit = (1 - strength) * abs(pixels - grey).mean()
    return fromarray((grey + (pixels - grey).clip(-limit, limit)).clip(0, 255).astype(np.uint8))


def clip_tones(picture: Image, strength: float, _: Random) -> Image:
    """Shadows and highlights are cut off, and the middle tones stay."""
    lightness, *chroma = picture.convert("LAB").split()
    low, high = np.quantile(np.asarray(lightness), [0.35 * strength, 1 - 0.35 * strength])
    clipped = lightness.point(lambda level: min(max(level, low), high))
    return merge("LAB", (clipped, *chroma)).convert("RGB")


def lift_shadows(picture: Image, strength: float, _: Random) -> Image:
    """A tone curve with a long toe and a low shoulder."""
    floor, span = 110 * strength, 255 - 170 * strength
    return picture.point([round(floor + span * (level / 255) ** 0.8) for level in range(256)] * 3)


def swap_patches(picture: Image, strength: float, chance: Random) -> Image:
    """Tiles on no grid."""
    swapped, (width, height) = picture.copy(), (side // 4 for side in picture.size)
    for _ in range(round(8 * strength)):
        corners = [(chance.randrange(3 * width), chance.randrange(3 * height)) for _ in range(2)]
        patches = [swapped.crop((x, y, x + width, y + height)) for x, y in corners]
        for patch, corner in zip(patches, reversed(corners), strict=True):
            swapped.paste(patch, corner)
    return swapped


def roll_bands(picture: Image, strength: float, chance: Random) -> Image:
    """A sliding puzzle: bands of rows, then of columns, slide and wrap around."""
    pixels = np.array(picture)
    for axis in range(2):
        for band in np.array_split(pixels, 1 + round(3 * strength), axis):
            band[:] = np.roll(band, chance.randrange(band.shape[1 - axis]), 1 - axis)
    return fromarray(pixels)


def resave(picture: Image, strength: float, chance: Random) -> Image:
    """What happens to a file on its way to a gallery, and should move no score."""
    filters = [Resampling.LANCZOS, Resampling.BICUBIC, Resampling.BOX]
    resized = ImageOps.scale(picture, chance.choice([0.85, 1, 1, 1.3]), chance.choice(filters))
    saved = io.BytesIO()
    resized.save(saved, chance.choice(["JPEG", "WEBP"]), quality=round(100 - 45 * strength))
    return open_image(saved).convert("RGB")


def rephotograph(picture: Image, strength: float, chance: Random) -> Image:
    """Mirrored, cropped a little and resampled: the style stays, the marks of its source go."""
    kept = 1 - 0.15 * strength * chance.random()
    left, top = (side * (1 - kept) * chance.random() for side in picture.size)
    box = (left, top, left + kept * picture.width, top + kept * picture.height)
    side = chance.randint(240, 480)
    resample = chance.choice([Resampling.LANCZOS, Resampling.BICUBIC])
    return ImageOps.mirror(picture.resize((side, side), resample, box))


TAUGHT: dict[Attribute, tuple[Method, ...]] = {
    Attribute.DETAIL_AND_TEXTURE: (gaussian_blur, lose_resolution),
    Attribute.COLOR: (blend_with_grey, scale_saturation),
    Attribute.LIGHT_AND_SHADOW: (lower_contrast, veil_luma),
    Attribute.LAYOUT_AND_COMPOSITION: (shuffle_grid, shuffle_strips),
}
UNSEEN: dict[Attribute, tuple[Method, ...]] = {
    Attribute.DETAIL_AND_TEXTURE: (defocus, motion_blur),
    Attribute.COLOR: (shrink_lab_chroma, limit_chroma),
    Attribute.LIGHT_AND_SHADOW: (clip_tones, lift_shadows),
    Attribute.LAYOUT_AND_COMPOSITION: (swap_patches, roll_bands),
}

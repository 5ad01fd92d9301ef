"""Drawn pictures that cost a decoder as much as photographs of paintings do."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

CAMERA = 4000, 3000


def drawn(seed: int, size: tuple[int, int]) -> bytes:
    """Blotches at every scale down to a fine grain, as a JPEG of about 2.7 bits a pixel."""
    random = np.random.default_rng(seed)
    picture = Image.fromarray(random.integers(0, 256, (3, 4, 3), dtype=np.uint8))
    for shrink, strength in ((64, 40), (16, 24), (4, 16), (1, 10)):
        width, height = (max(side // shrink, 1) for side in size)
        pixels = np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))
        grain = random.integers(-strength, strength + 1, (height, width, 1), dtype=np.int16)
        picture = Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))
    picture.save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def renditions(count: int) -> list[bytes]:
    """Half of them landscape and half portrait."""
    return [drawn(seed, (800, 600) if seed % 2 else (600, 800)) for seed in range(count)]


def photographs(folder: Path, count: int) -> Path:
    """Fill a new folder with 12-megapixel JPEGs, all different."""
    folder.mkdir(exist_ok=True)
    picture = Image.open(io.BytesIO(drawn(count, CAMERA)))
    for number in range(count):
        ImageChops.offset(picture, 37 * number + 3).save(folder / f"{number:03}.jpg", quality=90)
    return folder

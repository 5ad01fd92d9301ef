"""Pictures that cost a decoder as much as photographs of paintings do."""

import io
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageChops

from artjury.pictures.rendition import render
from artjury.sources.folders import is_meant_as_picture, walk
from artjury_contracts.failures import Misconfigured

CAMERA = 4000, 3000


def drawn(seed: int, size: tuple[int, int]) -> bytes:
    """Blotches at every scale down to a fine grain, as a JPEG of about 2.7 bits a pixel."""
    random = np.random.default_rng(seed)
    picture = Image.fromarray(random.integers(0, 256, (3, 4, 3), dtype=np.uint8))
    for shrink, strength in ((64, 40), (16, 24), (4, 16), (1, 10)):
        width, height = (max(side // shrink, 1) for side in size)
        picture = _grained(picture, (width, height), strength, random)
    picture.save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def renditions(count: int) -> list[bytes]:
    """Half of them landscape and half portrait."""
    return [drawn(seed, (800, 600) if seed % 2 else (600, 800)) for seed in range(count)]


def photographs(folder: Path, count: int, paintings: Path | None = None) -> Path:
    """Fill a new folder with 12-megapixel JPEGs, all different: drawn, or enlarged paintings."""
    folder.mkdir(exist_ok=True)
    for number, picture in enumerate(_enlarged(paintings, count) if paintings else _shifted(count)):
        picture.save(folder / f"{number:03}.jpg", quality=90)
    return folder


def _shifted(count: int) -> Iterator[Image.Image]:
    picture = Image.open(io.BytesIO(drawn(count, CAMERA)))
    return (ImageChops.offset(picture, 37 * number + 3) for number in range(count))


def _enlarged(paintings: Path, count: int) -> Iterator[Image.Image]:
    """A smaller count gives the first of the same pictures."""
    paths = sorted(filter(is_meant_as_picture, walk(paintings)))
    if len(paths) < count:
        raise Misconfigured(f"{paintings} holds {len(paths)} pictures, and this needs {count}.")
    random = np.random.default_rng(0)
    for path in Random(0).sample(paths, len(paths))[:count]:
        yield _grained(Image.open(io.BytesIO(render(path).jpeg)).convert("RGB"), CAMERA, 12, random)


def _grained(
    picture: Image.Image, size: tuple[int, int], strength: int, random: np.random.Generator
) -> Image.Image:
    pixels = np.asarray(picture.resize(size, Image.Resampling.BICUBIC))
    grain = random.integers(-strength, strength + 1, (*pixels.shape[:2], 1), dtype=np.int16)
    return Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))

"""From a 12-megapixel JPEG to its rendition, on one core."""

import io

from PIL import Image

from artjury.pictures.rendition import LONG_SIDE, QUALITY, render
from artjury_loadtest.bench.pictures import CAMERA, drawn
from artjury_loadtest.bench.race import Row, race


def plainly(original: bytes) -> bytes:
    picture = Image.open(io.BytesIO(original)).convert("RGB")
    size = LONG_SIDE, round(LONG_SIDE * picture.height / picture.width)
    picture.resize(size, Image.Resampling.LANCZOS).save(
        out := io.BytesIO(), "JPEG", quality=QUALITY
    )
    return out.getvalue()


def intake() -> list[Row]:
    originals = [drawn(seed, CAMERA) for seed in range(3)]
    ours, theirs = race(
        {
            "ours": lambda: len([render(original) for original in originals]),
            "theirs": lambda: len([plainly(original) for original in originals]),
        }
    ).values()
    peer = "Pillow: full decode, resize, encode"
    return [Row("Intake of a 12-megapixel JPEG, one core", ours, peer, theirs, target=3)]

"""`artjury-loadtest saves`: does a painting score the same however it was saved?"""

import io
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

import artjury.pictures.heif  # noqa: F401  Lets Pillow write HEIC.
from artjury.aansps.scorer import Scorer
from artjury.display.table import print_table
from artjury.pictures.rendition import render
from artjury.settings.load import load_settings
from artjury.sources.gather import gather
from artjury.vision.embedder import Embedder
from artjury_contracts.messages import Embedding


def _saved(picture: Image.Image, kind: str, **options: object) -> bytes:
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def _ways(picture: Image.Image) -> dict[str, bytes]:
    """The first is what the others are compared with."""
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    return {
        "BMP": _saved(picture, "BMP"),
        "TIFF": _saved(picture, "TIFF"),
        "PNG, on its side": _saved(picture.rotate(90, expand=True), "PNG", exif=turned),
        "TIFF, Lab": _saved(picture.convert("LAB"), "TIFF"),
        "JPEG, CMYK": _saved(picture.convert("CMYK"), "JPEG", quality=90),
        "JPEG, quality 90": _saved(picture, "JPEG", quality=90),
        "JPEG, quality 75": _saved(picture, "JPEG", quality=75),
        "WebP": _saved(picture, "WEBP"),
        "AVIF": _saved(picture, "AVIF", speed=9),
        "HEIC": _saved(picture, "HEIF", enc_params={"preset": "ultrafast"}),
        "GIF": _saved(picture, "GIF"),
    }


def saves(folder: Path, /) -> None:
    """Save each picture of a folder in many ways, and print how far its AANSPS total moves."""
    settings = load_settings().models
    embedder, scorer = Embedder.load(settings), Scorer.load(settings)
    changes: dict[str, list[float]] = {}
    for upload in gather([str(folder)]):
        with Image.open(upload.image) as picture:
            ways = _ways(Image.frombytes("RGB", picture.size, picture.convert("RGB").tobytes()))
        jpegs = [render(original).jpeg for original in ways.values()]
        vectors = embedder.embed(jpegs).astype("<f2")
        embeddings = [Embedding(model=embedder.name, vector=one.tobytes()) for one in vectors]
        first, *others = scorer.score(jpegs, embeddings, [None] * len(jpegs))
        for way, other in zip(list(ways)[1:], others, strict=True):
            changes.setdefault(way, []).append(abs(other.total - first.total))
    rows = [(way, float(np.mean(moved)), max(moved)) for way, moved in changes.items()]
    print_table(["Saved as", "Mean change", "Largest"], rows)

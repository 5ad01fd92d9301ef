"""Drawn pictures, and the outcomes that the stages would make of them."""

import io
from functools import cache
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from artjury.pictures.rendition import render
from artjury.screening.cues import decode
from artjury.screening.fingerprint import Fingerprint
from artjury_contracts.messages import Embedding
from artjury_contracts.upload import Upload, sending_of
from tests.stages.outcomes import outcomes

SUBJECT = np.random.default_rng(0).normal(size=1536)


@cache
def painted(seed, hand=0):
    """Dabs of colour. Another `hand` paints the same view again, with each dab a little off."""
    view, wobble = Random(seed), Random(hand)
    picture = Image.new("RGB", (600, 450), (170, 160, 130))
    draw = ImageDraw.Draw(picture)
    for size in [90] * 12 + [25] * 120 + [6] * 500:
        x, y = (view.randrange(side) + wobble.randint(-14, 14) for side in picture.size)
        tone = view.randint(30, 170)
        colour = tuple(tone + view.randrange(50) for _ in range(3))
        draw.ellipse([x - size, y - size / 2, x + size, y + size / 2], colour)
    return picture


def rendered(picture):
    picture.save(file := io.BytesIO(), "BMP")
    return render(file.getvalue())


def fingerprint(picture, vector=SUBJECT):
    return Fingerprint.of(decode(rendered(picture).jpeg), vector, picture.width * picture.height)


def _outcomes(second):
    return outcomes(1, sending_of(round(1000 * second), 0, 0))


def sent(id, number, picture, vector=SUBJECT, **upload):
    """A whole sending. By default all pictures have one embedding, so that their pixels decide."""
    said, image = _outcomes(number), rendered(picture).image
    extras = {
        "announced": {"upload": Upload(id=id, image=f"{id}.jpg", **upload)},
        "skipped": {},
        "scored": {
            "embedding": Embedding(model="test", vector=vector.astype("<f2").tobytes()),
            "fingerprint": fingerprint(picture, vector).text(),
        },
    }
    return [
        said[name].model_copy(update={"id": id, "image": image, **more})
        for name, more in extras.items()
    ]


def deleted(id, number):
    return [_outcomes(number)["deleted"].model_copy(update={"id": id})]

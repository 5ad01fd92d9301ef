"""The five flags that one picture gives by itself, and its fingerprint for the sixth."""

from typing import NamedTuple

import numpy as np

from artjury.screening.cues import Floats, cues, decode
from artjury.screening.fingerprint import Fingerprint
from artjury.screening.heads import KINDS, OTHER_THINGS, Weights, inputs, leads, logits
from artjury.screening.reasons import fault
from artjury_contracts.evaluation import Image
from artjury_contracts.flags import Flag

SMALLEST_SIDE = 300
"""In pixels, of the longer side."""


class Screening(NamedTuple):
    flags: list[Flag]
    fingerprint: str


def screen(jpeg: bytes, image: Image, embedding: Floats, weights: Weights) -> Screening:
    """Blocks for a few milliseconds, and is safe on many threads."""
    pixels, texts, centre = decode(jpeg), weights["texts"], weights["centre"]
    sureness = logits(inputs(cues(pixels), embedding, texts), weights)
    kinds = [kind for kind, logit in zip(KINDS, sureness, strict=True) if logit > 0]
    if "blank" in kinds:  # The other heads have nothing to go by.
        kinds = ["blank"]
    if max(image.width, image.height) < SMALLEST_SIDE:
        kinds.append("small")
    thing = OTHER_THINGS[int(np.argmax(leads(embedding, texts)[1:]))]
    return Screening(
        [Flag(kind=kind, detail=fault(kind, image, thing)) for kind in kinds],
        Fingerprint.of(
            pixels, embedding[: len(centre)] - centre, image.width * image.height
        ).text(),
    )

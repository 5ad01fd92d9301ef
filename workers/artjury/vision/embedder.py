"""The SigLIP2 embedding of a rendition, from which style and category are read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import safe_open

from artjury.vision.canvas import Canvas
from artjury.vision.downloads import fetch
from artjury.vision.engine import start_engine
from artjury.vision.settings import ModelSettings
from artjury.vision.siglip import SIDE, TEXTURE_DEPTH, Tower, Weights

NAME = "google/siglip2-base-patch16-224"
# The shipped heads were fitted to exactly these weights.
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# As SigLIP2 was trained.
CANVAS = Canvas(SIDE, Image.Resampling.BILINEAR, stretch=True)


def pretrained_folder() -> Path:
    """The whole model, text tower and tokenizer too, as transformers loads it."""
    return fetch(NAME, revision=REVISION)


class Embedder:
    name = f"{NAME}+layer{TEXTURE_DEPTH}"

    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        self._engine = start_engine(partial(Tower, weights), CANVAS, settings)
        self.batch_size = self._engine.batch_size

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        with safe_open(pretrained_folder() / "model.safetensors", "pt") as file:
            names = [name for name in file.offset_keys() if name.startswith("vision_model.")]
            weights = {name.removeprefix("vision_model."): file.get_tensor(name) for name in names}
        return cls(weights, settings)

    def embed(self, jpegs: Sequence[bytes]) -> NDArray[np.float32]:
        """(N, 1536): SigLIP2's own unit vector, then a unit vector of the texture."""
        return self._engine.run(jpegs).numpy()

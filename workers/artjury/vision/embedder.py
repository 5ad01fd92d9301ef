"""The SigLIP2 embedding of a rendition, from which style and category are read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file

from artjury.settings.models import ModelSettings
from artjury.vision.canvas import Canvas
from artjury.vision.downloads import fetch
from artjury.vision.engine import start_engine
from artjury.vision.siglip import TEXTURE_DEPTH, Tower, Weights


class Siglip(NamedTuple):
    repository: str
    revision: str
    """The shipped heads were fitted to exactly these weights."""
    side: int
    width: int

    @property
    def name(self) -> str:
        """Of the embedding, as messages and checkpoints give it."""
        return f"{self.repository}+layer{TEXTURE_DEPTH}"

    def folder(self) -> Path:
        """The whole model, text tower and tokenizer too, as transformers loads it."""
        return fetch(self.repository, revision=self.revision)

    @property
    def canvas(self) -> Canvas:
        return Canvas(self.side, Image.Resampling.BILINEAR, stretch=True)  # As it was trained.

    def weights(self) -> Weights:
        with safe_open(self.folder() / "model.safetensors", "pt") as file:
            names = [name for name in file.offset_keys() if name.startswith("vision_model.")]
            return {name.removeprefix("vision_model."): file.get_tensor(name) for name in names}


SERVED = Siglip(
    "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", 224, 768
)


INPUTS = Path(__file__).with_name("siglip_inputs.safetensors")
"""What the served model's layers usually get, as `artjury.vision.calibrate` measures it."""


class Embedder:
    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        inputs = load_file(INPUTS)
        self._engine = start_engine(partial(Tower, weights, inputs), SERVED.canvas, settings)
        self.name, self.batch_size = SERVED.name, self._engine.batch_size

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        return cls(SERVED.weights(), settings)

    def embed(self, jpegs: Sequence[bytes]) -> NDArray[np.float32]:
        """For each, SigLIP2's own unit vector, then a unit vector of the texture."""
        return self._engine.run(jpegs).numpy()

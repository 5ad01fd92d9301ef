"""The pooled EfficientNet-B4 features of a rendition, on the tuned path."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from torch import Tensor

from artjury.aansps.folded import FoldedTrunk, Weights
from artjury.aansps.network import CANVAS, NAME, pretrained_weights
from artjury.settings.models import ModelSettings
from artjury.vision.engine import start_engine


class Backbone:
    name = NAME

    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        self._engine = start_engine(partial(FoldedTrunk, weights), CANVAS, settings)
        self.batch_size = self._engine.batch_size

    @classmethod
    def load(cls, settings: ModelSettings, weights: Weights | None = None) -> Self:
        """`weights` is the state of a fine-tuned `Trunk.net`. Without it, ImageNet's are used."""
        weights = weights or pretrained_weights()
        return cls({name: value.float() for name, value in weights.items()}, settings)

    def features(self, jpegs: Sequence[bytes]) -> Tensor:
        """(N, 1792) in fp32, on the CPU."""
        return self._engine.run(jpegs)

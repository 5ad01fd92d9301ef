"""The pooled EfficientNet-B4 features of a rendition, on the tuned path."""

from collections.abc import Mapping, Sequence
from typing import Self

from torch import Tensor

from artjury.aansps.folded import FoldedTrunk
from artjury.aansps.network import NAME, SIDE, pretrained_weights, scale
from artjury.vision.engine import Engine
from artjury.vision.settings import ModelSettings


class Backbone:
    name = NAME

    def __init__(self, trunk: FoldedTrunk, settings: ModelSettings) -> None:
        self._engine = Engine(trunk, lambda p: scale(p).crop((0, 0, SIDE, SIDE)), settings)
        self.batch_size = self._engine.batch_size

    @classmethod
    def load(cls, settings: ModelSettings, weights: Mapping[str, Tensor] | None = None) -> Self:
        """`weights` is the state of a fine-tuned `Trunk.net`. Without it, ImageNet's are used."""
        weights = weights or pretrained_weights()
        return cls(FoldedTrunk({name: value.float() for name, value in weights.items()}), settings)

    def features(self, jpegs: Sequence[bytes]) -> Tensor:
        """(N, 1792) in fp32, on the CPU."""
        return self._engine.run(jpegs)

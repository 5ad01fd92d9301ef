"""The style anchor: calibrated chances of the 16 styles, read from an embedding."""

from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray

from artjury.checkpoint import Checkpoint, load_checkpoint
from artjury.vision.settings import ModelSettings
from artjury_contracts.evaluation import StyleGuess
from artjury_contracts.styles import Style

_STYLES = list(Style)


class StyleHead:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name = checkpoint.name
        self._head = checkpoint.head("style")

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        return cls(load_checkpoint("style", settings.style_checkpoint))

    def rank(self, embeddings: NDArray[np.floating]) -> list[list[StyleGuess]]:
        """All 16 styles for each embedding, the likeliest first."""
        logits = self._head(torch.tensor(embeddings, dtype=torch.float32))
        chances, order = logits.softmax(1).sort(dim=1, descending=True, stable=True)
        return [
            [
                StyleGuess(label=_STYLES[style], confidence=chance)
                for style, chance in zip(*ranking, strict=True)
            ]
            for ranking in zip(
                order.tolist(), chances.double().numpy().round(4).tolist(), strict=True
            )
        ]

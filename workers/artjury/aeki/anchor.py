"""The style anchor: calibrated chances of the 16 styles, read from a rendition's embedding."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from artjury.aeki.style_logits import StyleLogits
from artjury.settings.models import ModelSettings
from artjury.vision.checkpoint import Checkpoint, load_checkpoint
from artjury.vision.embedder import Embedder
from artjury_contracts.evaluation import StyleGuess
from artjury_contracts.messages import Embedding
from artjury_contracts.styles import Style

_STYLES = list(Style)


class StylePrediction(NamedTuple):
    ranking: list[StyleGuess]
    embedding: Embedding


class StyleHead:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.name, self._head = checkpoint.name, StyleLogits.of(checkpoint)

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        return cls(load_checkpoint("style", settings.style_checkpoint))

    def rank(self, embeddings: NDArray[np.floating]) -> list[list[StyleGuess]]:
        """All 16 styles for each embedding, the likeliest first.

        What their chances leave of 1 is the chance that the work is in none of them.
        """
        logits = self._head(torch.tensor(embeddings, dtype=torch.float32))
        ours = logits.softmax(1)[:, : len(_STYLES)]
        chances, order = ours.sort(dim=1, descending=True, stable=True)
        rounded = chances.double().numpy().round(4).tolist()
        return [
            [
                StyleGuess(label=_STYLES[style], confidence=chance)
                for style, chance in zip(*ranking, strict=True)
            ]
            for ranking in zip(order.tolist(), rounded, strict=True)
        ]


class StyleModel:
    def __init__(self, head: StyleHead, embedder: Embedder) -> None:
        self._head, self._embedder = head, embedder
        self.name, self.batch_size = head.name, embedder.batch_size

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        return cls(StyleHead.load(settings), Embedder.load(settings))

    def predict(self, jpegs: Sequence[bytes]) -> list[StylePrediction]:
        vectors, model = self._embedder.embed(jpegs), self._embedder.name
        return [
            StylePrediction(ranking, Embedding(model=model, vector=vector.tobytes()))
            for ranking, vector in zip(self._head.rank(vectors), vectors.astype("<f2"), strict=True)
        ]

"""The style anchor: calibrated chances of the 16 styles, with a second look at close calls."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from artjury.checkpoint import Checkpoint, Head, load_checkpoint
from artjury.vision.embedder import LARGE, Embedder
from artjury.vision.hardware import choose_device
from artjury.vision.settings import CLOSE_CALL, ModelSettings
from artjury_contracts.evaluation import StyleGuess
from artjury_contracts.styles import Style

_STYLES = list(Style)


class Arbiter(NamedTuple):
    """What a checkpoint holds for a second look."""

    head: Head
    """It reads the served embedding, then the large model's."""
    pictured: Tensor
    """Whether it had pictures of each style. It would overrule the others unfairly."""

    def is_due(self, logits: Tensor, margin: float) -> Tensor:
        chances, styles = logits.softmax(1).topk(2)
        return (chances[:, 1] > (1 - margin) * chances[:, 0]) & self.pictured[styles[:, 0]]


class Looks(NamedTuple):
    """The heads of a style checkpoint."""

    first: Head
    second: Arbiter | None = None

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        first = checkpoint.head("style")
        if checkpoint.provenance.second_embedder is None:
            return cls(first)
        return cls(first, Arbiter(checkpoint.head("second"), checkpoint.tensors["pictured"]))

    def tensors(self) -> dict[str, Tensor]:
        tensors = self.first.tensors("style")
        if self.second:
            tensors |= self.second.head.tensors("second") | {"pictured": self.second.pictured}
        return tensors

    def times(self, factor: Tensor) -> Self:
        second = self.second and self.second._replace(head=self.second.head.times(factor))
        return type(self)(self.first.times(factor), second)

    def __call__(self, both: Tensor) -> Tensor:
        """The logits that are served by default, given both embeddings of every picture."""
        logits = self.first(both)
        if self.second is None:
            return logits
        is_due = self.second.is_due(logits, CLOSE_CALL)
        return torch.where(is_due[:, None], self.second.head(both), logits)


class SecondLook:
    """Asks the large model too, where the two likeliest styles are nearly level."""

    def __init__(self, first: Head, arbiter: Arbiter, settings: ModelSettings) -> None:
        self._first, self._arbiter, self._settings = first, arbiter, settings
        self.is_on_cpu = choose_device(settings).type == "cpu"
        LARGE.folder()  # A download must fail at the start, not in the middle of a run.

    def is_due(self, embeddings: NDArray[np.float32]) -> list[bool]:
        logits = self._first(torch.from_numpy(embeddings))
        return self._arbiter.is_due(logits, self._settings.close_call).tolist()

    def rank(self, jpegs: Sequence[bytes], embeddings: ArrayLike) -> list[list[StyleGuess]]:
        return _rankings(self._arbiter.head, np.hstack([embeddings, self._large.embed(jpegs)]))

    @cached_property
    def _large(self) -> Embedder:
        """Loaded when first needed, since a short run often has no close call."""
        return Embedder.load(self._settings, LARGE)


class StyleHead:
    def __init__(self, checkpoint: Checkpoint, settings: ModelSettings) -> None:
        self.name = checkpoint.name
        self._head, arbiter = Looks.of(checkpoint)
        self.second_look = (
            SecondLook(self._head, arbiter, settings) if arbiter and settings.close_call else None
        )

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        return cls(load_checkpoint("style", settings.style_checkpoint), settings)

    def rank(self, embeddings: NDArray[np.floating]) -> list[list[StyleGuess]]:
        """All 16 styles for each embedding, the likeliest first."""
        return _rankings(self._head, embeddings)


def _rankings(head: Head, embeddings: NDArray[np.floating]) -> list[list[StyleGuess]]:
    logits = head(torch.tensor(embeddings, dtype=torch.float32))
    chances, order = logits.softmax(1).sort(dim=1, descending=True, stable=True)
    return [
        [
            StyleGuess(label=_STYLES[style], confidence=chance)
            for style, chance in zip(*ranking, strict=True)
        ]
        for ranking in zip(order.tolist(), chances.double().numpy().round(4).tolist(), strict=True)
    ]

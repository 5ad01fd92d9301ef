"""What a style checkpoint computes: a logit for each of the 16 styles, then one for none."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from artjury.vision.checkpoint import Checkpoint, Head


class StyleLogits(NamedTuple):
    """How well a picture matches each style's best prompts, plus a head fitted to labels.

    A style is many things, such as Turner and Goya, so its prompts are not averaged into one.
    """

    head: Head
    prompts: Tensor
    """(features, prompts). The longer they are, the more the best match alone counts."""
    shares: Tensor
    """(prompts, labels). Each column sums to one."""
    trust: Tensor
    """The factor for the prompts' logits."""

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> Self:
        """A checkpoint may hold a head alone, and that may have no output for none."""
        head = checkpoint.head("style")
        if parts := checkpoint.part("prompted"):
            return cls(head, **{name: tensor.float() for name, tensor in parts.items()})
        return cls(head, torch.zeros(1, 1), torch.ones(1, len(head.bias)), torch.zeros(()))

    def __call__(self, embeddings: Tensor) -> Tensor:
        matches = (embeddings[:, : len(self.prompts)] @ self.prompts).exp()
        return self.trust * (matches @ self.shares).log() + self.head(embeddings)

    def plus(self, correction: Head) -> Self:
        return self._replace(head=self.head.plus(correction))

    def times(self, factor: Tensor) -> Self:
        return self._replace(head=self.head.times(factor), trust=self.trust * factor)

    def tensors(self) -> dict[str, Tensor]:
        return self.head.tensors("style") | {
            "prompted.prompts": self.prompts.half(),
            "prompted.shares": self.shares,
            "prompted.trust": self.trust,
        }

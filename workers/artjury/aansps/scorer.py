"""The category, the total and the attribute scores of renditions, from a checkpoint."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor

from artjury.aansps.backbone import Backbone
from artjury.aansps.medium import ANY, Media, has_colour
from artjury.aansps.network import Branches
from artjury.settings.models import ModelSettings
from artjury.vision.checkpoint import EMBEDDING, Checkpoint, load_checkpoint
from artjury_contracts.categories import Attribute, Category, Medium
from artjury_contracts.evaluation import Aansps
from artjury_contracts.failures import BadItem, Misconfigured
from artjury_contracts.messages import Embedding

SCORES = ("total", *(attribute.value for attribute in Attribute))
_CATEGORIES = list(Category)
_KNEE = 0.75


def on_scale(outputs: Tensor) -> Tensor:
    """Every head's last step. It bends towards 0 and 10 near the ends, and so keeps the order."""
    middle = outputs.clamp(_KNEE, 10 - _KNEE)
    beyond = outputs - middle
    return middle + _KNEE * beyond / (_KNEE + beyond.abs())


class Heads:
    """All that a checkpoint computes from features. Training measures with it too."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.category = checkpoint.head("category")
        self._head = checkpoint.head("scores")
        self._branches = None
        self._from_branch = torch.tensor([s in checkpoint.provenance.branches for s in SCORES])
        if checkpoint.provenance.branches:
            self._branches = Branches().requires_grad_(False)
            self._branches.load_state_dict(checkpoint.part("branches"))

    def scores(self, features: Tensor) -> Tensor:
        outputs = self._head(features)
        if self._branches:
            outputs = self._branches(features[:, EMBEDDING:]).where(self._from_branch, outputs)
        return on_scale(outputs)


class Scorer:
    def __init__(self, checkpoint: Checkpoint, backbone: Backbone) -> None:
        self.name, self.backbone, self.batch_size = checkpoint.name, backbone, backbone.batch_size
        self._heads = Heads(checkpoint)
        self._embedder = checkpoint.provenance.embedder
        fitted = checkpoint.provenance.basis
        self._basis = {
            category: {name: fitted[name] for name in SCORES if name in applies and name in fitted}
            for category in Category
            for applies in [("total", *category.attributes)]
        }

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        checkpoint = load_checkpoint("aansps", settings.aansps_checkpoint)
        return cls(checkpoint, Backbone.load(settings, checkpoint.part("trunk")))

    def score(
        self,
        jpegs: Sequence[bytes],
        embeddings: Sequence[Embedding],
        categories: Sequence[Category | None],
        media: Sequence[Media] | None = None,
    ) -> list[Aansps]:
        """A category that is given overrides the inferred one, which is of one of the `media`."""
        features = torch.cat([self._vectors(embeddings), self.backbone.features(jpegs)], 1)
        scores = self._heads.scores(features).double().numpy().round(3).tolist()
        rankings = self._heads.category(features).argsort(dim=1, descending=True).tolist()
        inferred = map(_likeliest, rankings, media or [ANY] * len(jpegs), jpegs)
        return [self._result(*work) for work in zip(scores, categories, inferred, strict=True)]

    def _vectors(self, embeddings: Sequence[Embedding]) -> Tensor:
        if others := {embedding.model for embedding in embeddings} - {self._embedder}:
            raise Misconfigured(
                f"The style stage embeds with {min(others)}, but {self.name} was fitted to "
                f"{self._embedder}. Run the same version of both stages."
            )
        if any(len(embedding.vector) != 2 * EMBEDDING for embedding in embeddings):
            raise BadItem(f"an embedding does not hold {EMBEDDING} numbers")
        joined = bytearray().join(embedding.vector for embedding in embeddings)
        return torch.from_numpy(np.frombuffer(joined, "<f2")).float().view(-1, EMBEDDING)

    def _result(self, scores: list[float], given: Category | None, inferred: Category) -> Aansps:
        """A score that is not a number fails validation here."""
        category = given or inferred
        basis = self._basis[category]
        return Aansps(
            category=category,
            category_chosen_by="upload" if given else "model",
            total=scores[0],
            attributes={
                attribute: score if attribute in basis else None
                for attribute, score in zip(Attribute, scores[1:], strict=True)
            },
            basis=basis,
            model=self.backbone.name,
            checkpoint=self.name,
        )


def _likeliest(ranking: list[int], media: Media, jpeg: bytes) -> Category:
    best = next(_CATEGORIES[index] for index in ranking if _CATEGORIES[index].medium in media)
    if best.medium is Medium.SKETCH and has_colour(jpeg):
        return _likeliest(ranking, media - {Medium.SKETCH} or frozenset([Medium.OIL]), jpeg)
    return best

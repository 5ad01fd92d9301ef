"""A worker whose models cost nothing, for measuring and breaking the pipeline around them.

    python -m artjury_loadtest.fake_models STAGE...

All else is the product's own code, and so is the critic when a hosted provider is set. Each score
follows from the rendition's hash, which shows whether two halves belong to one picture.
"""

import asyncio
import base64
import hashlib
import os
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import numpy as np

from artjury.cli.main import run
from artjury.cli.worker import worker
from artjury.evidence.measure import measure
from artjury.pictures.blank import blank_rendition
from artjury.runtime.stage import Stage
from artjury.screening.fingerprint import BYTES
from artjury.screening.flags import Screening
from artjury.stages import critique, score, style
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury_contracts.categories import Attribute, Category
from artjury_contracts.evaluation import Aansps, Call, Image, StyleGuess
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Critique, Embedding, Instruction
from artjury_contracts.styles import Principle, Style

SLOW = "FAKE_MODELS_SLOW"
"""A variable of the form `SHA256:SECONDS`. That rendition's critique takes that long."""

_CATEGORY = Category.OIL_CLASSICISM_LANDSCAPE
_RANKING = [StyleGuess(label=label, confidence=0.04) for label in Style]
_RANKINGS = [[StyleGuess(label=label, confidence=0.8), *_RANKING[:3]] for label in Style]
_EVIDENCE = measure(blank_rendition())
# Slices of this are as long as real embeddings, as unlike each other and as hard to compress.
_WIDTH = 1536
_NOISE = np.random.default_rng(0).normal(0, (_WIDTH / 2) ** -0.5, 2**16 + _WIDTH).astype("<f2")


def mark_of(sha256: str) -> float:
    """From 0 to 10."""
    return int(sha256[:8], 16) % 1001 / 100


def made_up_embedding(sha256: str) -> bytes:
    return _NOISE[int(sha256[:4], 16) :][:_WIDTH].tobytes()


def made_up_fingerprint(sha256: str) -> str:
    """Of the real length. Only the same rendition is a duplicate."""
    return base64.b64encode(hashlib.shake_128(sha256.encode()).digest(BYTES)).decode()


def _hash(jpeg: bytes) -> str:
    return hashlib.sha256(jpeg).hexdigest()


class Models:
    """Stands for the style model, the scorer and the critic at once."""

    name = "trivial"
    batch_size = 128

    def predict(self, jpegs: Sequence[bytes]) -> list[tuple[list[StyleGuess], Embedding]]:
        return [
            (_RANKINGS[int(mark_of(sha256) * 100) % len(Style)], self._embedding(sha256))
            for sha256 in map(_hash, jpegs)
        ]

    def _embedding(self, sha256: str) -> Embedding:
        return Embedding(model=self.name, vector=made_up_embedding(sha256))

    def score(self, jpegs: Sequence[bytes], *_: Any) -> list[Aansps]:
        return [self._aansps(mark_of(_hash(jpeg))) for jpeg in jpegs]

    def _aansps(self, mark: float) -> Aansps:
        return Aansps(
            category=_CATEGORY,
            category_chosen_by="model",
            total=mark,
            attributes=dict.fromkeys(Attribute, mark) | {Attribute.CREATIVITY: None},
            basis=dict.fromkeys(["total", *Attribute], "model-labelled"),
            model=self.name,
            checkpoint=self.name,
        )

    async def critique(
        self, jpeg: bytes, instruction: Instruction, observed: object = None
    ) -> Critique:
        slow, _, seconds = os.environ.get(SLOW, "").partition(":")
        if (sha256 := _hash(jpeg)) == slow:
            await asyncio.sleep(float(seconds))
        return Critique(
            sub_scores=dict.fromkeys(Principle, mark_of(sha256)),
            text=f"{sha256} " * 10,
            provider=self.name,
            model=self.name,
            call=Call(),
        )

    async def probe(self) -> None:
        """It has no service that could be down."""


async def _inspect(jpeg: bytes, image: Image, embedding: Embedding) -> tuple[Evidence, Screening]:
    return _EVIDENCE, Screening([], made_up_fingerprint(image.sha256))


def _with_fakes(build: Any) -> Any:
    @asynccontextmanager
    async def start(resources: Resources) -> AsyncIterator[Stage[Any]]:
        yield build(resources, Models())

    return start


def stages() -> dict[str, Any]:
    """What to put in `STAGES`."""
    replaced: dict[str, Any] = {
        "style": partial(style.stage, inspect=_inspect),
        "score": score.stage,
    }
    if os.environ.get("ARTJURY_LVLM__PROVIDER", "local") == "local":
        replaced["critique"] = critique.stage
    return {name: (STAGES[name][0], _with_fakes(build)) for name, build in replaced.items()}


if __name__ == "__main__":
    STAGES.update(stages())
    run(lambda: worker(*sys.argv[1:]))

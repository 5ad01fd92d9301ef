"""Stage 2: anchor the style. The embedding goes on too, so that `score` need not repeat it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

from artjury.aeki.confidence import given, guessed
from artjury.pictures.blank import blank_rendition
from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.stages.resources import Resources
from artjury.vision.compute import run_model
from artjury.vision.settings import ModelSettings
from artjury_contracts.evaluation import StyleGuess
from artjury_contracts.messages import Embedding, Ingested, Styled

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from artjury.aeki.anchor import SecondLook, StyleHead
    from artjury.vision.embedder import Embedder


class Look(NamedTuple):
    jpeg: bytes
    vector: "NDArray[np.float32]"
    ranking: list[StyleGuess]
    is_close_call: bool


def load(settings: ModelSettings) -> "tuple[Embedder, StyleHead]":
    from artjury.aeki.anchor import StyleHead
    from artjury.vision.embedder import Embedder

    head = StyleHead.load(settings)
    return Embedder.load(settings), head


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Ingested]]:
    yield stage(resources, *await run_model(load, resources.settings.models))


def stage(resources: Resources, embedder: "Embedder", head: "StyleHead") -> Stage[Ingested]:
    def look(jpegs: list[bytes]) -> list[Look]:
        vectors = embedder.embed(jpegs)
        close = head.second_look.is_due(vectors) if head.second_look else repeat(False)
        return list(map(Look, jpegs, vectors, head.rank(vectors), close))

    batched: Batcher[bytes, Look] = Batcher(
        "style", lambda jpegs: run_model(look, jpegs), embedder.batch_size
    )
    second = head.second_look and _CloseCalls(head.second_look, embedder.batch_size)

    async def handle(message: Ingested) -> Outputs:
        seen = await batched(await resources.images.rendition(message.image.sha256))
        if message.style:
            anchor = given(message.style, seen.ranking, head.name)
        else:
            ranking = await second.settle(seen) if second else seen.ranking
            anchor = guessed(ranking, resources.settings.aeki.gamma, "model", head.name)
        vector = seen.vector.astype("<f2").tobytes()
        return [
            Styled(
                id=message.id,
                sending=message.sending,
                image=message.image,
                style=anchor,
                category=message.category,
                embedding=Embedding(model=embedder.name, vector=vector),
            )
        ]

    async def probe() -> None:
        await resources.images.check_shared()
        looks = await run_model(look, [blank_rendition()])
        if second:
            await second.rank(looks)

    return Stage(handle, slots=2 * embedder.batch_size, probe=probe)


class _CloseCalls:
    """They are batched apart, so that the other pictures do not wait for the large model."""

    def __init__(self, second_look: "SecondLook", batch_size: int) -> None:
        self._second_look = second_look
        self._batched = Batcher("second-look", self.rank, batch_size)

    async def settle(self, seen: Look) -> list[StyleGuess]:
        return await self._batched(seen) if seen.is_close_call else seen.ranking

    async def rank(self, looks: list[Look]) -> list[list[StyleGuess]]:
        jpegs, vectors, *_ = zip(*looks, strict=True)
        if self._second_look.is_on_cpu:
            # A lone picture keeps one core busy, so the other models go on beside it.
            return await asyncio.to_thread(self._second_look.rank, jpegs, vectors)
        return await run_model(self._second_look.rank, jpegs, vectors)

"""Stage 2: anchor the style. The embedding goes on too, so that `score` need not repeat it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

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
    from artjury.aeki.anchor import StyleHead
    from artjury.vision.embedder import Embedder

Look = tuple[Embedding, list[StyleGuess]]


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
        embeddings = [
            Embedding(model=embedder.name, vector=v.tobytes()) for v in vectors.astype("<f2")
        ]
        return list(zip(embeddings, head.rank(vectors), strict=True))

    batched: Batcher[bytes, Look] = Batcher(
        "style", lambda jpegs: run_model(look, jpegs), embedder.batch_size
    )

    async def handle(message: Ingested) -> Outputs:
        embedding, ranking = await batched(await resources.images.rendition(message.image.sha256))
        if message.style:
            anchor = given(message.style, ranking, head.name)
        else:
            anchor = guessed(ranking, resources.settings.aeki.gamma, "model", head.name)
        return [
            Styled(
                id=message.id,
                sending=message.sending,
                image=message.image,
                style=anchor,
                category=message.category,
                embedding=embedding,
            )
        ]

    async def probe() -> None:
        await resources.images.check_shared()
        await run_model(look, [blank_rendition()])

    return Stage(handle, slots=2 * embedder.batch_size, probe=probe)

"""Stage 2: anchor the style, measure and screen. The embedding goes on to `score` and the store."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

import numpy as np

from artjury.aeki.confidence import given, guessed
from artjury.evidence.measure import measure
from artjury.pictures.blank import blank_rendition
from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.screening.flags import Screening, screen
from artjury.screening.heads import shipped_weights
from artjury.settings.models import ModelSettings
from artjury.stages.resources import Resources
from artjury.vision.compute import run_model
from artjury_contracts.evaluation import Image
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Embedding, Ingested, Styled

if TYPE_CHECKING:
    from artjury.aeki.anchor import StyleModel, StylePrediction

Inspect = Callable[[bytes, Image, Embedding], Awaitable[tuple[Evidence, Screening]]]


def load(settings: ModelSettings) -> "StyleModel":
    from artjury.aeki.anchor import StyleModel

    return StyleModel.load(settings)


async def inspect(jpeg: bytes, image: Image, embedding: Embedding) -> tuple[Evidence, Screening]:
    vector = np.frombuffer(embedding.vector, "<f2").astype(np.float32)
    return await asyncio.to_thread(
        lambda: (measure(jpeg), screen(jpeg, image, vector, shipped_weights()))
    )


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Ingested]]:
    yield stage(resources, await run_model(load, resources.settings.models))


def stage(resources: Resources, model: "StyleModel", inspect: Inspect = inspect) -> Stage[Ingested]:
    predict: Batcher[bytes, StylePrediction] = Batcher(
        "style", lambda jpegs: run_model(model.predict, jpegs), model.batch_size
    )

    async def handle(message: Ingested) -> Outputs:
        jpeg = await resources.images.rendition(message.image.sha256)
        ranking, embedding = await predict(jpeg)
        evidence, screening = await inspect(jpeg, message.image, embedding)
        if message.style:
            anchor = given(message.style, ranking, model.name)
        else:
            anchor = guessed(ranking, resources.settings.aeki.gamma, "model", model.name)
        return [
            Styled(
                id=message.id,
                sending=message.sending,
                image=message.image,
                style=anchor,
                category=message.category,
                medium=message.medium,
                readership=message.readership,
                keep_critique=message.keep_critique,
                embedding=embedding,
                evidence=evidence,
                flags=screening.flags,
                fingerprint=screening.fingerprint,
            )
        ]

    async def probe() -> None:
        await resources.images.check_shared()
        await run_model(model.predict, [blank_rendition()])

    return Stage(handle, slots=2 * model.batch_size, probe=probe)

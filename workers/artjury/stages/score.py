"""Stage 5, the AANSPS half: the category, the total and the attribute scores."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from artjury.aansps.medium import possible_media
from artjury.pictures.blank import blank_rendition
from artjury.runtime.batching import Batcher
from artjury.runtime.stage import Outputs, Stage
from artjury.settings.models import ModelSettings
from artjury.stages.resources import Resources
from artjury.vision.compute import run_model
from artjury_contracts.evaluation import Aansps
from artjury_contracts.messages import Scored, Styled

if TYPE_CHECKING:
    from artjury.aansps.scorer import Scorer

Item = tuple[bytes, Styled]


def load(settings: ModelSettings) -> "Scorer":
    from artjury.aansps.scorer import Scorer

    return Scorer.load(settings)


@asynccontextmanager
async def start(resources: Resources) -> AsyncIterator[Stage[Styled]]:
    yield stage(resources, await run_model(load, resources.settings.models))


def stage(resources: Resources, scorer: "Scorer") -> Stage[Styled]:
    def score(items: list[Item]) -> list[Aansps]:
        return scorer.score(
            [jpeg for jpeg, _ in items],
            [message.embedding for _, message in items],
            [message.category for _, message in items],
            [possible_media(message.medium, message.style) for _, message in items],
        )

    batched: Batcher[Item, Aansps] = Batcher(
        "score", lambda items: run_model(score, items), scorer.batch_size
    )

    async def handle(message: Styled) -> Outputs:
        jpeg = await resources.images.rendition(message.image.sha256)
        return [
            Scored(
                id=message.id,
                sending=message.sending,
                image=message.image,
                style=message.style,
                aansps=await batched((jpeg, message)),
                readership=message.readership,
                embedding=message.embedding,
                evidence=message.evidence,
                flags=message.flags,
                fingerprint=message.fingerprint,
            )
        ]

    async def probe() -> None:
        await resources.images.check_shared()
        await run_model(scorer.backbone.features, [blank_rendition()])

    return Stage(handle, slots=2 * scorer.batch_size, probe=probe)

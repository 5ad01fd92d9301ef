"""Similar works, for the API and for a work's page."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import web
from pydantic import BaseModel, Field

from artjury.screening.similar import MOST, SimilarWorks
from artjury.web.openapi import described
from artjury.web.requests import SERVICE, work_of
from artjury.web.responses import as_json
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import ServiceDown

SIMILAR = web.AppKey("similar", SimilarWorks)
routes = web.RouteTableDef()


class HowMany(BaseModel):
    limit: int = Field(default=8, ge=1, le=MOST)


class SimilarWork(BaseModel):
    similarity: float = Field(description="The cosine of the two embeddings. A copy is near 1.")
    evaluation: Evaluation


class Similar(BaseModel):
    """From every collection, the most alike first."""

    items: list[SimilarWork]


@routes.get("/api/similar/{id:.+}")
@described("List the works most like this one", query=HowMany, answers={200: Similar})
async def similar_works(request: web.Request) -> web.Response:
    work, wanted = await work_of(request), HowMany.model_validate(dict(request.query))
    found = await request.app[SIMILAR].to(work.id, wanted.limit)
    items = [SimilarWork(similarity=cosine, evaluation=other) for other, cosine in found]
    return as_json(Similar(items=items))


async def indexing(app: web.Application) -> AsyncIterator[None]:
    """Reads the codes at start-up, so that the first visitor need not wait for them."""
    similar = app[SIMILAR] = SimilarWorks(app[SERVICE].store)

    async def warm() -> None:
        with suppress(ServiceDown):
            await similar.catch_up()

    warming = asyncio.create_task(warm())
    yield
    warming.cancel()

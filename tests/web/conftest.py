import io
from contextlib import asynccontextmanager
from unittest.mock import patch

import aiohttp
import pytest
from PIL import Image

from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury.web.app import listening
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually


class Site:
    """The app on a free port, and a client of it."""

    def __init__(self, url, service, client):
        self.url, self.service, self.client = url, service, client

    @staticmethod
    def picture(colour="teal"):
        Image.new("RGB", (1000, 750), colour).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    async def call(self, method, path, **options):
        async with self.client.request(method, path, **options) as response:
            is_json = response.content_type == "application/json"
            return response.status, await (response.json() if is_json else response.read())

    async def post(self, content, name="harbour.png", **fields):
        form = aiohttp.FormData(fields)
        form.add_field("file", io.BytesIO(content), filename=name)
        return await self.call("POST", "/api/evaluations", data=form)

    async def finished(self, id):
        async def look():
            _, work = await self.call("GET", f"/api/evaluations/{id}")
            return work.get("status", "pending") != "pending" and work

        return await eventually(look, 30)

    async def evaluated(self, content, name="harbour.png", **fields):
        status, accepted = await self.post(content, name, **fields)
        assert status == 202, accepted
        return await self.finished(accepted["id"])


@pytest.fixture
def open_site():
    @asynccontextmanager
    async def open_site(settings=None, *, run_stages=True, **sections):
        settings = settings or Settings(**sections)
        settings = settings.model_copy(update={"web": settings.web.model_copy(update={"port": 0})})
        async with (
            open_service(settings, run_stages=run_stages) as service,
            listening(service) as url,
            aiohttp.ClientSession(url) as client,
        ):
            yield Site(url, service, client)

    with patch.dict(STAGES, fake_models.stages()):
        yield open_site


@pytest.fixture
async def site(open_site):
    async with open_site() as site:
        yield site

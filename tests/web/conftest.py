import io
import os
import shutil
from contextlib import asynccontextmanager
from unittest.mock import patch

import aiohttp
import pytest
from PIL import Image
from playwright.async_api import async_playwright

from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury.web.app import listening
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually
from tests.needs import missing

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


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

    async def drop(self, collection, name, content, route="files", **fields):
        form = aiohttp.FormData(fields, quote_fields=False)
        form.add_field("file", io.BytesIO(content), filename=name)
        return await self.call("POST", f"/api/collections/{collection}/{route}", data=form)

    async def listed(self, **query):
        status, page = await self.call("GET", "/api/evaluations", params=query)
        assert status == 200, page
        return page["items"]

    async def settled(self):
        """Every work, once none is pending."""

        async def look():
            return not await self.listed(status="pending")

        await eventually(look, 30)
        return await self.listed(sort="title")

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
    async def open_site(settings=None, *, run_stages=True, port=0, **sections):
        settings = settings or Settings(**sections)
        web = settings.web.model_copy(update={"port": port})
        settings = settings.model_copy(update={"web": web})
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


@pytest.fixture(params=["sqlite", "mongo"])
def either_store(request):
    """Sections for `open_site`."""
    if request.param == "sqlite":
        return {}
    uri = f"mongodb://{request.getfixturevalue('mongo').address}"
    return {"mongo": {"uri": uri, "database": f"test-{os.urandom(6).hex()}"}}


@pytest.fixture
async def each_site(open_site, either_store):
    async with open_site(**either_store) as site:
        yield site


@pytest.fixture
async def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        missing("Chromium is not on the PATH")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        await browser.close()


@pytest.fixture
async def new_page(browser):
    """It fails the test on a script error, a blocked resource or a request to anywhere else."""
    faults = []

    def hear(line):
        if line.type == "error" and "Failed to load resource" not in line.text:
            faults.append(line.text)

    async def new_page(site):
        page = await browser.new_page(base_url=str(site.url))
        own = (str(site.url), "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", hear)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        # The first listener turns interception on, and a key press can overtake that.
        page.on("filechooser", lambda chooser: None)
        return page

    yield new_page
    assert faults == []


@pytest.fixture
async def page(site, new_page):
    return await new_page(site)

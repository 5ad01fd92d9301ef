"""Picture hosts that stall or refuse, on loopback, with a clock that runs fast."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from email.utils import formatdate
from functools import partial
from time import time

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from artjury.runtime.retry import Retrier
from artjury.runtime.waits import current_waits
from artjury.settings.runtime import WorkerSettings
from artjury.settings.storage import IntakeSettings
from artjury.sources.originals import Originals
from artjury.storage.images import ImageStore
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Upload


@pytest.fixture
async def now(monkeypatch):
    """Each turn of the event loop takes a twentieth of a second."""
    loop = asyncio.get_running_loop()
    clock = [loop.time()]

    async def tick():
        while True:
            await asyncio.sleep(0)
            clock[0] += 0.05

    with monkeypatch.context() as patch:
        patch.setattr(loop, "time", lambda: clock[0])
        ticking = asyncio.create_task(tick())
        yield loop.time
        ticking.cancel()


@pytest.fixture
def fetch_all(tmp_path, now):
    """From a host that answers as the function does. Returns each content or cause."""

    async def fetch_all(answer, count):
        originals = Originals(IntakeSettings(hosts="127.0.0.1"), ImageStore(str(tmp_path)))
        retrier = Retrier("test", WorkerSettings(), None)

        async def fetch(url):
            async with originals.open(Upload(id="a", image=url)) as path:
                return path.read_text()

        async def settle(url):
            try:
                return await retrier.run(partial(fetch, url))
            except BadItem as error:
                return str(error)

        async with host(answer) as url, aclosing(originals):
            return await asyncio.gather(*(settle(f"{url}/{n}") for n in range(count)))

    return fetch_all


@asynccontextmanager
async def host(answer):
    app = web.Application()
    app.router.add_get("/{number}", answer)
    async with TestServer(app, host="127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (503, False), (503, True)])
async def test_a_host_that_asks_for_patience_is_waited_out(fetch_all, now, status, as_date):
    opens, asked, shown = now() + 115, [], set()

    async def answer(request):
        if now() > opens:
            return web.Response(text="picture")
        asked.append(now())
        hint = formatdate(time() + 120, usegmt=True) if as_date else "120"
        return web.Response(status=status, headers={"Retry-After": hint})

    asyncio.get_running_loop().call_later(60, lambda: shown.update(current_waits()))
    assert await fetch_all(answer, 40) == ["picture"] * 40
    assert len(asked) <= 8
    assert [wait.cause for wait in shown if " s of patience" in wait.cause]


async def test_the_pace_settles_at_what_the_host_accepts(fetch_all, now):
    began, granted, refused = now(), [0], []

    async def answer(request):
        if now() - granted[-1] < 2:
            refused.append(now())
            return web.Response(status=429)
        granted.append(now())
        return web.Response(text="picture")

    assert await fetch_all(answer, 100) == ["picture"] * 100
    assert len(refused) < 20
    assert now() - began < 100 * 2 * 2


async def test_a_host_that_asks_for_days_fails_its_pictures_with_the_cause(fetch_all):
    async def answer(request):
        return web.Response(status=429, headers={"Retry-After": "604800"})

    for cause in await fetch_all(answer, 20):
        assert "turns requests away for more than 6 hours" in cause


async def test_a_silent_host_fails_all_of_its_pictures_in_bounded_time(fetch_all, now):
    began = now()

    async def answer(request):
        await asyncio.sleep(1000)

    causes = await fetch_all(answer, 200)
    assert sum("has answered no request for 5 minutes" in cause for cause in causes) > 190
    assert all("no request" in cause or "took over 120 s" in cause for cause in causes)
    assert now() - began < 1800

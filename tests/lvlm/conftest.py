"""A stand-in provider on loopback, and critics that share one real store."""

import io
import random
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

import pytest
from PIL import Image

from artjury.aeki.compiler import Compiler
from artjury.lvlm.critic import open_critic
from artjury.lvlm.hosted.providers import PROVIDERS
from artjury.runtime.retry import Retrier
from artjury.settings.aeki import AekiSettings
from artjury.settings.lvlm import LvlmSettings
from artjury.settings.models import ModelSettings
from artjury.settings.runtime import WorkerSettings
from artjury.storage.sqlite import SqliteStore
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.failures import ServiceDown
from artjury_loadtest.standin.server import StandIn


class UnsteadyStore(SqliteStore):
    down = False

    async def read_value(self, key):
        if self.down:
            raise ServiceDown("The store is away.")
        return await super().read_value(key)


class Rig:
    key = "sk-test-4f9a1c77e2b84d06"
    instruction = Compiler(AekiSettings()).compile(
        StyleAnchor(label="baroque", confidence=0.9, uncertain=False)
    )

    def __init__(self, server, store, stack):
        self.server, self.store, self.stack = server, store, stack
        self.asked = []
        self.script()

    def script(self, *faults, then=None):
        """The next calls get these faults, and all later ones `then`."""
        waiting = list(faults)

        def choose(asked):
            self.asked.append(asked)
            return waiting.pop(0) if waiting else then

        self.server.choose_fault = choose

    def settings(self, provider="openai", **settings):
        return {"provider": provider, "base_url": self.server.url, "api_key": self.key} | settings

    async def critic(self, provider="openai", **settings):
        lvlm = LvlmSettings(**self.settings(provider, **settings))
        return await self.stack.enter_async_context(open_critic(lvlm, ModelSettings(), self.store))

    async def critique(self, critic, number=0):
        return await critic.critique(self.picture(number), self.instruction)

    def retrier(self, critic):
        """The rule that `artjury evaluate` runs a critic under, with shorter waits."""
        patience = WorkerSettings(backoff=0.002, max_backoff=0.05)
        return Retrier("critique", patience, critic.probe, fail_fast=True)

    @staticmethod
    def picture(number=0, size=(48, 40)):
        noise = random.Random(number).randbytes(3 * size[0] * size[1])
        Image.frombytes("RGB", size, noise).save(file := io.BytesIO(), "JPEG")
        return file.getvalue()


@pytest.fixture
async def rig(tmp_path, monkeypatch) -> AsyncIterator[Rig]:
    for provider in PROVIDERS.values():
        for variable in provider.key_variables:
            monkeypatch.delenv(variable, raising=False)
    async with AsyncExitStack() as stack:
        store = UnsteadyStore(tmp_path / "store.db")
        stack.push_async_callback(store.close)
        yield Rig(await stack.enter_async_context(StandIn().serving()), store, stack)


@pytest.fixture(params=list(PROVIDERS))
def provider(request):
    return request.param

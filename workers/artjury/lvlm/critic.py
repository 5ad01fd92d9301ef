"""The critic: any LVLM behind one interface, with the answer cache and the fallback."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import Protocol

import aiohttp

from artjury.lvlm.answer import STYLE_PROMPT
from artjury.lvlm.cache import Answer, Cache, Fill
from artjury.lvlm.hosted.client import Client
from artjury.lvlm.hosted.critic import HostedCritic
from artjury.lvlm.hosted.spending import Spending
from artjury.lvlm.hosted.wire import Json, Refused
from artjury.lvlm.local.critic import LocalCritic, Observed
from artjury.settings.lvlm import LvlmSettings
from artjury.settings.models import ModelSettings
from artjury.storage.store import KeyValueStore
from artjury_contracts.evaluation import StyleGuess
from artjury_contracts.messages import Critique, Instruction


class Lvlm(Protocol):
    """A hosted or a resident model. Each question fills in the answer that it is given."""

    provider: str
    identity: Json
    """All that could change an answer, besides the question."""

    async def critique(self, jpeg: bytes, instruction: Instruction, answer: Answer) -> None: ...

    async def anchor(self, jpeg: bytes, answer: Answer) -> None: ...

    async def ask(self, jpeg: bytes, prompt: str, schema: Json | None, answer: Answer) -> None: ...

    async def probe(self) -> None: ...


Asking = Callable[[Lvlm], tuple[list[object], Fill]]
"""The question as the cache knows it, and how this LVLM answers it."""


class Critic:
    """Each method makes one try, and raises the failures of `artjury_contracts.failures`."""

    def __init__(self, lvlms: Sequence[Lvlm], cache: Cache) -> None:
        self._lvlms, self._cache = lvlms, cache

    async def critique(
        self, jpeg: bytes, instruction: Instruction, observed: Observed | None = None
    ) -> Critique:
        """Raises `Refused` if the provider and its fallback both refuse the picture."""

        def asking(lvlm: Lvlm) -> tuple[list[object], Fill]:
            question = _critique_question(instruction)
            if observed and isinstance(lvlm, LocalCritic):
                question += observed.subjects
                return question, partial(lvlm.critique, jpeg, instruction, observed=observed)
            return question, partial(lvlm.critique, jpeg, instruction)

        provider, answer = await self._consult(self._lvlms, jpeg, asking)
        return Critique(**_value(answer), provider=provider, model=answer.model, call=answer.call)

    async def anchor(self, jpeg: bytes) -> tuple[StyleGuess | None, str]:
        """The guess and the model. There is no guess after an invalid label or a refusal."""
        _, answer = await self._consult(
            self._lvlms, jpeg, lambda lvlm: (["anchor", STYLE_PROMPT], partial(lvlm.anchor, jpeg))
        )
        return StyleGuess(**answer.value) if answer.value else None, answer.model

    async def ask(self, jpeg: bytes, prompt: str, schema: Json | None = None) -> str:
        """The first reply as it came. It is for studying one model, so there is no fallback."""
        _, answer = await self._consult(
            self._lvlms[:1],
            jpeg,
            lambda lvlm: (["ask", prompt, schema], partial(lvlm.ask, jpeg, prompt, schema)),
        )
        return str(_value(answer)["text"])

    async def probe(self) -> None:
        """Passes only if the service works, so that a failure was the item's own."""
        for lvlm in self._lvlms:
            await lvlm.probe()

    async def _consult(
        self, lvlms: Sequence[Lvlm], jpeg: bytes, asking: Asking
    ) -> tuple[str, Answer]:
        rendition = hashlib.sha256(jpeg).hexdigest()
        for lvlm in lvlms:
            question, fill = asking(lvlm)
            key = _key(rendition, question, lvlm.provider, lvlm.identity)
            answer = await self._cache.once(key, rendition, fill)
            if answer.state == "answered":
                break
        return lvlm.provider, answer


def critique_key(rendition: str, instruction: Instruction, provider: str, identity: Json) -> str:
    """Under which the answer is cached. `rendition` is its SHA-256."""
    return _key(rendition, _critique_question(instruction), provider, identity)


def _critique_question(instruction: Instruction) -> list[object]:
    return ["critique", instruction.text, instruction.version]


def _key(rendition: str, question: list[object], provider: str, identity: Json) -> str:
    asked = json.dumps([rendition, question, provider, identity], sort_keys=True)
    return f"answer:{hashlib.sha256(asked.encode()).hexdigest()}"


def _value(answer: Answer) -> Json:
    if answer.state == "refused":
        raise Refused(f"{answer.model} refused the picture: {answer.fault}")
    return answer.value


@asynccontextmanager
async def open_critic(
    settings: LvlmSettings, models: ModelSettings, values: KeyValueStore
) -> AsyncIterator[Critic]:
    """For any provider but `none`. A local model is loaded here; a hosted one is not called."""
    async with AsyncExitStack() as stack:
        spending = Spending(values, settings.spending_cap, settings.backfill_cap)
        stack.push_async_callback(spending.settle)
        # The throttle caps the connections.
        session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), trust_env=True)
        await stack.enter_async_context(session)
        lvlms: list[Lvlm] = [
            await LocalCritic.load(endpoint.model, models)
            if endpoint.provider == "local"
            else HostedCritic(Client(endpoint, session, spending))
            for endpoint in settings.endpoints
        ]
        cache = Cache(values)
        stack.push_async_callback(cache.close)
        yield Critic(lvlms, cache)

"""The local model as the critic sees it: batched, and behind the other models in the queue."""

import asyncio
from typing import TYPE_CHECKING, Self

from artjury.lvlm.cache import Answer
from artjury.lvlm.hosted.wire import Json
from artjury.pictures.blank import blank_rendition
from artjury.runtime.batching import Batcher
from artjury.runtime.metrics import LVLM_CALLS
from artjury.settings.models import ModelSettings
from artjury.vision.compute import run_in_background
from artjury_contracts.messages import Critique, Instruction

if TYPE_CHECKING:
    from artjury.lvlm.local.model import LocalModel

_BATCH = 8
_REPLY_TOKENS = 160


def _download(name: str | None) -> "type[LocalModel]":
    from artjury.lvlm.local.model import DEFAULT_MODEL, LocalModel  # This imports torch.
    from artjury.vision.downloads import fetch

    fetch(name or DEFAULT_MODEL)
    return LocalModel


class LocalCritic:
    provider = "local"

    def __init__(self, model: "LocalModel") -> None:
        self._model = model
        self.identity: Json = {"model": model.name, "version": model.version}
        self._critique = Batcher("critique", self._critique_many, _BATCH)
        self._ask = Batcher("critique", self._ask_many, _BATCH)

    @classmethod
    async def load(cls, name: str | None, settings: ModelSettings) -> Self:
        model = await asyncio.to_thread(_download, name)
        return cls(await run_in_background(model.load, name, settings))

    async def critique(self, jpeg: bytes, instruction: Instruction, answer: Answer) -> None:
        critique = await self._critique((jpeg, instruction))
        answer.call = critique.call
        self._finish(answer, critique.model_dump(mode="json", include={"sub_scores", "text"}))

    async def anchor(self, jpeg: bytes, answer: Answer) -> None:
        guess = await run_in_background(self._model.anchor, jpeg)
        self._finish(answer, guess.model_dump(mode="json"))

    async def ask(self, jpeg: bytes, prompt: str, schema: Json | None, answer: Answer) -> None:
        self._finish(answer, {"text": await self._ask((jpeg, prompt))})

    async def probe(self) -> None:
        await run_in_background(self._model.anchor, blank_rendition())

    def _finish(self, answer: Answer, value: Json) -> None:
        LVLM_CALLS.labels(self.provider, "answered").inc()
        answer.state, answer.value, answer.model = "answered", value, self._model.name

    async def _critique_many(self, batch: list[tuple[bytes, Instruction]]) -> list[Critique]:
        jpegs, instructions = zip(*batch, strict=True)
        return await run_in_background(self._model.critique, jpegs, instructions)

    async def _ask_many(self, batch: list[tuple[bytes, str]]) -> list[str]:
        jpegs, prompts = zip(*batch, strict=True)
        return await run_in_background(self._model.ask_many, jpegs, prompts, _REPLY_TOKENS)

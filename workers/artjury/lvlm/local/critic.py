"""The local critic: the model's judgement, put into words from the evidence."""

import asyncio
import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from artjury import evidence
from artjury.lvlm.cache import Answer
from artjury.lvlm.hosted.wire import Json
from artjury.lvlm.local import outline
from artjury.pictures.blank import blank_rendition
from artjury.runtime.batching import Batcher
from artjury.runtime.metrics import LVLM_CALLS
from artjury.settings.models import ModelSettings
from artjury.vision.compute import run_in_background
from artjury_contracts.evaluation import Call
from artjury_contracts.evidence import Evidence
from artjury_contracts.messages import Embedding, Instruction
from artjury_contracts.upload import Audience

if TYPE_CHECKING:
    from artjury.lvlm.local.model import Judgement, LocalModel

_BATCH = 8
_REPLY_TOKENS = 160
_Timed = tuple["Judgement", float]


class Observed(NamedTuple):
    """What earlier stages found. A hosted critic is told none of it."""

    evidence: Evidence | None = None
    embedding: Embedding | None = None
    audience: Audience = "curator"

    @property
    def subjects(self) -> list[str]:
        from artjury.lvlm.local.subjects import propose  # A hosted critic does without numpy.

        return propose(self.embedding)


def _download(name: str | None) -> "type[LocalModel]":
    from artjury.lvlm.local.model import LocalModel, folder_of  # This imports torch.

    folder_of(name)
    return LocalModel


async def _run_side_by_side(jobs: list[Callable[[], _Timed]]) -> list[_Timed]:
    from artjury.vision.cpu import side_by_side  # This imports torch.

    return await run_in_background(side_by_side, jobs)


def _writing_rules() -> str:
    """A digest of all that turns figures into words, so that no edit can leave stale answers."""
    folder = Path(evidence.__file__).parent
    files = [Path(outline.__file__), *sorted(folder.glob("*.py")), folder / "references.json"]
    text = "".join(path.read_text("utf-8") for path in files)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


class LocalCritic:
    provider = "local"

    def __init__(self, model: "LocalModel") -> None:
        self._model = model
        self.identity: Json = {
            "model": model.name,
            "version": model.version,
            "precision": model.precision,
            "writing": _writing_rules(),
        }
        self._judge = Batcher("critique", _run_side_by_side, model.at_once)
        self._ask = Batcher("critique", self._ask_many, _BATCH)

    @classmethod
    async def load(cls, name: str | None, settings: ModelSettings) -> Self:
        model = await asyncio.to_thread(_download, name)
        return cls(await run_in_background(model.load, name, settings))

    async def critique(
        self,
        jpeg: bytes,
        instruction: Instruction,
        answer: Answer,
        observed: Observed | None = None,
    ) -> None:
        from artjury.evidence.measure import measure  # A hosted critic does without OpenCV.

        observed = observed or Observed()
        subjects = observed.subjects

        def judge() -> _Timed:
            start = time.perf_counter()
            return self._model.judge(jpeg, instruction, subjects), time.perf_counter() - start

        (scores, subject), seconds = await self._judge(judge)
        measured = observed.evidence or await asyncio.to_thread(measure, jpeg)
        text = outline.write_critique(instruction, subject, measured, observed.audience)
        answer.call = Call(seconds=seconds)
        self._finish(answer, {"sub_scores": {str(p): s for p, s in scores.items()}, "text": text})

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

    async def _ask_many(self, batch: list[tuple[bytes, str]]) -> list[str]:
        jpegs, prompts = zip(*batch, strict=True)
        return await run_in_background(self._model.ask_many, jpegs, prompts, _REPLY_TOKENS)

"""Puts each work to the LVLM under each condition. Answers are cached, so a run resumes."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from itertools import product
from pathlib import Path

from artjury.aeki.anchor import StyleModel
from artjury.aeki.compiler import Compiler
from artjury.aeki.confidence import guessed
from artjury.aeki.matrix import NEUTRAL
from artjury.aeki.overall import overall_score
from artjury.lvlm.critic import Critic, open_critic
from artjury.lvlm.hosted.wire import Refused
from artjury.pictures.rendition import render
from artjury.runtime.retry import Retrier
from artjury.settings.load import Settings
from artjury.sources.places import is_address
from artjury.storage.sqlite import SqliteStore
from artjury.study import replies
from artjury.study.record import (
    Condition,
    FirstReply,
    StudiedWork,
    StudyRecord,
    Verdict,
    rendition_path,
)
from artjury.vision.compute import run_model
from artjury_contracts.evaluation import StyleAnchor
from artjury_contracts.failures import BadItem, Misconfigured, describe
from artjury_contracts.messages import Instruction


async def run_study(
    works: list[StudiedWork],
    folder: Path,
    settings: Settings,
    *,
    style_only: bool,
    advance: Callable[[int], None],
) -> StudyRecord:
    if settings.lvlm.provider == "none":
        raise Misconfigured("A study needs an LVLM, and the provider is `none`.")
    try:
        (folder / "pictures").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Misconfigured(f"{folder} cannot hold a study: {error.strerror}") from None
    # A fallback's answers would be counted as the studied model's.
    lvlm = settings.lvlm.model_copy(update={"fallback": None})
    compiler = Compiler(settings.aeki)
    by_model = settings.aeki.anchor == "model"
    styles = await run_model(StyleModel.load, settings.models) if by_model else None
    async with AsyncExitStack() as stack:
        values = SqliteStore(folder / "answers.sqlite")
        stack.push_async_callback(values.close)
        critic = await stack.enter_async_context(open_critic(lvlm, settings.models, values))
        await critic.probe()
        study = _Study(folder, settings, compiler, styles, critic)
        rounds: list[Sequence[Step]] = [
            [study.anchor],
            [] if style_only else study.conditions,
        ]
        # In groups, so that a local model gets full batches and reads each picture once.
        for start in range(0, len(works), lvlm.concurrency):
            group = works[start : start + lvlm.concurrency]
            await asyncio.gather(*(asyncio.to_thread(_prepare, folder, work) for work in group))
            for steps in rounds:
                async with asyncio.TaskGroup() as tasks:
                    for step, work in product(steps, group):
                        tasks.create_task(study.take(step, work))
            advance(len(group))
    record = StudyRecord(provider=lvlm.provider, models=sorted(study.models), works=works)
    record.save(folder)
    return record


def _prepare(folder: Path, work: StudiedWork) -> None:
    if work.faults:
        return
    try:
        if is_address(work.source):
            raise BadItem("a study reads files, not addresses")
        jpeg = render(Path(work.source)).jpeg
    except BadItem as error:
        work.faults.append(describe(error))
    else:
        work.rendition = hashlib.sha256(jpeg).hexdigest()
        rendition_path(folder, work).write_bytes(jpeg)


Step = Callable[[StudiedWork, bytes], Awaitable[None]]


class _Study:
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        compiler: Compiler,
        styles: StyleModel | None,
        critic: Critic,
    ) -> None:
        self._folder, self._compiler, self._styles, self._critic = folder, compiler, styles, critic
        self._gamma = settings.aeki.gamma
        self._retrier = Retrier("study", settings.worker, critic.probe, fail_fast=True)
        self.models: set[str] = set()
        self.conditions: list[Step] = [
            self._naive,
            *(partial(self._judge, condition) for condition in list(Condition)[1:]),
            self._naive_json,
            self._aeki_json,
        ]

    async def take(self, step: Step, work: StudiedWork) -> None:
        """A step that fails for good is noted, and the work's other steps go on."""
        if work.rendition:
            jpeg = rendition_path(self._folder, work).read_bytes()
            try:
                await self._retrier.run(partial(_unless_refused, step, work, jpeg))
            except BadItem as error:
                work.faults.append(describe(error))

    async def anchor(self, work: StudiedWork, jpeg: bytes) -> None:
        if self._styles:
            [(ranking, _)] = await run_model(self._styles.predict, [jpeg])
            work.anchor = guessed(ranking, self._gamma, "model", self._styles.name)
        else:
            guess, model = await self._critic.anchor(jpeg)
            work.anchor = guessed([guess] if guess else [], self._gamma, "lvlm", model)
            self.models.add(model)

    def _instruction(self, condition: Condition, anchor: StyleAnchor | None) -> Instruction:
        if anchor is None or condition == Condition.NO_ANCHOR:
            return self._compiler.instruct(None, NEUTRAL)
        full = self._compiler.compile(anchor)
        return full if condition == Condition.FULL else self._compiler.instruct(full.style, NEUTRAL)

    async def _judge(self, condition: Condition, work: StudiedWork, jpeg: bytes) -> None:
        instruction = self._instruction(condition, work.anchor)
        critique = await self._critic.critique(jpeg, instruction)
        score = overall_score(instruction.weights, critique.sub_scores)
        verdict = Verdict(score=score, text=critique.text, sub_scores=critique.sub_scores)
        work.verdicts[condition] = verdict
        self.models.add(critique.model)

    async def _naive(self, work: StudiedWork, jpeg: bytes) -> None:
        text = await self._critic.ask(jpeg, replies.NAIVE_PROMPT)
        work.verdicts[Condition.NAIVE] = Verdict(score=replies.naive_score(text), text=text)

    async def _naive_json(self, work: StudiedWork, jpeg: bytes) -> None:
        text = await self._critic.ask(jpeg, replies.NAIVE_JSON_PROMPT)
        work.first_replies[Condition.NAIVE] = FirstReply(
            text=text, format=replies.naive_format(text)
        )

    async def _aeki_json(self, work: StudiedWork, jpeg: bytes) -> None:
        """With no schema and no second try, as the paper counts it."""
        instruction = self._instruction(Condition.FULL, work.anchor)
        text = await self._critic.ask(jpeg, instruction.text)
        form = replies.aeki_format(text, instruction.style)
        work.first_replies[Condition.FULL] = FirstReply(text=text, format=form)


async def _unless_refused(step: Step, work: StudiedWork, jpeg: bytes) -> None:
    try:
        await step(work, jpeg)
    except Refused as refusal:
        raise BadItem(describe(refusal)) from None

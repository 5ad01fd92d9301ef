"""The stages of one process: each starts as soon as it can, and all stop together."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any, NamedTuple

import structlog

from artjury.runtime.retry import once_up
from artjury.runtime.runner import Runner
from artjury.runtime.settings import WorkerSettings
from artjury.runtime.stage import Stage
from artjury.runtime.transport import Transport
from artjury_contracts.topics import Topic


class Post(NamedTuple):
    name: str
    topic: Topic
    start: Callable[[], AbstractAsyncContextManager[Stage[Any]]]


class Crew:
    def __init__(
        self, posts: Sequence[Post], settings: WorkerSettings, *, attended: bool = False
    ) -> None:
        self._posts = posts
        self._settings = settings
        self._attended = attended
        self._runners: dict[str, Runner] = {}
        self._stop = asyncio.Event()

    @asynccontextmanager
    async def working(self, transport: Transport) -> AsyncIterator[None]:
        """Leaving the context drains the stages. An exception cancels them instead."""
        async with asyncio.TaskGroup() as group:
            tasks = {
                post.name: group.create_task(self._run(post, transport)) for post in self._posts
            }
            yield
            self._stop.set()
            for name in tasks.keys() - self._runners.keys():
                tasks[name].cancel()

    def ready(self) -> bool:
        """Every stage has warm models and is reading its topic."""
        reading = sum(bool(runner.subscription) for runner in self._runners.values())
        return reading == len(self._posts) and not self._stop.is_set()

    def alive(self) -> bool:
        return not any(r.subscription and r.subscription.stuck() for r in self._runners.values())

    async def _run(self, post: Post, transport: Transport) -> None:
        structlog.contextvars.bind_contextvars(stage=post.name)
        async with once_up(post.start, patient=not self._attended) as stage:
            runner = self._runners[post.name] = Runner(
                post.name, post.topic, stage, transport, self._settings, attended=self._attended
            )
            await runner.run(self._stop)

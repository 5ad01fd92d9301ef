"""Supplies what no stage knows of: slots, retries, dead letters, metrics and a clean stop."""

import asyncio
import time
from functools import partial
from typing import Any

import structlog

from artjury.runtime import metrics
from artjury.runtime.codec import decode, encode
from artjury.runtime.dead_letters import give_up
from artjury.runtime.lanes import LANE
from artjury.runtime.retry import Retrier, wait_for_service
from artjury.runtime.stage import Outputs, Stage
from artjury.runtime.transport import Outgoing, Record, Subscription, Transport
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Message, Received
from artjury_contracts.topics import Topic

log = structlog.get_logger()


class Runner:
    def __init__(
        self,
        name: str,
        topic: Topic,
        stage: Stage[Any],
        transport: Transport,
        settings: WorkerSettings,
        *,
        fail_fast: bool = False,
    ) -> None:
        self._name = name
        self._topic = topic
        self._stage = stage
        self._transport = transport
        self._grace = settings.grace
        self._handling = Retrier(name, settings, stage.probe, fail_fast=fail_fast)
        self._publishing = Retrier(name, settings, transport.ping, fail_fast=fail_fast)
        self._meter = metrics.StageMeter(name, stage.slots)
        self.subscription: Subscription | None = None

    async def run(self, stop: asyncio.Event) -> None:
        """Work until `stop`, then drain. What outlasts the grace period is left uncommitted."""
        subscribe = partial(self._transport.subscribe, self._name, self._topic, self._stage.slots)
        async with wait_for_service(subscribe) as subscription, asyncio.TaskGroup() as tasks:
            self.subscription = subscription
            slots = [tasks.create_task(self._serve(subscription)) for _ in range(self._stage.slots)]
            await stop.wait()
            subscription.stop()
            _, unfinished = await asyncio.wait(slots, timeout=self._grace)
            if unfinished:
                log.warning("the grace period is over", abandoned=len(unfinished))
            for slot in unfinished:
                slot.cancel()

    async def _serve(self, subscription: Subscription) -> None:
        while record := await subscription.take():
            with self._meter:
                await self._process(record)
            subscription.finish(record)

    async def _process(self, record: Record) -> None:
        message = None
        try:
            message = decode(self._topic, record)
            LANE.set(message.upload.lane if isinstance(message, Received) else "live")
            structlog.contextvars.bind_contextvars(upload=message.id)
            outputs = await self._handling.run(partial(self._try, message))
            await self._publish([encode(output) for output in outputs])
        except BadItem as error:
            await self._publish(give_up(self._name, self._topic, record, message, error))
            self._meter.failed()
            return
        self._meter.ok.inc()
        for output in outputs:
            if isinstance(output, Evaluation):
                metrics.observe(output)
                log.info("evaluated", status=output.status)

    async def _try(self, message: Message) -> Outputs:
        started = time.perf_counter()
        outputs = await self._stage.handle(message)
        self._meter.duration.observe(time.perf_counter() - started)
        return outputs

    async def _publish(self, records: list[Outgoing]) -> None:
        if records:
            await self._publishing.run(partial(self._transport.publish, records))

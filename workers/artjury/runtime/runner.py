"""Supplies what no stage knows of: lanes, retries, dead letters, metrics and a clean stop."""

import asyncio
import time
from functools import partial
from typing import Any

import structlog

from artjury.runtime import metrics, traces
from artjury.runtime.codec import decode, encode
from artjury.runtime.dead_letters import give_up
from artjury.runtime.lanes import LANE, LANES
from artjury.runtime.retry import Retrier, wait_for_service
from artjury.runtime.slots import Slots
from artjury.runtime.stage import Outputs, Stage
from artjury.runtime.transport import Outgoing, Record, Subscription, Transport
from artjury.runtime.waits import STAGE
from artjury.settings.runtime import WorkerSettings
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import BadItem
from artjury_contracts.messages import Message
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Lane

GRACE = 25
log = structlog.get_logger()


class Runner:
    """Each lane has its own backlog, slots and pauses, so neither can hold up the other."""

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
        retrier = partial(Retrier, name, settings, fail_fast=fail_fast)
        self._handling = {lane: retrier(stage.probe) for lane in LANES}
        self._publishing = {lane: retrier(transport.ping, blameless=True) for lane in LANES}
        self._meters = {lane: metrics.StageMeter(name, lane, stage.slots) for lane in LANES}
        self.subscriptions: list[Subscription] = []

    async def run(self, stop: asyncio.Event, grace: float = GRACE) -> None:
        """Work until `stop`, then drain. What outlasts the grace period is left uncommitted."""
        STAGE.set(self._name)
        grace = grace if self._grace is None else self._grace
        async with asyncio.TaskGroup() as lanes:
            for lane in LANES:
                lanes.create_task(self._run_lane(lane, stop, grace))

    async def _run_lane(self, lane: Lane, stop: asyncio.Event, grace: float) -> None:
        """It gives up its partitions as soon as it has drained, whatever the other lane awaits."""
        count = self._stage.slots
        subscribe = partial(self._transport.subscribe, self._name, self._topic, count, lane)
        async with wait_for_service(subscribe) as subscription, asyncio.TaskGroup() as tasks:
            self.subscriptions.append(subscription)
            slots = Slots(count, subscription, partial(self._process, lane), tasks)
            await stop.wait()
            if abandoned := await slots.drain(grace):
                log.warning("the grace period is over", lane=lane, abandoned=abandoned)
        self.subscriptions.remove(subscription)

    async def _process(self, lane: Lane, record: Record) -> None:
        LANE.set(lane)
        message, meter = None, self._meters[lane]
        with meter, traces.Span(self._name, self._topic, record.trace) as span:
            try:
                message = decode(self._topic, record)
                structlog.contextvars.bind_contextvars(upload=message.id)
                span.describe(message)
                outputs = await self._handling[lane].run(partial(self._try, message, meter))
                await self._publish(lane, [encode(output) for output in outputs])
            except BadItem as error:
                span.fail(error)
                about = self._name, self._topic, record, message
                await self._publish(lane, give_up(*about, error, self._transport.max_record_bytes))
                meter.failed()
                return
        meter.ok.inc()
        for output in outputs:
            if isinstance(output, Evaluation):
                metrics.observe(output, lane)
                log.info("evaluated", status=output.status)

    async def _try(self, message: Message, meter: metrics.StageMeter) -> Outputs:
        started = time.perf_counter()
        outputs = await self._stage.handle(message)
        meter.duration.observe(time.perf_counter() - started)
        return outputs

    async def _publish(self, lane: Lane, records: list[Outgoing]) -> None:
        if records:
            await self._publishing[lane].run(partial(self._transport.publish, records))

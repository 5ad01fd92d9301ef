"""The real service and stages, with a test in the place of the runner: it picks what comes next."""

from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from time import time

from artjury.runtime.codec import decode, encode
from artjury.runtime.dead_letters import give_up
from artjury.runtime.transport import Record
from artjury.service.service import Service
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury_contracts.failures import BadItem
from artjury_contracts.upload import Upload, sending_of


class Pipeline:
    def __init__(self, resources, stages):
        self.service = Service(resources, self, None)
        self.store = resources.store
        self.waiting, self.published, self.given_up = [], [], []
        self._stages, self._offsets = stages, count()

    async def publish(self, records):
        stamps = [sending_of(int(time() * 1000), 0, next(self._offsets)) for _ in records]
        for outgoing, stamp in zip(records, stamps, strict=True):
            self.published.append(outgoing)
            record = Record(outgoing.value, stamp, None)
            self.waiting += [(name, record) for name in STAGES if STAGES[name][0] is outgoing.topic]
        return stamps

    async def deliver(self, name, record, *, fail=False):
        topic = STAGES[name][0]
        message = decode(topic, record)
        try:
            if fail:
                raise BadItem("torn")
            await self.publish(list(map(encode, await self._stages[name].handle(message))))
        except BadItem as error:
            self.given_up.append((message, str(error)))
            await self.publish(give_up(name, topic, record, message, error, 2**20))
        return message

    async def work_off(self, *, but=()):
        while due := [one for one in self.waiting if one[0] not in but]:
            self.waiting.remove(due[0])
            await self.deliver(*due[0])

    async def send(self, id, file, **fields):
        upload = await self.service.keep(Upload(id=id, image=str(file), **fields), file)
        await self.service.submit([upload])

    async def evaluated(self, id, file, **fields):
        await self.send(id, file, **fields)
        await self.work_off()
        return await self.shown(id)

    async def shown(self, id):
        return (await self.store.evaluations([id])).get(id)

    def files(self, kind):
        folder = self.service.resources.settings.data_dir / "images" / kind
        return {path.stem for path in folder.glob("*/*")}


@asynccontextmanager
async def open_pipeline(settings):
    async with Resources(settings) as resources, AsyncExitStack() as stack:
        stages = {
            name: await stack.enter_async_context(start(resources))
            for name, (_, start) in STAGES.items()
        }
        yield Pipeline(resources, stages)

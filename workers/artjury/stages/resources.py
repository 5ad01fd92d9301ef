"""What stages share within a process. Each is opened when a stage first asks for it."""

from functools import cached_property

from artjury.settings.load import Settings
from artjury.storage.images import ImageStore
from artjury.storage.sqlite import SqliteStore
from artjury.storage.store import Store
from artjury_contracts.failures import Misconfigured


class Resources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @cached_property
    def images(self) -> ImageStore:
        return ImageStore(self.settings.images or str(self.settings.data_dir / "images"))

    @cached_property
    def store(self) -> Store:
        if uri := self.settings.mongo.uri:
            from artjury.storage.mongo import MongoStore

            return MongoStore(uri.get_secret_value(), self.settings.mongo)
        if self.settings.kafka.bootstrap:
            raise Misconfigured("With Kafka, results are kept in MongoDB: set ARTJURY_MONGO__URI.")
        return SqliteStore(self.settings.data_dir / "evaluations.sqlite")

    async def __aenter__(self) -> "Resources":
        return self

    async def __aexit__(self, *_: object) -> None:
        if "store" in vars(self):
            await self.store.close()

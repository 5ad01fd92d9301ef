from bson import Timestamp
from pymongo import MongoClient

from artjury.settings.storage import MongoSettings
from artjury.storage.feed import Feed
from artjury.storage.mongo import MongoStore
from artjury.storage.revise import revise
from artjury.storage.store import Features
from artjury_loadtest.fleet import eventually
from tests.works import put, work

IMAGE = {"sha256": "a" * 64, "width": 4, "height": 3}


async def news(feed):
    return {
        id: summary and (summary.total, features)
        async for page in feed.catch_up()
        for id, summary, features in page
    }


async def test_a_feed_gives_everything_and_then_only_what_changed(store):
    features = Features("tower", b"\0\1", "print")
    await store.put_features({IMAGE["sha256"]: features})
    await put(store, work(1, image=IMAGE), work(2), work(3), work(4, collection="other"))
    feed = Feed(store, "default")
    assert await news(feed) == {
        "work-1": (7.1, features),
        "work-2": (7.1, None),
        "work-3": (7.1, None),
    }
    assert await news(feed) == {}
    await put(store, work(1, total=2), work(2, collection="other"), revision=1)
    await revise(store, ["work-3"], lambda one: one.deleted(one.latest))
    assert await news(feed) == {"work-1": (2, None), "work-2": None, "work-3": None}
    assert await news(feed) == {}


async def test_a_write_that_shows_after_a_later_one_is_found(mongo):
    store = MongoStore(f"mongodb://{mongo.address}", MongoSettings(database="late"))
    await put(store, work(1))
    feed = Feed(store)
    await news(feed)
    await put(store, work(2))
    with MongoClient(mongo.address) as client:
        works = client.late.evaluations
        before = Timestamp(works.find_one("work-1")["changed"].time - 1, 1)
        works.update_one({"_id": "work-2"}, {"$set": {"changed": before}})
    assert (await eventually(lambda: news(feed), 5)).keys() == {"work-2"}
    await store.close()

"""The contract of a store, run over SQLite and MongoDB."""

import asyncio

import pytest

from artjury.storage.browsing import CachedCounts, every, page_of
from artjury.storage.listing import Query
from artjury.storage.store import Entry, KeyValue, Tombstone
from artjury_loadtest.fleet import eventually
from tests.works import failure, work

IMAGE = {"sha256": "a" * 64, "width": 4, "height": 3}


async def put(store, *works, revision=0):
    assert await store.swap({one.id: Entry(one, revision) for one in works}) == set()


async def delete(store, one):
    assert await store.swap({one.id: Entry(Tombstone(one.sending), 1)}) == set()


async def numbers(store, **query):
    return [int(one.id.removeprefix("work-")) for one in await store.find(Query(**query))]


async def test_a_record_reads_back_as_it_was_written(store):
    metadata = {"a.b": {"$set": [1, 2.5, None, True]}, "$x": "Été\0画", "": 2**62}
    one = work(1, id="$odd/id.é", metadata=metadata)
    await put(store, one)
    assert await store.read([one.id, "absent"]) == {one.id: Entry(one, 1)}


async def test_a_stale_write_is_refused_and_the_rest_of_its_batch_is_not(store):
    await put(store, work(1))
    batch = {"work-1": Entry(work(1, total=1), 0), "work-2": Entry(work(2), 0)}
    assert await store.swap(batch) == {"work-1"}
    assert await store.read(batch) == {"work-1": Entry(work(1), 1), "work-2": Entry(work(2), 1)}


@pytest.mark.parametrize("revision", [0, 1])
async def test_of_racing_writers_exactly_one_wins(store, revision):
    if revision:
        await put(store, work(1))
    rivals = [store.swap({"work-1": Entry(work(1, total=n), revision)}) for n in range(8)]
    lost = await asyncio.gather(*rivals)
    assert lost.count(set()) == 1
    assert (await store.read(["work-1"]))["work-1"].record.aansps.total == lost.index(set())


async def test_a_tombstone_is_read_but_never_listed_counted_or_ranked(store):
    await put(store, one := work(1, image=IMAGE, metadata={"title": "Harbour"}))
    assert await store.uses(IMAGE["sha256"])
    await delete(store, one)
    assert await store.read([one.id]) == {one.id: Entry(Tombstone(one.sending), 2)}
    assert not await store.uses(IMAGE["sha256"])
    assert await numbers(store) == await numbers(store, search="harbour") == []
    assert await store.tally() == await store.ranking("impressionism", "aansps") == []


async def test_a_note_is_swapped_by_revision_and_forgotten_with_its_rendition(store):
    assert await store.read_value("answer") == KeyValue({}, 0)
    assert await store.swap_value("answer", KeyValue({"text": "Calm."}, 0), IMAGE["sha256"])
    assert await store.swap_value("spend", KeyValue({"today": 1.5}, 0))
    assert not await store.swap_value("spend", KeyValue({"today": 0}, 0))
    assert await store.read_value("answer") == KeyValue({"text": "Calm."}, 1)
    await store.forget(IMAGE["sha256"])
    assert await store.read_value("answer") == KeyValue({}, 0)
    assert await store.read_value("spend") == KeyValue({"today": 1.5}, 1)


@pytest.fixture(params=["few matches", "many matches"])
async def show(request, store, monkeypatch):
    """SQLite plans a query by how many works match, and both plans must agree."""
    if request.param == "many matches":
        monkeypatch.setattr("artjury.storage.sqlite._FEW", 1)
    await put(
        store,
        work(1, total=10, overall=9, metadata={"Title": "Study 10", "artist": "Zoë Ibáñez"}),
        work(2, total=0, overall=100, metadata={"title": "study 9", "tags": ["山水画", 1984]}),
        failure(3, metadata={"title": "Été"}),
        work(4, total=9.5, style="cubism", metadata={"title": "Zoo", "artist": "Ann Study"}),
    )
    return store


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, [4, 3, 2, 1]),
        ({"sort": "oldest"}, [1, 2, 3, 4]),
        ({"sort": "aansps"}, [1, 4, 2, 3]),
        ({"sort": "aeki"}, [2, 4, 1, 3]),
        ({"sort": "title"}, [3, 2, 1, 4]),
        ({"style": "impressionism", "sort": "aeki"}, [2, 1]),
        ({"status": "failed"}, [3]),
        ({"search": "ZO"}, [4, 1]),
        ({"search": "ibanez study"}, [1]),
        ({"search": "stud", "style": "cubism", "status": "complete"}, [4]),
        ({"search": "山水 1984"}, [2]),
        ({"search": "3.jpg"}, [3]),
        ({"search": "tudy"}, []),
        ({"search": "private"}, []),
        ({"search": "\"'%.*( ete"}, [3]),
    ],
)
async def test_works_are_filtered_searched_and_sorted(show, query, expected):
    assert await numbers(show, **query) == expected


async def test_a_search_follows_a_changed_title(store):
    await put(store, work(1, metadata={"title": "Harbour at dawn"}))
    await put(store, work(1, metadata={"title": "Fog at dawn"}), revision=1)
    found = [await numbers(store, search=word) for word in ["harbour", "fog", "dawn"]]
    assert found == [[], [1], [1]]


@pytest.mark.parametrize("sort", ["newest", "oldest", "aansps", "aeki", "title"])
async def test_pages_hold_each_work_once_even_among_ties(store, sort):
    await put(store, *(work(n, total=n % 2, metadata={"title": "Untitled"}) for n in range(9)))
    seen, after = [], ""
    while after is not None:
        page = await page_of(store, Query(sort=sort, after=after, limit=3))
        assert len(page.items) == 3
        seen, after = seen + page.items, page.next
    assert seen == await store.find(Query(sort=sort))
    assert len({one.id for one in seen}) == 9


@pytest.mark.parametrize(("most", "count"), [(None, 7), (5, 5), (3, 3), (9, 7)])
async def test_a_stream_runs_across_pages(store, monkeypatch, most, count):
    monkeypatch.setattr("artjury.storage.browsing.MAX_PAGE", 3)
    await put(store, *map(work, range(7)))
    streamed = [one async for one in every(store, Query(sort="oldest"), most)]
    assert streamed == [work(n) for n in range(count)]


async def test_a_work_stands_among_the_scored_works_of_its_style(store):
    works = [work(n, total=total, overall=n) for n, total in enumerate([0, 5, 5, 9])]
    await put(store, *works, work(7, style="cubism"), work(8, aansps=None, aeki=None), failure(9))
    counts = CachedCounts(store)
    assert await counts.standings(works[1]) == {"aansps": (50, 2, 4), "aeki": (37.5, 3, 4)}
    assert await counts.standings(failure(9)) == {}
    assert set(await counts.tally()) == {
        ("impressionism", "complete", 5),
        ("cubism", "complete", 1),
        (None, "failed", 1),
    }


async def test_figures_over_many_works_are_kept_and_renewed_behind_the_page(store, monkeypatch):
    monkeypatch.setattr("artjury.storage.browsing._LARGE", 1)
    cached = CachedCounts(store)
    counts = []
    for number in range(3):
        await put(store, work(number))
        counts.append((await cached.tally())[0].works)
    assert counts == [1, 2, 2]

    async def renewed():
        return (await cached.tally())[0].works == 3

    monkeypatch.setattr("artjury.storage.browsing._KEPT_SECONDS", 0)
    await eventually(renewed, 5)

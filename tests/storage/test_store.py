"""The contract of a store, run over SQLite and MongoDB."""

import asyncio

import pytest

from artjury.storage.browsing import every, page_of
from artjury.storage.listing import Query, picture_term
from artjury.storage.store import Features, KeyValue, Note
from artjury.storage.work import Work
from artjury_contracts.failures import BadItem
from tests.works import failure, put, work

IMAGE = {"sha256": "a" * 64, "width": 4, "height": 3}


async def numbers(store, **query):
    return [int(one.id.removeprefix("work-")) for one in await store.find(Query(**query))]


@pytest.mark.parametrize(
    "metadata",
    [
        {"a.b": {"$set": [1, 2.5, None, True]}, "$x": "Été\0画", "": 2**62},
        {"$ref": "entries", "$id": 7},
        {"owner": [{"$ref": "people", "$id": {"$ref": "a", "$id": "b"}, "$db": "x", "more": 1}]},
        {"schema": {"$ref": "#/entry"}, "odd": {"$id": 1, "$ref": 2}},
    ],
)
async def test_a_work_reads_back_as_it_was_written(store, metadata):
    await put(store, one := work(1, id="$odd/id.é", metadata=metadata))
    assert await store.works([one.id, "absent"]) == {one.id: Work.of(one, 1)}
    assert await store.find(Query()) == [one]


async def test_a_stale_write_is_refused_and_the_rest_of_its_batch_is_not(store):
    await put(store, work(1))
    assert await store.save([Work.of(work(1, total=1)), Work.of(work(2))]) == {"work-1"}
    assert await store.evaluations(["work-1", "work-2"]) == {"work-1": work(1), "work-2": work(2)}


@pytest.mark.parametrize("revision", [0, 1])
async def test_of_racing_writers_exactly_one_wins(store, revision):
    if revision:
        await put(store, work(1))
    rivals = [store.save([Work.of(work(1, total=n), revision)]) for n in range(8)]
    lost = await asyncio.gather(*rivals)
    assert lost.count(set()) == 1
    assert (await store.evaluations(["work-1"]))["work-1"].aansps.total == lost.index(set())


async def test_a_deleted_work_is_remembered_but_never_listed(store):
    await put(store, one := work(1, image=IMAGE, metadata={"title": "Harbour"}))
    assert await store.has_term(picture_term(IMAGE["sha256"]))
    await store.save([Work.of(one, 1).deleted(one.sending)])
    assert (await store.works([one.id]))[one.id].floor == one.sending
    assert not await store.has_term(picture_term(IMAGE["sha256"]))
    assert await numbers(store) == await numbers(store, search="harbour") == []
    assert not any([page async for page in store.scan(Query())])
    assert await store.evaluations([one.id]) == {}


async def test_notes_are_listed_by_group_and_go_with_their_work_or_picture(store):
    picture = IMAGE["sha256"]
    ann, ben = (Note(id, {"mark": 7}, 0, "marks", id, picture) for id in ("ann", "ben"))
    assert await store.swap_notes([ann, ben, Note("other", {}, group="jurors")]) == set()
    assert await store.swap_notes([ann, ben._replace(revision=1)]) == {"ann"}
    await store.put_features({picture: Features("tower", b"\0\1", "print")})
    await store.forget(picture, "ann")
    assert await store.list_notes("marks") == [ben._replace(revision=2)]
    assert await store.features([picture], vectors=False) == {picture: ("tower", b"", "print")}
    await store.forget(picture)
    await store.delete_notes(["other"])
    assert await store.read_notes(["ann", "ben", "other"]) == await store.features([picture]) == {}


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
        monkeypatch.setattr("artjury.storage.sqlite_search.FEW", 1)
    await put(
        store,
        work(1, total=10, overall=9, metadata={"Title": "Study 10", "artist": "Zoë Ibáñez"}),
        work(2, total=0, overall=100, metadata={"title": "study 9", "tags": ["山水画", 1984]}),
        failure(3, metadata={"title": "Été"}),
        work(4, total=9.5, style="cubism", metadata={"title": "Zoo", "artist": "Ann Study"}),
    )
    return store


async def test_works_are_filtered_searched_and_sorted(show):
    for query, expected in [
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
    ]:
        assert await numbers(show, **query) == expected, query


async def test_a_search_follows_a_changed_title(store):
    await put(store, work(1, metadata={"title": "Harbour at dawn"}))
    await put(store, work(1, metadata={"title": "Fog at dawn"}), revision=1)
    found = [await numbers(store, search=word) for word in ["harbour", "fog", "dawn"]]
    assert found == [[], [1], [1]]


@pytest.mark.parametrize("sort", ["newest", "oldest", "aansps", "aeki", "title"])
async def test_pages_hold_each_work_once_among_ties_and_lead_back(store, sort):
    await put(store, *(work(n, total=n % 2, metadata={"title": "Untitled"}) for n in range(9)))
    seen, after = [], ""
    while after is not None:
        page = await page_of(store, Query(sort=sort, after=after, limit=3))
        assert len(page.items) == 3
        if seen:
            back = await page_of(store, Query(sort=sort, before=page.previous, limit=3))
            assert (back.items, back.next) == (seen[-3:], after)
            assert (back.previous is None) == (len(seen) == 3)
        seen, after = seen + page.items, page.next
    assert seen == await store.find(Query(sort=sort))
    assert len({one.id for one in seen}) == 9


@pytest.mark.parametrize(("most", "count"), [(None, 7), (5, 5), (3, 3), (9, 7)])
async def test_a_stream_runs_across_pages(store, monkeypatch, most, count):
    monkeypatch.setattr("artjury.storage.browsing.MAX_PAGE", 3)
    await put(store, *map(work, range(7)))
    streamed = [one async for one in every(store, Query(sort="oldest"), most)]
    assert streamed == [work(n) for n in range(count)]


async def test_names_are_found_as_they_are_typed_and_behind_any_title(store):
    title = " ".join(f"word{n}" for n in range(400))
    names = ["Søren", "Georgia O'Keeffe", "Wałęsa, Straße", "Jo van Zyl"]
    about = [{"title": title, "artist": name} for name in names]
    await put(store, *(work(n, metadata=one) for n, one in enumerate(about)))
    typed = [
        ["soren", "SØREN"],
        ["okeeffe", "O\u2019Keeffe", "o keeffe"],
        ["walesa strasse"],
        ["zyl"],
    ]
    for number, searches in enumerate(typed):
        for search in searches:
            assert await numbers(store, search=search) == [number], search


@pytest.mark.parametrize("few", [1, 2000])
async def test_filters_are_exact_whatever_the_case(store, monkeypatch, few):
    monkeypatch.setattr("artjury.storage.sqlite_search.FEW", few)
    copy = {"kind": "duplicate", "of": "work-1", "detail": "a copy"}
    await put(
        store,
        work(1, metadata={"Entrant": "Anna Berg", "Age_group": 12, "tags": ["oil", "a=b"]}),
        work(2, metadata={"Entrant": "Annabel Bergman", "Age_group": 12}, flags=[copy]),
        work(3, metadata={"Entrant": "anna  BERG", "Age_group": 121}, ineligible="late"),
        work(4, collection="2027", flags=[{"kind": "blank", "detail": "empty"}], total=9),
    )
    for query, expected in [
        ({"where": ["entrant=ANNA BERG"]}, [3, 1]),
        ({"where": ["artist=Anna Berg", "age group=12"]}, [1]),
        ({"where": ["age group=12", "AGE GROUP=121"]}, [3, 2, 1]),
        ({"where": ["tags=a=b"]}, [1]),
        ({"where": ["entrant=Anna"]}, []),
        ({"where": ["file=4.JPG"]}, [4]),
        ({"ids": ["work-2", "work-4", "none"], "collection": "default"}, [2]),
        ({"collection": "2027", "style": "impressionism"}, [4]),
        ({"flag": "any"}, [4, 2]),
        ({"flag": "blank"}, [4]),
        ({"copy_of": ["work-1", "work-3"]}, [2]),
        ({"eligible": False}, [3]),
        ({"eligible": True}, [4, 2, 1]),
        ({"ranked": True}, [2, 1]),
        ({"ranked": False}, [4, 3]),
    ]:
        assert await numbers(store, **query) == expected, query
        scanned = {one.id async for page in store.scan(Query(**query)) for one in page}
        assert scanned == set(await store.ids(Query(**query))) == {f"work-{n}" for n in expected}, (
            query
        )
    assert (await numbers(store, sort="aansps"))[2:] == [4, 3]


async def test_works_are_paged_in_a_given_order(store):
    await put(store, *(work(n, metadata={"even": n % 2 == 0}) for n in range(12)))
    order = ["gone", *(f"work-{n}" for n in [4, 1, 10, 3, 5, 7, 9, 0, 8, 11, 2])]
    query = Query(where=["even=true"], limit=2)
    first = await page_of(store, query, order)
    second = await page_of(store, query.model_copy(update={"after": first.next}), order)
    third = await page_of(store, query.model_copy(update={"after": second.next}), order)
    pages = [[one.id[5:] for one in page.items] for page in (first, second, third)]
    assert (pages, third.next) == ([["4", "10"], ["0", "8"], ["2"]], None)
    back = query.model_copy(update={"before": third.previous})
    assert await page_of(store, back, order) == second
    with pytest.raises(BadItem, match="same sort"):
        await page_of(store, Query(after="m"), order)


@pytest.mark.parametrize("few", [1, 2, 2000])
async def test_matches_that_lie_far_along_the_order_are_found(store, monkeypatch, few):
    monkeypatch.setattr("artjury.storage.sqlite_search.FEW", few)
    await put(store, *(work(n, metadata={"old": n < 20}) for n in range(90)))
    assert await numbers(store, where=["old=true"], limit=2) == [19, 18]
    assert await numbers(store, where=["old=false"], limit=2, style="impressionism") == [89, 88]

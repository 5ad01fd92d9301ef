import random

from artjury.storage.browser import Browser
from artjury.storage.browsing import every
from artjury.storage.collections import save_collection
from artjury.storage.listing import Query
from artjury_contracts.collection import Collection
from artjury_contracts.styles import Principle
from artjury_loadtest.fleet import eventually
from tests.works import failure, put, work


def changed(evaluation, half, **fields):
    return evaluation.model_copy(update={half: getattr(evaluation, half).model_copy(update=fields)})


async def test_a_rank_compares_like_with_like_whatever_the_search(store):
    await put(
        store,
        *(work(n, total=total, overall=total) for n, total in enumerate([2, 5, 5, 9])),
        work(4, total=6, overall=1, style="cubism"),
        changed(changed(work(5), "aansps", checkpoint="other"), "aeki", model="other"),
        changed(work(6, aansps=None), "aeki", weights=dict.fromkeys(Principle, 0.25)),
        work(7, collection="2027"),
        work(8, ineligible="late"),
        work(9, flags=[{"kind": "not_artwork", "detail": "a photograph"}]),
        failure(10),
    )
    browser = Browser(store)
    on_screen = await browser.ranked(await store.find(Query(sort="oldest")))
    ranks = [one.ranks for one in on_screen]
    places = [
        [rank and (rank.rank, rank.among) for rank in (one.aansps, one.aansps_in_style, one.aeki)]
        for one in ranks
    ]
    assert places[1] == places[2] == [(3, 5), (2, 4), (2, 5)]
    assert places[5] == places[7] == [(1, 1)] * 3
    assert places[6] == [None, None, (1, 1)]
    assert places[8] == places[9] == places[10] == [None] * 3
    assert [one.apart for one in ranks[8:]] == ["ineligible", "not_artwork", None]
    assert (ranks[1].aansps.percentile, ranks[1].left_out, ranks[7].left_out) == (40, 2, 0)
    in_a_file = Browser(store).with_ranks(every(store, Query(search="2.jpg")))
    assert [one async for one in in_a_file] == [on_screen[2]]


async def test_each_count_is_what_choosing_it_would_find(store):
    await put(
        store,
        work(1, metadata={"title": "Fog", "Medium": "Oil"}, ineligible="late"),
        work(2, metadata={"title": "Fog", "medium": "oil"}),
        work(3, metadata={"title": "Fog", "Medium": "Ink"}, style="cubism"),
        failure(4, metadata={"title": "Fog"}),
        work(5, metadata={"title": "Sun", "Medium": "Oil"}),
    )
    counts = await Browser(store).counts(Query(search="fog", style="impressionism"))
    assert (counts.total, counts.statuses, counts.apart) == (2, {"complete": 2}, {"ineligible": 1})
    assert counts.styles == {"impressionism": 2, "cubism": 1, None: 1}
    assert counts.columns == {"title": {"Fog": 2}, "Medium": {"Oil": 2}}


async def test_collections_are_those_made_and_those_named(store):
    for audience in ("student", "child"):
        await save_collection(store, made := Collection(name="Year 4", audience=audience))
    await put(store, work(1, collection="open"), work(2, collection="open"))
    assert await Browser(store).collections() == [(Collection(name="open"), 2), (made, 0)]


async def test_figures_over_many_works_are_kept_and_renewed_behind_the_page(store, monkeypatch):
    monkeypatch.setattr("artjury.storage.browser.LARGE", 1)
    browser, totals = Browser(store), []
    for number in range(3):
        await put(store, work(number))
        totals.append((await browser.counts(Query())).total)
    assert totals == [1, 2, 2]

    async def renewed():
        return (await browser.counts(Query())).total == 3

    await eventually(renewed, 5)


async def test_counts_agree_with_what_any_query_finds(store):
    chance, blank = random.Random(0), [{"kind": "blank", "detail": "empty"}]

    def made_up(number):
        metadata = {
            "title": chance.choice(["Fog", "Sun"]),
            "Age_group": chance.choice(["Child", "child", "Adult", "x" * 200]),
            "entry": number % 110,
        }
        style, why = chance.choice(["cubism", "baroque"]), chance.choice([None, "late"])
        return work(
            number, metadata=metadata, style=style, ineligible=why, flags=blank[: number % 2]
        )

    await put(store, *map(made_up, range(120)))
    conditions = [
        "age group=CHILD",
        "age group=adult",
        "age group=" + "x" * 200,
        "entry=7",
        "title=fog",
    ]
    browser = Browser(store)
    for _ in range(40):
        query = Query(
            where=chance.sample(conditions, chance.randrange(3)),
            search=chance.choice(["", "sun"]),
            style=chance.choice([None, "cubism"]),
            flag=chance.choice([None, None, "any"]),
            eligible=chance.choice([None, None, True, False]),
            ranked=chance.choice([None, None, True, False]),
            limit=500,
        )
        assert (await browser.counts(query)).total == len(await store.find(query)), query

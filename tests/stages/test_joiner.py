import asyncio

from artjury.stages.joiner import Joiner
from tests.stages.outcomes import NEW, OLD


async def stored(store):
    return (await store.evaluations(["a"]))["a"]


async def test_workers_that_race_for_one_record_lose_no_outcome(store):
    said = [OLD["scored"], NEW["announced"], OLD["critiqued"], NEW["scored"], NEW["critiqued"]]
    seen = await asyncio.gather(*(Joiner(store).join([outcome]) for outcome in said))
    record = await stored(store)
    assert (record.status, record.sending) == ("complete", NEW["scored"].sending)
    assert "complete" in [each.shown.status for [each] in seen]


async def test_a_worker_that_remembers_a_stale_record_reads_the_true_one(store):
    first, second = Joiner(store), Joiner(store)
    await first.join([NEW["announced"], NEW["scored"]])
    await second.join([NEW["critiqued"]])
    [work] = await first.join([NEW["scored"]])
    assert work.shown == await stored(store)
    assert (await stored(store)).status == "complete"

import numpy as np

from artjury.screening.similar import SimilarWorks
from artjury.stages.joiner import Joiner
from tests.screening.pictures import SUBJECT, deleted, painted, sent


async def test_similar_works_come_nearest_first_and_follow_the_store(store):
    noise, picture = np.random.default_rng(1).normal(size=1536), painted(1).reduce(10)
    similar, join = SimilarWorks(store), Joiner(store).join

    async def add(id, number, distance):
        await join(sent(id, number, picture.rotate(9 * number), SUBJECT + distance * noise))

    async def like(id, count=5):
        return [(work.id, round(cosine, 1)) for work, cosine in await similar.to(id, count)]

    await add("own", 1, 0)
    assert await like("own") == await like("unknown") == []
    await add("far", 2, 3)
    await add("near", 3, 0.5)
    assert await like("own") == [("near", 0.9), ("far", 0.3)]
    assert await like("own", 1) == [("near", 0.9)]
    await join(deleted("near", 4))
    assert await like("own") == [("far", 0.3)]

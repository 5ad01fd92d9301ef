"""The works most like a given one, by their stored embeddings."""

import asyncio

import numpy as np

from artjury.screening.fingerprint import CODE_BYTES
from artjury.screening.stored import StoredCodes
from artjury.storage.store import Store
from artjury_contracts.evaluation import Evaluation

MOST = 50
_SHORTLIST = 200


class SimilarWorks:
    """The codes give a shortlist, and the embeddings of those few give its order."""

    def __init__(self, store: Store) -> None:
        self._store, self._codes, self._reading = store, StoredCodes(store), asyncio.Lock()

    async def catch_up(self) -> None:
        async with self._reading:
            await self._codes.catch_up()

    async def to(self, id: str, count: int) -> list[tuple[Evaluation, float]]:
        """From every collection, each with its cosine. None until the work has been scored."""
        await self.catch_up()
        if not (own := self._codes.known.get(id)):
            return []
        shortlist = self._codes.near(id, _SHORTLIST, 8 * CODE_BYTES)
        features = await self._store.features({work.picture for work in (own, *shortlist)})
        if not (ours := features.get(own.picture)):
            return []
        vectors = {
            work.id: theirs.vector
            for work in shortlist
            if (theirs := features.get(work.picture)) and theirs.model == ours.model
        }
        rows = np.frombuffer(b"".join([ours.vector, *vectors.values()]), "<f2").astype(np.float32)
        rows = rows.reshape(1 + len(vectors), -1)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        cosines = dict(zip(vectors, (rows[1:] * rows[0]).sum(1).tolist(), strict=True))
        best = sorted(cosines, key=lambda id: -cosines[id])[:count]
        works = await self._store.evaluations(best)
        return [(works[id], round(cosines[id], 4)) for id in best if id in works]

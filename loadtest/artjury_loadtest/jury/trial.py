"""A collection in a store of its own, marked by the code behind `artjury marks`."""

import asyncio
import csv
import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from artjury.jury.consensus import Floats
from artjury.jury.scale import Scale
from artjury.service.juries import Juries
from artjury.service.mark_import import import_table
from artjury.service.marking import worth_marking
from artjury.service.marks import read_marks, remove_marks
from artjury.storage.store import Features, Store
from artjury.storage.work import Work
from artjury_contracts.evaluation import Image
from artjury_loadtest.gallery import made_up


async def put_works(
    store: Store, collection: str, first: int, model: str, vectors: Floats, totals: Floats
) -> None:
    """Each has the id `COLLECTION-N` and the file `N.jpg`, counted from `first`."""
    pattern, works, features = made_up(1), [], {}
    assert pattern.aansps
    for number, (vector, total) in enumerate(zip(vectors, totals, strict=True), first):
        sha256 = hashlib.sha256(embedding := vector.astype("<f2").tobytes()).hexdigest()
        features[sha256] = Features(model, embedding)
        own = {
            "id": f"{collection}-{number}",
            "collection": collection,
            "source": f"/entries/{number}.jpg",
            "image": Image(sha256=sha256, width=800, height=600),
            "aansps": pattern.aansps.model_copy(update={"total": float(total)}),
        }
        works.append(Work.of(pattern.model_copy(update=own)))
    await store.put_features(features)
    await store.save(works)


class Trial:
    def __init__(self, store: Store, folder: Path, name: str, works: int, scale: Scale) -> None:
        self.name, self._store, self._juries, self._scale = name, store, Juries(store), scale
        self._table = folder / "marks.csv"
        self._ids = [f"{name}-{number}" for number in range(works)]

    async def mark(self, marks: Iterable[tuple[int, object, float]]) -> None:
        """Each is a work's number, a juror and a mark."""
        with self._table.open("w", newline="") as file:
            rows = ((f"{work}.jpg", juror, mark) for work, juror, mark in marks)
            csv.writer(file).writerows([("file", "juror", "mark"), *rows])
        imported = await import_table(self._store, self.name, self._table, self._scale)
        assert not imported.problems, imported.problems

    async def mark_afresh(self, works: Sequence[int], marks: Floats) -> None:
        await self.clear()
        await self.mark((work, "juror", marks[work]) for work in works)

    async def clear(self) -> None:
        await remove_marks(self._store, self.name, await read_marks(self._store, self.name))

    async def figures(self) -> dict[str, Floats]:
        verdict = await self._juries.verdict(self.name)
        figures = await asyncio.to_thread(verdict.figures, self._ids)
        return {
            name: np.array([getattr(figures[id], name) for id in self._ids], float)
            for name in ("mark", "predicted", "low", "high")
        }

    async def suggested(self, count: int) -> list[int]:
        return [self._ids.index(id) for id in await worth_marking(self._juries, self.name, count)]

    async def says_nothing_learnt(self) -> bool:
        findings = (await self._juries.report(self.name)).findings
        return any(finding.startswith("Nothing learnt") for finding in findings)

"""Entries go one by one into a full store, and are checked as `aggregate` checks them."""

import hashlib
import io
import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

import numpy as np
from PIL.Image import open as open_image

from artjury.screening.cues import Floats
from artjury.screening.duplicates import Duplicates
from artjury.screening.flags import Screening, screen
from artjury.screening.heads import shipped_weights
from artjury.screening.similar import SimilarWorks
from artjury.storage.store import Features, Store
from artjury.storage.work import Work
from artjury.training.screening.corpus import Entry
from artjury_contracts.evaluation import Evaluation, Image
from artjury_contracts.upload import sending_of
from artjury_loadtest.fake_models import made_up_embedding, made_up_fingerprint
from artjury_loadtest.gallery import made_up

_LATER = 1_900_000_000_000
_PAGE, _SIMILAR, _SEARCHES = 500, 8, 100


class Timing(list[tuple[float, float]]):
    """Seconds by the clock and of this process's processor time, for each turn."""

    @contextmanager
    def turn(self) -> Iterator[None]:
        clock, processor = time.perf_counter(), time.process_time()
        yield
        self.append((time.perf_counter() - clock, time.process_time() - processor))


class Picture(NamedTuple):
    image: Image
    embedding: Floats
    screening: Screening


def screened(entries: list[Entry], embeddings: Floats) -> tuple[list[Picture], Timing]:
    pictures, timing, weights = [], Timing(), shipped_weights()
    for entry, embedding in zip(entries, embeddings, strict=True):
        jpeg = entry.view.jpeg()
        width, height = open_image(io.BytesIO(jpeg)).size
        image = Image(sha256=hashlib.sha256(jpeg).hexdigest(), width=width, height=height)
        with timing.turn():
            pictures.append(Picture(image, embedding, screen(jpeg, image, embedding, weights)))
    return pictures, timing


class Trial(NamedTuple):
    works: list[Evaluation]
    """One for each picture, with all its flags."""
    start_up: Timing
    checks: Timing
    searches: Timing
    recall: float


async def fill(store: Store, count: int) -> None:
    await store.ping()
    for start in range(0, count, _PAGE):
        works = [made_up(number) for number in range(start, min(start + _PAGE, count))]
        hashes = [work.image.sha256 for work in works if work.image]
        await store.put_features(
            {h: Features("", made_up_embedding(h), made_up_fingerprint(h)) for h in hashes}
        )
        await store.save([Work.of(work) for work in works])


async def run_trial(store: Store, pictures: list[Picture], first_number: int) -> Trial:
    duplicates, ids, start_up, checks = Duplicates(store), [], Timing(), Timing()
    with start_up.turn():
        await duplicates.start()
    for number, (image, embedding, (flags, fingerprint)) in enumerate(pictures, first_number):
        sending = sending_of(_LATER + 1000 * number, 0, 0)
        facts = {"sending": sending, "image": image, "flags": flags}
        work = Work.of(made_up(number).model_copy(update=facts))
        vector = embedding.astype("<f2").tobytes()
        await store.put_features({image.sha256: Features("", vector, fingerprint)})
        await store.save([work])
        with checks.turn():
            await duplicates.check([work])
        ids.append(work.id)
    works = await store.evaluations(ids)
    embeddings = np.stack([picture.embedding for picture in pictures])
    searches, recall = await _search(SimilarWorks(store), ids, embeddings)
    return Trial([works[id] for id in ids], start_up, checks, searches, recall)


async def _search(
    similar: SimilarWorks, ids: list[str], embeddings: Floats
) -> tuple[Timing, float]:
    await similar.catch_up()
    timing, recalls = Timing(), []
    for row in Random(0).choices(range(len(ids)), k=_SEARCHES):
        with timing.turn():
            found = await similar.to(ids[row], _SIMILAR)
        order = np.argsort(-embeddings @ embeddings[row])
        exact = {ids[other] for other in order[order != row][:_SIMILAR]}
        recalls.append(len(exact & {work.id for work, _ in found}) / _SIMILAR)
    return timing, float(np.mean(recalls))

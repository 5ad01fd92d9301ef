"""Entries go one by one into a full store, and are checked as `aggregate` checks them."""

import hashlib
import io
import time
from random import Random
from typing import NamedTuple

import numpy as np
from PIL.Image import open as open_image

from artjury.screening.cues import Floats
from artjury.screening.duplicates import Duplicates
from artjury.screening.flags import Screening, screen
from artjury.screening.heads import Weights
from artjury.screening.similar import SimilarWorks
from artjury.storage.store import Features, Store
from artjury.storage.work import Work
from artjury.training.screening.corpus import Entry
from artjury_contracts.evaluation import Evaluation, Image
from artjury_loadtest.fake_models import made_up_embedding, made_up_fingerprint
from artjury_loadtest.gallery import made_up

_PAGE, _SIMILAR, _SEARCHES = 500, 8, 100


class Picture(NamedTuple):
    image: Image
    embedding: Floats
    screening: Screening
    seconds: float


def screened(entries: list[Entry], embeddings: Floats, weights: Weights) -> list[Picture]:
    pictures = []
    for entry, embedding in zip(entries, embeddings, strict=True):
        jpeg = entry.view.jpeg()
        width, height = open_image(io.BytesIO(jpeg)).size
        image = Image(sha256=hashlib.sha256(jpeg).hexdigest(), width=width, height=height)
        start = time.process_time()
        screening = screen(jpeg, image, embedding, weights)
        pictures.append(Picture(image, embedding, screening, time.process_time() - start))
    return pictures


class Trial(NamedTuple):
    works: list[Evaluation]
    """One for each picture, with all its flags."""
    start_up: float
    checks: list[float]
    searches: list[float]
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
    duplicates, ids, checks = Duplicates(store), [], []
    start = time.perf_counter()
    await duplicates.start()
    start_up = time.perf_counter() - start
    for number, (image, embedding, (flags, fingerprint), _) in enumerate(pictures, first_number):
        work = Work.of(made_up(number).model_copy(update={"image": image, "flags": flags}))
        vector = embedding.astype("<f2").tobytes()
        await store.put_features({image.sha256: Features("", vector, fingerprint)})
        await store.save([work])
        start = time.perf_counter()
        await duplicates.check([work])
        checks.append(time.perf_counter() - start)
        ids.append(work.id)
    works = await store.evaluations(ids)
    embeddings = np.stack([picture.embedding for picture in pictures])
    searches, recall = await _search(SimilarWorks(store), ids, embeddings)
    return Trial([works[id] for id in ids], start_up, checks, searches, recall)


async def _search(
    similar: SimilarWorks, ids: list[str], embeddings: Floats
) -> tuple[list[float], float]:
    await similar.catch_up()
    seconds, recalls = [], []
    for row in Random(0).choices(range(len(ids)), k=_SEARCHES):
        start = time.perf_counter()
        found = await similar.to(ids[row], _SIMILAR)
        seconds.append(time.perf_counter() - start)
        order = np.argsort(-embeddings @ embeddings[row])
        exact = {ids[other] for other in order[order != row][:_SIMILAR]}
        recalls.append(len(exact & {work.id for work, _ in found}) / _SIMILAR)
    return seconds, float(np.mean(recalls))

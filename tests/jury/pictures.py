"""Made-up works whose embeddings hold a quality that their totals know nothing of."""

import hashlib

import numpy as np

from artjury.jury.verdict import Given, Verdict
from artjury.jury.works import Work, Works
from artjury.storage.store import Features
from tests.works import put, work

SCALE = (1.0, 10.0)


def sha256(number):
    return hashlib.sha256(str(number).encode()).hexdigest()


def made_up(count, seed=0):
    """Embeddings, totals, and marks that follow the embedding and go against the total."""
    chance = np.random.default_rng(seed)
    factors = chance.normal(size=(count, 12)) / np.sqrt(np.arange(1, 13))
    vectors = factors @ chance.normal(size=(12, 64)) + 0.3 * chance.normal(size=(count, 64))
    merit = (factors[:, 0] + factors[:, 2]) / 1.15
    totals = np.clip(6 - 0.4 * merit + chance.normal(size=count), 0, 10).round(3)
    marks = np.clip(5.5 + 1.4 * merit + 0.7 * chance.normal(size=count), *SCALE).round(2)
    return [vector.astype("<f2").tobytes() for vector in vectors], totals, marks


def entries(vectors, totals):
    return {
        f"work-{number}": Work(sha256(number), None, total, "shipped", "made-up", vector)
        for number, (vector, total) in enumerate(zip(vectors, totals, strict=True))
    }


def verdict_on(works: Works, marks, numbers):
    return Verdict(works, [Given(f"work-{n}", "anna", marks[n]) for n in numbers], SCALE)


async def stored(store, count, *, first=0, **fields):
    """Puts `work-N` in a store, and returns the marks that a juror would give."""
    vectors, totals, marks = made_up(first + count)
    numbers = range(first, first + count)
    await store.put_features({sha256(n): Features("made-up", vectors[n]) for n in numbers})
    shown = {n: {"sha256": sha256(n), "width": 800, "height": 600} for n in numbers}
    await put(store, *(work(n, total=totals[n], image=shown[n], **fields) for n in numbers))
    return marks

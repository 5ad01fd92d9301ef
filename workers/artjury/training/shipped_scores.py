"""The shipped total, attributes and category: from ratings, prompts and controlled damage."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch

from artjury.aansps.scorer import SCORES
from artjury.sources.table import read_table
from artjury.training import measurements, prompts
from artjury.training.attributes import fit_attributes
from artjury.training.datasets import read_scores
from artjury.training.degradations import TAUGHT, UNSEEN
from artjury.training.degraded_pairs import degraded_pairs
from artjury.training.features import View
from artjury.training.labels import LabelledWork, describe_source, paths_of
from artjury.training.run import Run
from artjury.training.total_head import Rated, choose_weights, fit_total, standardised
from artjury.vision.checkpoint import Head, Provenance

# The mean total of APDDv2's training part. Lay raters are harsher than its artists.
_APDD_MEAN = 6.43
# How many of the rated and of the varied pictures teach the attributes, and how many test them.
_DAMAGED, _UNTOUCHED, _TESTED = 48, 150, 40


def train_scores(
    run: Run, ratings: Path, varied: Sequence[Path], test: Path, audiences: Sequence[Path]
) -> None:
    """`varied` are pictures of all kinds, at full size. Nothing is chosen on `test`."""
    extractor = run.extractor
    works, rated = _rated(run, ratings, "beauty", (1, 9))
    rated = rated._replace(marks=rated.marks - rated.marks.mean() + _APDD_MEAN)
    unrated = extractor.embeddings(list(map(View, varied)))
    kinds = {row.text("file"): row.text("category") for row in read_table(ratings, "file")}
    halves = {
        kind: torch.tensor([kinds[work.name] == kind for work in works])
        for kind in sorted(set(kinds.values()))
    }
    trials = {
        f"{kind}, from the other half": (rated.where(~half), rated.where(half))
        for kind, half in halves.items()
    } | {table.parent.name: (rated, _rated(run, table, "mark")[1]) for table in audiences}

    ideas = standardised(prompts.idea_directions(extractor.texts), unrated)
    weights = choose_weights(rated, list(trials.values()), ideas, unrated)
    mix = ", ".join(f"{idea} {w:.1f}" for idea, w in zip(prompts.IDEAS, weights, strict=True))
    run.say(f"The total's mix: ratings 1, {mix}.")

    def total(taught: Rated) -> Head:
        return fit_total(taught, ideas @ weights, unrated)

    pools = [_shuffled(paths_of(works)), _shuffled(varied)]
    untouched = [View(path) for pool in pools for path in pool[_DAMAGED:_UNTOUCHED]]
    damaged = [path for pool in pools for path in pool[:_DAMAGED]]
    attributes = prompts.attribute_directions(extractor.texts)
    head = fit_attributes(
        total(rated),
        attributes,
        extractor.features(untouched),
        degraded_pairs(extractor, damaged, TAUGHT, weakest=0.3),
    )

    test_works, tested = _rated(run, test, "liking")
    unseen = _shuffled(paths_of(test_works))
    fitted = {name: (total(taught), others) for name, (taught, others) in trials.items()}
    measured = (
        measurements.measure_total(run, {test.parent.name: (total(rated), tested)} | fitted)
        | measurements.measure_within(run, total, {k: rated.where(h) for k, h in halves.items()})
        | measurements.measure_spread(run, head, extractor.features(list(map(View, unseen))))
        | measurements.measure_damage(
            run, head, degraded_pairs(extractor, unseen[:_TESTED], UNSEEN, weakest=0.5)
        )
    )
    provenance = Provenance(
        kind="aansps",
        recipe="shipped",
        sources=[describe_source(ratings, works)],
        basis={name: "human-rated" if name == "total" else "model-labelled" for name in SCORES},
        measured={**measured},
    )
    directions = torch.cat([(ideas @ weights)[: len(attributes), None], attributes], 1)
    tensors = head._replace(centres=head.centres.half()).tensors("scores") | {"prompts": directions}
    run.finish(tensors | prompts.category_prior(extractor.texts).tensors("category"), provenance)


def _rated(
    run: Run, table: Path, column: str, scale: tuple[float, float] = (0, 100)
) -> tuple[list[LabelledWork], Rated]:
    works, embeddings = run.embedded(read_scores(table, None, column, scale, lambda _: None))
    return works, Rated(embeddings, torch.tensor([work.scores[0] for work in works]))


def _shuffled(paths: Iterable[Path]) -> list[Path]:
    """The first stay mostly the same when the list grows, and so do their cached features."""
    return sorted(paths, key=lambda path: hashlib.sha256(path.name.encode()).digest())

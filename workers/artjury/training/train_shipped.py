"""`artjury train shipped`: both checkpoints of the package, from public data and prompts."""

from pathlib import Path
from random import Random

import torch
from torch import Tensor

from artjury.aansps.scorer import SCORES
from artjury.sources.folders import is_meant_as_picture, walk
from artjury.sources.table import read_table
from artjury.training import prompts
from artjury.training.attributes import fit_attributes
from artjury.training.datasets import LabelledWork, describe_source, read_scores, read_styles
from artjury.training.degradations import TAUGHT, UNSEEN
from artjury.training.degraded_pairs import degraded_pairs
from artjury.training.features import Extractor
from artjury.training.measurements import measure_attributes, measure_total
from artjury.training.run import Run
from artjury.training.shipped_style import style_data
from artjury.training.teacher import beside
from artjury.training.total_head import Background, fit_total
from artjury.training.train_style import fit_and_measure
from artjury.training.wikiart import more_by_the_same_artists
from artjury.vision.checkpoint import Head, Provenance
from artjury.vision.embedder import LARGE, SERVED

# The mean total of APDDv2's training part. Lay raters are harsher than its artists.
_APDD_MEAN = 6.43
# Rated works kept back to test the attributes; rated and unrated works damaged to teach them.
_HELD, _RATED_DEGRADED, _UNRATED_DEGRADED = 96, 220, 80
# How the artists fall into folds moves the accuracy by tenths of a point.
_DEALS = 3


def train_shipped(
    ratings: Path, styles: Path, gallery: Path, wikiart: Path, out: Path, extractor: Extractor
) -> None:
    style_run = Run("The shipped style head", out / "style.safetensors", extractor)
    run = Run("The shipped AANSPS scores", out / "aansps.safetensors", extractor)
    table, labels = ratings / "ratings.csv", styles / "labels.csv"
    rated = run.usable(read_scores(table, None, "beauty", (1, 9), lambda _: None))
    styled = style_run.usable(read_styles(labels, None, style_run.say))
    more = more_by_the_same_artists(wikiart, styled)
    priors, teachers = (prompts.priors(prompts.text_tower(model)) for model in (SERVED, LARGE))
    paths = [work.path for work in rated if work.path]

    examples = style_data(style_run, styled, more, paths)
    sources = [describe_source(labels, styled), describe_source(wikiart, more)]
    fit_and_measure(
        style_run,
        examples.listed,
        examples.fit(priors.style, teachers.style),
        priors.style,
        Provenance(kind="style", recipe="shipped", sources=sources),
        _DEALS,
    )

    background = Background.of(examples.unrated, teachers.scores[:, 0])
    order = Random(0).sample(range(len(paths)), len(paths))
    held, kept = order[:_HELD], order[_HELD:]
    varied = Random(0).sample([work.path for work in styled if work.path], _UNRATED_DEGRADED)
    taught = [paths[row] for row in kept[:_RATED_DEGRADED]] + varied
    unseen = [paths[row] for row in held] + list(filter(is_meant_as_picture, walk(gallery)))
    degraded = degraded_pairs(extractor, taught, TAUGHT, weakest=0.3)

    x = beside(extractor.two_views(paths), paths, extractor)
    y = torch.tensor([work.scores[0] for work in rated])
    y += _APDD_MEAN - y.mean()

    def total(rows: Tensor) -> Head:
        return fit_total(x[rows], y[rows], background)

    trial, final = (
        fit_attributes(
            total(torch.tensor(rows)), priors.scores[:, 1:], background.unrated, degraded
        )
        for rows in (kept, order)
    )
    measured = measure_total(run, total, x[:, 0], y, _halves(table, rated))
    measured |= measure_attributes(
        run, trial, degraded_pairs(extractor, unseen, UNSEEN, weakest=0.5)
    )

    provenance = Provenance(
        kind="aansps",
        recipe="shipped",
        sources=[describe_source(table, rated), describe_source(labels, styled)],
        basis={name: "human-rated" if name == "total" else "model-labelled" for name in SCORES},
        measured={**measured},
    )
    tensors = final._replace(centres=final.centres.half()).tensors("scores")
    run.finish(
        tensors | priors.category.tensors("category") | {"prompts": priors.scores}, provenance
    )


def _halves(table: Path, works: list[LabelledWork]) -> dict[str, Tensor]:
    half = {row.text("file"): row.text("category") for row in read_table(table, "file")}
    return {
        name: torch.tensor([half[work.name] == name for work in works])
        for name in sorted(set(half.values()))
    }

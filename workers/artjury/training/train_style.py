"""`artjury train style`: from labelled pictures to a calibrated style head and its report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from pydantic import JsonValue
from torch import Tensor

from artjury.aeki.style_logits import StyleLogits
from artjury.training import charts
from artjury.training.agreement import calibration_error
from artjury.training.classes import (
    FOLDS,
    FULL_CLASS,
    Examples,
    calibrate,
    cross_validate,
    fit_classes,
)
from artjury.training.labels import LabelledWork, describe_source, paths_of
from artjury.training.run import Run
from artjury.training.style_labels import LABELS
from artjury.vision.checkpoint import Provenance, load_checkpoint
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style

_CAPTIONS = [*(style.caption for style in Style), "Other"]


def train_style(run: Run, source: Path, listed: Sequence[LabelledWork]) -> None:
    found = run.usable(listed)
    views = run.extractor.two_views(paths_of(found))
    works = run.usable(found)
    examples = examples_of(works, views[~views.isnan().flatten(1).any(1)])
    if (artists := len(examples.artists.unique())) < FOLDS:
        raise BadItem(
            f"The works are by {artists} artists, and calibration needs {FOLDS}. "
            "Add artists, or leave their names out."
        )
    if unnamed := sum(not work.artist for work in works):
        run.say(f"{unnamed} works name no artist. If they share some, accuracy looks too high.")
    prior = StyleLogits.of(load_checkpoint("style"))
    fit = partial(fit_classes, prior=prior)

    def calibrated(part: Examples) -> StyleLogits:
        """So each fold finds its temperature without the works that it is measured on."""
        return fit(part).times(calibrate(cross_validate(part, fit), part))

    logits = cross_validate(examples, calibrated)
    provenance = Provenance(
        kind="style",
        recipe="prior and correction",
        sources=[describe_source(source, works)],
        measured=_measure(run, examples.labels, prior(examples.embeddings[:, 0]), logits),
    )
    run.finish(calibrated(examples).tensors(), provenance)


def examples_of(works: Sequence[LabelledWork], embeddings: Tensor) -> Examples:
    # A work without an artist stands for an artist of its own.
    makers = [work.artist or str(work.path) for work in works]
    numbers = {maker: number for number, maker in enumerate(dict.fromkeys(makers))}
    return Examples(
        embeddings,
        torch.tensor([LABELS.index(work.style) for work in works if work.style]),
        torch.tensor([numbers[maker] for maker in makers]),
    )


def _measure(run: Run, labels: Tensor, start: Tensor, logits: Tensor) -> dict[str, JsonValue]:
    """`logits` is (works, views, labels)."""
    confidence, chosen = logits[:, 0].softmax(1).max(1)
    columns = {"Before training": start, "After": logits[:, 0], "After, resampled": logits[:, 1]}
    hits = (torch.stack(list(columns.values())).argmax(2) == labels).float()
    counts = labels.bincount(minlength=len(LABELS))
    shares = torch.stack([hits[:, labels == k].mean(1) for k in range(len(LABELS))])
    rows = [
        (caption, count, *share)
        for caption, count, share in zip(_CAPTIONS, counts.tolist(), shares.tolist(), strict=True)
        if count
    ]
    least = FULL_CLASS if counts.max() >= FULL_CLASS else 1
    means = shares[counts >= least].mean(0).tolist()
    rows.append((f"Mean of the styles with {least} or more", None, *means))
    run.table(
        f"Share right, in {FOLDS} folds grouped by artist", ["Style", "Works", *columns], rows
    )
    right = chosen == labels
    error = calibration_error(confidence, right)
    sure = confidence >= 0.5
    run.say(
        f"Calibration error {error:.3f}. {sure.float().mean():.0%} of the works have a confidence "
        f"of 0.5 or more, and {right[sure].sum() / sure.sum().clamp(min=1):.0%} of those are right."
    )
    run.report.figure(charts.reliability(confidence, right), "On the line, confidence is exact.")
    confusion = (labels * len(LABELS) + chosen).bincount(minlength=len(LABELS) ** 2)
    run.report.heading("What each style was taken for")
    run.report.table(
        ["Style", *(str(number) for number in range(1, len(LABELS) + 1))],
        [
            (f"{k + 1} {_CAPTIONS[k]}", *row)
            for k, row in enumerate(confusion.view(len(LABELS), -1).tolist())
        ],
    )
    return {"accuracy": means[-2], "resampled": means[-1], "calibration error": error}

"""`artjury train style`: from labelled pictures to a calibrated style head and its report."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import JsonValue
from torch import Tensor

from artjury.training import charts
from artjury.training.agreement import calibration_error
from artjury.training.classes import (
    FOLDS,
    FULL_CLASS,
    Examples,
    Learner,
    cross_validate,
    fit_classes,
    sharpness,
)
from artjury.training.datasets import LabelledWork, describe_source
from artjury.training.run import Run
from artjury.vision.checkpoint import Head, Provenance
from artjury_contracts.failures import BadItem
from artjury_contracts.styles import Style


def train_style(run: Run, source: Path, listed: Sequence[LabelledWork], prior: Head) -> None:
    works, examples = examples_of(run, listed)
    sources = [describe_source(source, works)]
    provenance = Provenance(kind="style", recipe="prior and correction", sources=sources)
    fit_and_measure(run, examples, lambda part: fit_classes(part, prior), prior, provenance)


def fit_and_measure(
    run: Run,
    examples: Examples,
    fit: Learner,
    prior: Head,
    provenance: Provenance,
    deals: int = 1,
) -> None:
    """Each fold finds its temperature without the works that it is measured on."""

    def calibrated(part: Examples) -> Head:
        return fit(part).times(sharpness(part, fit))

    logits = torch.stack([cross_validate(examples, calibrated, seed) for seed in range(deals)])
    provenance.measured = _measure(run, examples.labels, prior(examples.embeddings[:, 0]), logits)
    run.finish(calibrated(examples).tensors("style"), provenance)


def examples_of(run: Run, listed: Sequence[LabelledWork]) -> tuple[list[LabelledWork], Examples]:
    """The works that can be read, and an example for each."""
    found = run.usable(listed)
    embeddings = run.extractor.two_views([work.path for work in found if work.path])
    works, styles = run.usable(found), list(Style)
    # A work without an artist stands for an artist of its own.
    makers = [work.artist or str(work.path) for work in works]
    numbers = {maker: number for number, maker in enumerate(dict.fromkeys(makers))}
    if len(numbers) < FOLDS:
        raise BadItem(
            f"The works are by {len(numbers)} artists, and calibration needs {FOLDS}. "
            "Add artists, or leave their names out."
        )
    if unnamed := sum(not work.artist for work in works):
        run.say(f"{unnamed} works name no artist. If they share some, accuracy looks too high.")
    return works, Examples(
        embeddings[~embeddings.isnan().flatten(1).any(1)],
        torch.tensor([styles.index(work.style) for work in works if work.style]),
        torch.tensor([numbers[maker] for maker in makers]),
    )


def _measure(run: Run, labels: Tensor, start: Tensor, logits: Tensor) -> dict[str, JsonValue]:
    """`logits` is (deals of the folds, works, views, styles)."""
    confidence, chosen = logits[:, :, 0].softmax(2).max(2)
    counts = labels.bincount(minlength=len(Style))
    columns = {
        "Before training": start.expand_as(logits[:, :, 0]),
        "After": logits[:, :, 0],
        "After, resampled": logits[:, :, 1],
    }
    guesses = torch.stack(list(columns.values())).argmax(3)
    shares = torch.stack([(guesses[..., labels == k] == k).float().mean(2) for k in range(16)])
    rows = [
        (style.caption, count, *share)
        for style, count, share in zip(Style, counts.tolist(), shares.mean(2).tolist(), strict=True)
        if count
    ]
    least = FULL_CLASS if counts.max() >= FULL_CLASS else 1
    by_deal = shares[counts >= least].mean(0)
    means = by_deal.mean(1).tolist()
    rows.append((f"Mean of the styles with {least} or more", None, *means))
    header = ["Style", "Works", *columns]
    run.table(f"Share right among all 16, in {FOLDS} folds grouped by artist", header, rows)
    if len(logits) > 1:
        run.say(f"Each deal of the folds: {', '.join(f'{mean:.2%}' for mean in by_deal[-2])}.")
    confidence, right = confidence.flatten(), (chosen == labels).flatten()
    error = calibration_error(confidence, right)
    sure = confidence >= 0.5
    run.say(
        f"Calibration error {error:.3f}. {sure.float().mean():.0%} of the works have a confidence "
        f"of 0.5 or more, and {right[sure].sum() / sure.sum().clamp(min=1):.0%} of those are right."
    )
    run.report.figure(charts.reliability(confidence, right), "On the line, confidence is exact.")
    confusion = (labels * len(Style) + chosen[0]).bincount(minlength=len(Style) ** 2)
    run.report.heading("What each style was taken for")
    run.report.table(
        ["Style", *(str(number) for number in range(1, len(Style) + 1))],
        [
            (f"{number} {style.caption}", *row)
            for number, (style, row) in enumerate(
                zip(Style, confusion.view(len(Style), -1).tolist(), strict=True), 1
            )
        ],
    )
    return {"accuracy": means[-2], "resampled": means[-1], "calibration error": error}

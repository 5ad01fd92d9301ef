"""`artjury train style`: from labelled pictures to a calibrated style head and its report."""

from collections.abc import Sequence
from pathlib import Path

import torch
from pydantic import JsonValue
from torch import Tensor

from artjury.checkpoint import Head, Provenance
from artjury.failures import BadItem
from artjury.training import charts
from artjury.training.agreement import calibration_error
from artjury.training.classes import FOLDS, FULL_CLASS, Examples, cross_validate, fit_calibrated
from artjury.training.datasets import Work, describe_source
from artjury.training.run import Run
from artjury_contracts.styles import Style


def train_style(run: Run, source: Path, works: Sequence[Work], prior: Head) -> Tensor:
    """Returns the embeddings of the works."""
    works, examples = _look(run, works)
    logits = cross_validate(examples, lambda part: fit_calibrated(part, prior))
    provenance = Provenance(
        kind="style",
        recipe="prior and correction",
        sources=[describe_source(source, works)],
        measured=_measure(run, examples.labels, logits, prior(examples.embeddings[:, 0])),
    )
    run.finish(fit_calibrated(examples, prior).tensors("style"), provenance)
    return examples.embeddings[:, 0]


def _look(run: Run, listed: Sequence[Work]) -> tuple[list[Work], Examples]:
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


def _measure(run: Run, labels: Tensor, logits: Tensor, start: Tensor) -> dict[str, JsonValue]:
    confidence, chosen = logits[:, 0].softmax(1).max(1)
    right, counts = chosen == labels, labels.bincount(minlength=len(Style))
    guesses = torch.stack([start.argmax(1), chosen, logits[:, 1].argmax(1)])
    shares = torch.stack([(guesses == labels)[:, labels == k].float().mean(1) for k in range(16)])
    rows = [
        (style.caption, count, *share)
        for style, count, share in zip(Style, counts.tolist(), shares.tolist(), strict=True)
        if count
    ]
    least = FULL_CLASS if counts.max() >= FULL_CLASS else 1
    means = shares[counts >= least].mean(0).tolist()
    rows.append((f"Mean of the styles with {least} or more", None, *means))
    header = ["Style", "Works", "Before training", "After", "After, resampled"]
    run.table(f"Share right among all 16, in {FOLDS} folds grouped by artist", header, rows)
    error = calibration_error(confidence, right)
    sure = confidence >= 0.5
    run.say(
        f"Calibration error {error:.3f}. {sure.float().mean():.0%} of the works have a confidence "
        f"of 0.5 or more, and {right[sure].sum()} of those {sure.sum()} are right."
    )
    run.report.figure(charts.reliability(confidence, right), "On the line, confidence is exact.")
    confusion = (labels * len(Style) + chosen).bincount(minlength=len(Style) ** 2)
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
    return {"accuracy": means[1], "resampled": means[2], "calibration error": error}

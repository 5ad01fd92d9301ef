"""The measurements of the shipped style head that the model card quotes."""

from collections import defaultdict
from statistics import mean
from typing import NamedTuple

import torch
from pydantic import JsonValue
from torch import Tensor

from artjury.settings.aeki import AekiSettings
from artjury.training.labels import LabelledWork
from artjury.training.run import Run
from artjury.training.style_labels import LABELS
from artjury_contracts.styles import Style

# A style with fewer works is shown, but is not in the mean.
_FEWEST = 7
_GAMMA = AekiSettings().gamma


class Trial(NamedTuple):
    works: list[LabelledWork]
    logits: Tensor
    """From a fit that saw none of these works."""
    plain: Tensor
    """The logits of two plain prompts a style."""

    def best(self) -> tuple[Tensor, Tensor]:
        """Each work's confidence and style, as they are served."""
        confidence, chosen = self.logits.softmax(1)[:, : len(Style)].max(1)
        return confidence, chosen


def measure_styles(run: Run, title: str, trial: Trial) -> JsonValue:
    labels = torch.tensor([LABELS.index(work.style or "other") for work in trial.works])
    confidence, chosen = trial.best()
    sure, right = confidence >= _GAMMA, chosen == labels
    columns = torch.stack([trial.plain.argmax(1) == labels, right, sure, sure & right]).float()
    columns = torch.cat([columns, (sure * confidence)[None]])
    counts = labels.bincount(minlength=len(LABELS)).tolist()
    means = {k: columns[:, labels == k].mean(1).tolist() for k in range(len(Style)) if counts[k]}
    enough = [row for k, row in means.items() if counts[k] >= _FEWEST]
    plain, accuracy, given, given_right, claimed = map(mean, zip(*enough, strict=True))
    rows = [(list(Style)[k].caption, counts[k], *row[:3]) for k, row in means.items()]
    run.table(
        title,
        ["Style", "Works", "Two plain prompts", "Right", "Given a style"],
        [*rows, (f"Mean of those with {_FEWEST} or more", None, plain, accuracy, given)],
    )
    figures = {"claimed": claimed / given, "right when given": given_right / given}
    run.say(
        f"With styles counting equally, a style that is given claims {figures['claimed']:.0%} "
        f"and is right for {figures['right when given']:.0%}."
    )
    return {"accuracy": accuracy, "given": given, **figures}


def measure_uncertain(run: Run, by_artist: Trial, by_source: Trial) -> JsonValue:
    """The two trials are of the same works."""
    uncertain = torch.stack([trial.best()[0] < _GAMMA for trial in (by_artist, by_source)]).float()
    others = defaultdict(list)
    for row, work in enumerate(by_artist.works):
        if work.style == "other":
            others[work.source].append(row)
    shares = {source: uncertain[:, rows].mean(1).tolist() for source, rows in others.items()}
    run.table(
        "Uncertain, of the works in none of the 16 styles",
        ["Source", "Works", "Artists left out", "Source left out"],
        [(source, len(others[source]), *row) for source, row in shares.items()],
    )
    return {source: row[0] for source, row in shares.items()}

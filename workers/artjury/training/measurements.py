"""The measurements of the shipped scores that the model card quotes."""

from collections.abc import Callable, Mapping
from random import Random
from statistics import mean

import torch
from torch import Tensor

from artjury.aansps.scorer import SCORES, on_scale
from artjury.training.agreement import agreement
from artjury.training.degraded_pairs import DegradedPairs
from artjury.training.run import Run
from artjury.training.total_head import Rated
from artjury.vision.checkpoint import Head

# The published protocol: this many works of one half to train, the rest of it to test.
_TRAIN, _SPLITS = 140, 10

Figures = dict[str, float]


def measure_total(run: Run, trials: Mapping[str, tuple[Head, Rated]]) -> Figures:
    """Each trial is a head, and works that it was not fitted to."""
    figures = {name: _srocc(*trial) for name, trial in trials.items()}
    rows = [(name, len(works.marks), figures[name]) for name, (_, works) in trials.items()]
    run.table("The total, on works that it was not fitted to", ["Works", "Count", "SROCC"], rows)
    return figures


def measure_within(run: Run, fit: Callable[[Rated], Head], halves: Mapping[str, Rated]) -> Figures:
    def one_split(half: Rated, seed: int) -> float:
        order = torch.tensor(Random(seed).sample(range(len(half.marks)), len(half.marks)))
        return _srocc(fit(half.where(order[:_TRAIN])), half.where(order[_TRAIN:]))

    figures = {
        f"within {name}": mean(one_split(half, seed) for seed in range(_SPLITS))
        for name, half in halves.items()
    }
    title = f"The total: {_TRAIN} works of a half to train, mean of {_SPLITS} splits"
    run.table(title, ["Half", "SROCC"], list(figures.items()))
    return figures


def measure_damage(run: Run, head: Head, degraded: DegradedPairs) -> Figures:
    """`degraded` must be of paintings and methods that the head has never seen."""
    rows, figures = [], {}
    for aim, pairs in degraded.damaged.items():
        drops = on_scale(head(pairs.before)) - on_scale(head(pairs.after))
        own = drops[:, SCORES.index(aim)]
        others = (drops[:, 1:].sum(1) - own) / (len(SCORES) - 2)
        most = own > others.clamp(min=0)
        means = torch.stack([own, others, drops[:, 0]]).mean(1).tolist()
        rows.append((aim.caption, len(own), int(most.sum()), *means))
        figures[f"{aim} falls most"] = float(most.float().mean())
    header = ["Aimed at", "Pairs", "Falls most", "Its drop", "Others' drop", "Total's drop"]
    run.table("Unseen damage to unseen paintings", header, rows)
    before, after, _ = degraded.resaved
    moves = (on_scale(head(after)) - on_scale(head(before))).abs()[:, 0]
    run.say(f"Saving again moves the total by {moves.mean():.2f}, and {moves.max():.2f} at most.")
    return figures


def measure_spread(run: Run, head: Head, untouched: Tensor) -> Figures:
    scores = on_scale(head(untouched))
    gaps = scores[:, 1:] - scores[:, :1]
    far = (gaps.abs() > 1).float().mean(0).tolist()
    columns = (gaps.mean(0), gaps.std(0))
    run.table(
        f"Distance from the total, on {len(scores)} unseen paintings",
        ["Attribute", "Mean", "Deviation", "Share over a point"],
        list(zip(SCORES[1:], *(column.tolist() for column in columns), far, strict=True)),
    )
    run.say(f"Their totals average {scores[:, 0].mean():.1f} ± {scores[:, 0].std():.1f}.")
    return {"overall over a point from the total": far[SCORES.index("overall") - 1]}


def _srocc(head: Head, works: Rated) -> float:
    return agreement(head(works.embeddings)[:, 0], works.marks).srocc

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
from artjury.vision.checkpoint import Head

# The published protocol: this many works of one half to train, the rest of it to test.
_TRAIN, _SPLITS = 140, 10
# Ten splits leave a standard error of 0.008.
_MANY_SPLITS = 100

Figures = dict[str, float]


def measure_total(
    run: Run, fit: Callable[[Tensor], Head], x: Tensor, y: Tensor, halves: Mapping[str, Tensor]
) -> Figures:
    """`fit` takes the rows that it may learn from. A half is a mask over the rows."""
    rows, figures = [], {}
    for name, half in halves.items():
        own = half.nonzero()[:, 0].tolist()
        orders = [torch.tensor(Random(seed).sample(own, len(own))) for seed in range(_MANY_SPLITS)]
        splits = [(order[:_TRAIN], order[_TRAIN:]) for order in orders] + [(~half, half)]
        *within, across = (agreement(on_scale(fit(a)(x[b]))[:, 0], y[b]) for a, b in splits)
        _, mse, mae, srocc, plcc = (mean(column) for column in zip(*within[:_SPLITS], strict=True))
        long_run = mean(split.srocc for split in within)
        rows.append((name, mse, mae, plcc, srocc, long_run, across.srocc))
        figures[f"{name} srocc"] = srocc
    header = ["Half", "MSE", "MAE", "PLCC", "SROCC", f"Of {_MANY_SPLITS}", "From the other half"]
    run.table(f"The total: {_TRAIN} works to train, mean of {_SPLITS} splits", header, rows)
    return figures


def measure_attributes(run: Run, head: Head, degraded: DegradedPairs) -> Figures:
    """`degraded` must be of paintings and methods that the head has never seen."""
    rows, figures = [], {}
    for aim, pairs in degraded.damaged.items():
        drops = on_scale(head(pairs.before)) - on_scale(head(pairs.after))
        own = drops[:, SCORES.index(aim)]
        others = (drops[:, 1:].sum(1) - own) / (len(SCORES) - 2)
        falls, most = own > 0, own > others.clamp(min=0)
        means = torch.stack([falls, most, own, others, drops[:, 0]]).mean(1).tolist()
        rows.append((aim.caption, len(own), *means))
        figures[f"{aim} falls most"] = means[1]
    header = ["Aimed at", "Pairs", "Falls", "And most", "Its drop", "Others' drop", "Total's drop"]
    run.table("Unseen damage to unseen paintings", header, rows)
    scores = on_scale(head(degraded.resaved.before))
    moves = (on_scale(head(degraded.resaved.after)) - scores).abs()
    alike = scores[:, 1:].T.corrcoef().fill_diagonal_(0).max(1).values
    columns = (scores.mean(0), scores.std(0), moves.mean(0), moves.quantile(0.95, 0))
    run.table(
        f"{len(scores)} unseen paintings",
        ["Score", "Mean", "Spread", "Re-saved: mean move", "95th centile", "Closest attribute"],
        list(zip(SCORES, *(c.tolist() for c in columns), [None, *alike.tolist()], strict=True)),
    )
    return figures | {"highest correlation": float(alike.max())}

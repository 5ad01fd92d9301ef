"""The figures of the training reports."""

import math
from collections.abc import Iterator, Mapping, Sequence

import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from torch import Tensor

from artjury.training.paper import Epoch


def _panels(titles: Sequence[str]) -> tuple[Figure, Iterator[Axes]]:
    columns = min(len(titles), 4)
    rows = math.ceil(len(titles) / columns)
    figure = Figure((max(2.6 * columns, 4), max(2.6 * rows, 4)), layout="constrained")
    panels = [figure.add_subplot(rows, columns, n, title=t) for n, t in enumerate(titles, 1)]
    return figure, iter(panels)


def scatters(pairs: Mapping[str, tuple[Tensor, Tensor]]) -> Figure:
    """Each pair is the predictions, then the labels."""
    figure, panels = _panels(list(pairs))
    for panel, (predicted, labelled) in zip(panels, pairs.values(), strict=True):
        panel.axline((0, 0), slope=1, color="grey", linewidth=0.8)
        panel.scatter(labelled, predicted, s=9, alpha=0.5, linewidths=0)
        panel.set(xlim=(0, 10), ylim=(0, 10), xlabel="label", ylabel="score", aspect=1)
    return figure


def losses(histories: Mapping[str, list[Epoch]]) -> Figure:
    figure, panels = _panels(list(histories))
    for panel, history in zip(panels, histories.values(), strict=True):
        epochs = range(1, len(history) + 1)
        panel.plot(epochs, [epoch.train for epoch in history], ".-", label="training")
        panel.plot(epochs, [epoch.valid for epoch in history], ".-", label="validation")
        panel.set(xlabel="epoch", ylabel="MSE")
    figure.axes[0].legend()
    return figure


def reliability(confidence: Tensor, right: Tensor) -> Figure:
    figure, (panel,) = _panels(["Calibration"])
    bins = (10 * confidence).long().clamp(max=9)
    points = torch.stack([confidence, right.float()], 1)
    means = torch.stack([points[bins == index].mean(0) for index in bins.unique()])
    panel.axline((0, 0), slope=1, color="grey", linewidth=0.8)
    panel.plot(*means.T, "o-")
    panel.set(xlim=(0, 1), ylim=(0, 1.02), xlabel="confidence", ylabel="share right")
    return figure

"""The training process of the AANSPS paper, section 4.2."""

import io
import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from artjury.aansps.network import Branches, Network, Trunk, to_input
from artjury.pictures.rendition import render

BATCH, RATE, BETAS, WEIGHT_DECAY = 64, 1e-4, (0.98, 0.999), 1e-4
# The paper gives no end. Below this rate, seven halvings down, nothing moves any more.
_LAST_RATE = 1e-6
# Whole pictures take 1 GB each on the way back, so a batch is summed in pieces.
_PICTURES_AT_ONCE = 4


class Epoch(NamedTuple):
    train: float
    valid: float
    rate: float


class Schedule(NamedTuple):
    """What one branch learns from. Rows whose target is NaN are masked."""

    targets: Tensor
    train: Tensor
    valid: Tensor
    epochs: int
    on_epoch: Callable[[Epoch], None]


def train_branch(
    branches: Branches, index: int, features: Tensor, schedule: Schedule
) -> list[Epoch]:
    """It trains apart: in place, Adam's weight decay would move the frozen branches too."""
    branch = _taken(branches, index)
    history = _fit(branch, lambda rows: features[rows], BATCH, schedule)
    copy_branch(branch, 0, branches, index)
    return history


def fine_tune(
    trunk: Trunk,
    branches: Branches,
    index: int,
    pictures: Sequence[Path],
    schedule: Schedule,
    device: torch.device,
    progress: Path,
) -> list[Epoch]:
    """Trains the trunk with one branch. A run that was stopped goes on from `progress`."""

    def inputs(rows: Tensor) -> Tensor:
        jpegs = (render(pictures[row]).jpeg for row in rows.tolist())
        return torch.stack([to_input(Image.open(io.BytesIO(jpeg))) for jpeg in jpegs]).to(device)

    network = Network(trunk, _taken(branches, index)).to(device)
    history = _fit(network, inputs, _PICTURES_AT_ONCE, schedule, progress)
    copy_branch(network.cpu().branches, 0, branches, index)
    return history


@torch.no_grad()
def copy_branch(source: Branches, index: int, target: Branches, place: int) -> None:
    for given, taken in zip(source.parameters(), target.parameters(), strict=True):
        taken[place] = given[index]


def _taken(branches: Branches, index: int) -> Branches:
    branch = Branches(count=1)
    copy_branch(branches, index, branch, 0)
    return branch


def _fit(
    model: nn.Module,
    inputs: Callable[[Tensor], Tensor],
    at_once: int,
    schedule: Schedule,
    progress: Path | None = None,
) -> list[Epoch]:
    """Leaves the model as it was after its best epoch."""
    known = ~schedule.targets.isnan()
    train, valid = ((part & known).nonzero()[:, 0] for part in (schedule.train, schedule.valid))
    # Batch norm keeps ImageNet's statistics, as a few pictures at once cannot estimate their own.
    model.eval()
    adam = torch.optim.Adam(model.parameters(), RATE, BETAS, weight_decay=WEIGHT_DECAY)
    # One bad epoch is borne, and the second halves the rate.
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(adam, factor=0.5, patience=1, threshold=0)

    def squared_error(rows: Tensor) -> Tensor:
        return F.mse_loss(model(inputs(rows))[:, 0].cpu(), schedule.targets[rows], reduction="sum")

    def step(batch: Tensor) -> float:
        adam.zero_grad()
        total = 0.0
        for piece in batch.split(at_once):
            error = squared_error(piece)
            (error / len(batch)).backward()
            total += error.item()
        adam.step()
        return total

    stateful: dict[str, Any] = {"model": model, "adam": adam, "plateau": plateau}
    history, best = [], deepcopy(model.state_dict())
    if progress and progress.exists():
        saved = torch.load(progress, "cpu")
        history, best = [Epoch(*epoch) for epoch in saved["history"]], saved["best"]
        for name, part in stateful.items():
            part.load_state_dict(saved[name])
    while len(history) < schedule.epochs and (rate := adam.param_groups[0]["lr"]) > _LAST_RATE:
        order = torch.randperm(len(train), generator=torch.Generator().manual_seed(len(history)))
        loss = watched = sum(map(step, train[order].split(BATCH))) / len(train)
        if len(valid):
            with torch.no_grad():
                watched = sum(squared_error(p).item() for p in valid.split(at_once)) / len(valid)
        if watched < min((epoch.valid for epoch in history), default=math.inf):
            best = deepcopy(model.state_dict())
        plateau.step(watched)
        history.append(Epoch(loss, watched, rate))
        if progress:
            state = {name: part.state_dict() for name, part in stateful.items()}
            unfinished = progress.with_suffix(".part")
            torch.save({**state, "history": list(map(tuple, history)), "best": best}, unfinished)
            unfinished.replace(progress)
        schedule.on_epoch(history[-1])
    model.load_state_dict(best)
    return history

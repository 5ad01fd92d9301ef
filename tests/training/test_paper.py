import math
from copy import deepcopy

import pytest
import torch
from PIL import Image
from torch import nn

from artjury.aansps.network import FEATURES, Branches
from artjury.training.paper import Schedule, fine_tune, train_branch

TRAIN = torch.arange(80) < 70


@pytest.fixture
def features():
    torch.manual_seed(0)
    return torch.randn(80, 1) * torch.randn(FEATURES)


def schedule(targets, epochs, on_epoch=lambda _: None, train=TRAIN):
    return Schedule(targets, train, ~train, epochs, on_epoch)


def test_training_one_branch_leaves_the_others_bit_for_bit_the_same(features):
    branches = Branches()
    before = deepcopy(branches)
    history = train_branch(branches, 3, features, schedule(features[:, 0], 8))
    assert history[-1].valid < history[0].valid
    for old, new in zip(before.parameters(), branches.parameters(), strict=True):
        assert [not torch.equal(old[i], new[i]) for i in range(11)] == [i == 3 for i in range(11)]


def test_an_empty_cell_is_masked(features):
    targets = features[:, 0].clone()
    targets[::2] = math.nan
    masked = Branches()
    dropped = deepcopy(masked)
    train_branch(masked, 0, features, schedule(targets, 2))
    train_branch(dropped, 0, features[1::2], schedule(targets[1::2], 2, train=TRAIN[1::2]))
    assert torch.equal(masked.weights[0], dropped.weights[0])


def test_the_rate_halves_after_two_epochs_without_progress_and_the_best_epoch_is_kept(features):
    targets, branches = torch.where(TRAIN, 5.0, -5.0), Branches()
    history = train_branch(branches, 0, features.abs(), schedule(targets, 6))
    assert [epoch.rate for epoch in history] == [1e-4, 1e-4, 1e-4, 5e-5, 5e-5, 2.5e-5]
    kept = (branches(features.abs()[~TRAIN])[:, 0] + 5).square().mean()
    assert kept.item() == pytest.approx(history[0].valid, rel=1e-4)


def test_fine_tuning_that_was_stopped_ends_as_if_it_never_was(tmp_path):
    paths = [tmp_path / f"{level}.png" for level in (30, 120, 210)]
    for path in paths:
        Image.new("L", (40, 30), int(path.stem)).save(path)
    start = nn.Sequential(nn.AdaptiveAvgPool2d(2), nn.Conv2d(3, FEATURES, 1)), Branches()

    def tuned(progress, on_epoch=lambda _: None):
        trunk, branches = deepcopy(start)
        plan = schedule(torch.tensor([2.0, 5, 8]), 3, on_epoch, torch.tensor([True, False, True]))
        fine_tune(trunk, branches, 0, paths, plan, torch.device("cpu"), tmp_path / progress)
        return trunk[1].weight

    def stop(_):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        tuned("stopped.pt", stop)
    rest = []
    assert torch.equal(tuned("stopped.pt", rest.append), whole := tuned("whole.pt"))
    assert len(rest) == 2
    assert not torch.equal(whole, start[0][1].weight)

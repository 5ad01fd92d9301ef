"""The network of the paper's section 4.1, as it is trained. `backbone` is its tuned inference."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from artjury.vision.canvas import Canvas
from artjury.vision.downloads import fetch

NAME = "timm/efficientnet_b4.ra2_in1k"
# The shipped checkpoint was fitted to exactly these weights.
REVISION = "442c00e15609ff467772913d230768706a406aca"
SIDE, POOLED_SIDE, FEATURES = 800, 190, 1792
BRANCHES = 11  # The total, then the ten attributes.
ECA_KERNEL = 7
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
CANVAS = Canvas(SIDE, Image.Resampling.BICUBIC, stretch=False)


def pretrained_weights() -> dict[str, Tensor]:
    """ImageNet weights for `Trunk.net`, under timm's names."""
    folder = fetch(NAME, revision=REVISION, files=["model.safetensors"])
    weights = load_file(folder / "model.safetensors")
    return {name: value for name, value in weights.items() if not name.startswith("classifier")}


def to_input(picture: Image.Image) -> Tensor:
    """An RGB picture as (3, 800, 800): scaled, padded with zeros below or right, normalised."""
    padded = np.array(CANVAS.fit(picture).crop((0, 0, SIDE, SIDE)))
    return ((torch.from_numpy(padded) / 255 - torch.tensor(MEAN)) / torch.tensor(STD)).movedim(2, 0)


class Trunk(nn.Module):
    """EfficientNet-B4, with adaptive pooling to 190 x 190 after its stem."""

    def __init__(self, weights: Mapping[str, Tensor] | None = None) -> None:
        """Without `weights` it starts at random."""
        import timm  # It takes seconds to import, and scoring does not need it.

        super().__init__()
        self.net: Any = timm.create_model("efficientnet_b4", num_classes=0)
        if weights is not None:
            self.net.load_state_dict(weights)

    def forward(self, inputs: Tensor) -> Tensor:
        """From (N, 3, 800, 800) to a map of (N, 1792, 12, 12)."""
        net = self.net
        stem = F.adaptive_avg_pool2d(net.bn1(net.conv_stem(inputs)), POOLED_SIDE)
        maps: Tensor = net.bn2(net.conv_head(net.blocks(stem)))
        return maps


class Branches(nn.Module):
    """Every scoring branch (ECA, pooling, three linear layers) as one batched operation.

    ECA scales each channel by a function of the pooled vector, so it commutes with the pooling
    that follows it, and the pooled vector is all that a branch needs.
    """

    def __init__(
        self, features: int = FEATURES, hidden: tuple[int, int] = (256, 64), count: int = BRANCHES
    ) -> None:
        super().__init__()
        layers = list(pairwise((features, *hidden, 1)))
        self.eca = _initial(ECA_KERNEL, count, 1, ECA_KERNEL)
        self.weights = nn.ParameterList(_initial(m, count, m, n) for m, n in layers)
        self.biases = nn.ParameterList(_initial(m, count, 1, n) for m, n in layers)

    def forward(self, pooled: Tensor) -> Tensor:
        """From (N, features) to (N, count)."""
        pooled = pooled[:, None]
        x = (pooled * F.conv1d(pooled, self.eca, padding="same").sigmoid()).transpose(0, 1)
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = torch.baddbmm(bias, x.relu() if depth else x, weight)
        return x[..., 0].T


def _initial(fan_in: int, *shape: int) -> nn.Parameter:
    """The distribution that `nn.Linear` and `nn.Conv1d` start from."""
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) / math.sqrt(fan_in))


class Network(nn.Module):
    def __init__(self, trunk: Trunk, branches: Branches) -> None:
        super().__init__()
        self.trunk, self.branches = trunk, branches

    def forward(self, inputs: Tensor) -> Tensor:
        """From a batch of `to_input` to (N, 11) scores."""
        return self.branches.forward(self.trunk(inputs).mean((2, 3)))

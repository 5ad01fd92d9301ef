"""The trunk for inference: the same function as `network.Trunk`, pooled, in fewer operations."""

from collections.abc import Mapping
from importlib import import_module
from types import ModuleType

from torch import Tensor
from torch.nn import functional as F

from artjury.vision.hardware import Target

# EfficientNet-B4: the blocks and the stride of each stage.
STAGES = ((2, 1), (4, 2), (4, 2), (6, 2), (6, 1), (8, 2), (2, 1))

Weights = Mapping[str, Tensor]


class FoldedTrunk:
    def __init__(self, weights: Weights, target: Target) -> None:
        # Both modules have the same three layers. Not every machine can import Triton.
        layers = import_module(f"artjury.aansps.{'kernels' if target.compiled else 'layers'}")
        self.stem = layers.Stem(*_fold(weights, "conv_stem", "bn1"), target)
        self.blocks = [
            _Block(_within(weights, f"blocks.{stage}.{i}."), 1 if i else stride, layers, target)
            for stage, (count, stride) in enumerate(STAGES)
            for i in range(count)
        ]
        self.head = layers.Pointwise(*_fold(weights, "conv_head", "bn2"), target)

    def __call__(self, pixels: Tensor) -> Tensor:
        """From (N, 800, 800, 4) bytes to (N, 1792)."""
        x = self.stem(pixels)
        for block in self.blocks:
            x = block(x)
        head: Tensor = self.head.expand(x)
        return head.float().mean((2, 3))


class _Block:
    def __init__(self, weights: Weights, stride: int, layers: ModuleType, target: Target) -> None:
        if "conv_pwl.weight" in weights:
            self.first = layers.Pointwise(*_fold(weights, "conv_pw", "bn1"), target)
            depthwise, last = _fold(weights, "conv_dw", "bn2"), _fold(weights, "conv_pwl", "bn3")
        else:
            self.first = None
            depthwise, last = _fold(weights, "conv_dw", "bn1"), _fold(weights, "conv_pw", "bn2")
        self.depthwise = layers.Depthwise(*depthwise, stride, target)
        self.last = layers.Pointwise(*last, target)
        self.squeeze, self.excite = (
            [target.exact(weights[f"se.{name}.{part}"].squeeze()) for part in ("weight", "bias")]
            for name in ("conv_reduce", "conv_expand")
        )

    def __call__(self, x: Tensor) -> Tensor:
        y, mean = self.depthwise(self.first.expand(x) if self.first else x)
        gate = F.linear(F.silu(F.linear(mean, *self.squeeze)), *self.excite).sigmoid()
        out: Tensor = self.last.project(y, gate, x if x.shape[1] == self.last.width else None)
        return out


def _within(weights: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}


def _fold(weights: Weights, conv: str, norm: str) -> tuple[Tensor, Tensor]:
    """The weight and bias of a convolution that does its batch norm's work too."""
    gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
    bias = weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain
    return weights[f"{conv}.weight"] * gain.view(-1, 1, 1, 1), bias

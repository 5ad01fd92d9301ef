"""The trunk for inference: the same function as `network.Trunk`, pooled, in fewer operations."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from artjury.aansps.network import MEAN, POOLED_SIDE, STD

# EfficientNet-B4: blocks and stride of each stage.
STAGES = ((2, 1), (4, 2), (4, 2), (6, 2), (6, 1), (8, 2), (2, 1))

Weights = Mapping[str, Tensor]


class Conv(nn.Module):
    """A convolution with its batch norm folded in."""

    def __init__(self, weights: Weights, conv: str, norm: str, stride: int = 1) -> None:
        super().__init__()
        gain = weights[f"{norm}.weight"] / (weights[f"{norm}.running_var"] + 1e-5).sqrt()
        weight = weights[f"{conv}.weight"] * gain.view(-1, 1, 1, 1)
        self.weight = nn.Buffer(weight.contiguous(memory_format=torch.channels_last))
        self.bias = nn.Buffer(weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain)
        self.stride, self.padding = stride, weight.shape[2] // 2
        self.groups = len(weight) if weight.shape[1] == 1 else 1

    def forward(self, x: Tensor) -> Tensor:
        return F.conv2d(x, self.weight, self.bias, self.stride, self.padding, groups=self.groups)


class Block(nn.Module):
    def __init__(self, weights: Weights, name: str, stride: int, residual: bool) -> None:
        super().__init__()
        if f"{name}.conv_pwl.weight" in weights:
            self.expand = Conv(weights, f"{name}.conv_pw", f"{name}.bn1")
            self.depthwise = Conv(weights, f"{name}.conv_dw", f"{name}.bn2", stride)
            self.project = Conv(weights, f"{name}.conv_pwl", f"{name}.bn3")
        else:
            self.expand = None
            self.depthwise = Conv(weights, f"{name}.conv_dw", f"{name}.bn1", stride)
            self.project = Conv(weights, f"{name}.conv_pw", f"{name}.bn2")
        self.w1 = nn.Buffer(weights[f"{name}.se.conv_reduce.weight"].flatten(1))
        self.b1 = nn.Buffer(weights[f"{name}.se.conv_reduce.bias"])
        self.w2 = nn.Buffer(weights[f"{name}.se.conv_expand.weight"].flatten(1))
        self.b2 = nn.Buffer(weights[f"{name}.se.conv_expand.bias"])
        self.residual = residual

    def forward(self, x: Tensor) -> Tensor:
        y = F.silu(self.depthwise(F.silu(self.expand(x)) if self.expand else x))
        gate = F.linear(F.silu(F.linear(y.mean((2, 3)), self.w1, self.b1)), self.w2, self.b2)
        y = self.project(y * gate.sigmoid()[:, :, None, None])
        return x + y if self.residual else y


class FoldedTrunk(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.stem = Conv(weights, "conv_stem", "bn1", stride=2)
        self.blocks = nn.Sequential(
            *(
                Block(weights, f"blocks.{stage}.{i}", 1 if i else stride, residual=i > 0)
                for stage, (count, stride) in enumerate(STAGES)
                for i in range(count)
            )
        )
        self.head = Conv(weights, "conv_head", "bn2")

    def forward(self, pixels: Tensor) -> Tensor:
        """From (N, 800, 800, 3) bytes to (N, 1792)."""
        x = (pixels / 255 - torch.tensor(MEAN)) / torch.tensor(STD)
        x = F.silu(self.stem(x.to(self.stem.bias.dtype).permute(0, 3, 1, 2)))
        x = F.silu(self.head(self.blocks(F.adaptive_avg_pool2d(x, POOLED_SIDE))))
        return x.float().mean((2, 3))

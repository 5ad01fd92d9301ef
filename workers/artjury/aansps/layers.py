"""The trunk's three kinds of layer, from PyTorch's own operators. Maps are channels-last."""

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.aansps.network import MEAN, POOLED_SIDE, SIDE, STD
from artjury.vision.hardware import Target
from artjury.vision.onednn import Conv

# From this size of map, it is cheaper to put a gate on the weights and pack them anew.
_LARGE_SIDE = 48
# Rows of the canvas that pool to exactly 19, so that no pooling window spans two strips.
_STRIP = 80


def _conv(weight: Tensor, bias: Tensor, stride: int, target: Target) -> Conv:
    return Conv(target.fast(weight), target.exact(bias), stride=stride, onednn=target.onednn)


class Stem:
    """From a canvas's bytes to the pooled map."""

    def __init__(self, weight: Tensor, bias: Tensor, target: Target) -> None:
        weight = weight / torch.tensor(STD).view(3, 1, 1)
        self.conv = _conv(F.pad(weight, (0, 0, 0, 0, 0, 1)), bias, 2, target)
        # A whole row of means, as arithmetic over a last dimension of 4 is not vectorised.
        self.shift = target.exact(-torch.tensor([*MEAN, 0]).repeat(SIDE, 1))

    def __call__(self, pixels: Tensor) -> Tensor:
        """A CPU takes it in strips, as the whole map would be fetched from the system each time."""
        rows = SIDE if pixels.is_cuda else _STRIP
        strips = [self._strip(pixels, top, rows) for top in range(0, SIDE, rows)]
        return torch.cat(strips, 2)

    def _strip(self, pixels: Tensor, top: int, rows: int) -> Tensor:
        above = min(top, 2)  # The convolution's own padding is right for the first strip only.
        x = torch.add(self.shift, pixels[:, top - above : top + rows].float(), alpha=1 / 255)
        y = self.conv(x.to(self.conv.weight.dtype).permute(0, 3, 1, 2), silu=True)
        return F.adaptive_avg_pool2d(
            y[:, :, above // 2 :], (POOLED_SIDE * rows // SIDE, POOLED_SIDE)
        )


class Depthwise:
    def __init__(self, weight: Tensor, bias: Tensor, stride: int, target: Target) -> None:
        self.conv = _conv(weight, bias, stride, target)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The activated map, and its mean in fp32."""
        y = self.conv(x, silu=True)
        # Each is several times the faster on its own device.
        mean = y.mean((2, 3)) if y.is_cuda else F.avg_pool2d(y, y.shape[2]).flatten(1)
        return y, mean.float()


class Pointwise:
    def __init__(self, weight: Tensor, bias: Tensor, target: Target) -> None:
        self.conv, self.width = _conv(weight, bias, 1, target), len(weight)
        self.weight = weight

    def expand(self, x: Tensor) -> Tensor:
        return self.conv(x, silu=True)

    def project(self, x: Tensor, gate: Tensor, residual: Tensor | None) -> Tensor:
        """`x` may be scaled by `gate` in place."""
        gate = gate[:, :, None, None]
        if self.conv.onednn and len(x) == 1 and x.shape[2] >= _LARGE_SIDE:
            y = self.conv(x, silu=False, weight=(self.weight * gate).to(x.dtype))
        else:
            y = self.conv(x.mul_(gate.to(x.dtype)), silu=False)
        return y if residual is None else y.add_(residual)

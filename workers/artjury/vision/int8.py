"""A linear layer in 8-bit integers, which takes half the time of floats on an x86 processor.

A transformer's activations have a few channels and tokens far larger than the rest, so one scale
for all would round the others away. Each channel is centred and shares its range with its weights,
as in SmoothQuant (Xiao et al., 2023). Each token gets a scale of its own, and the widest channels
stay in fp32.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.vision.onednn import IntegerProduct, gelu_

_ONE_EXACT_IN = 96


class Int8Linear:
    def __init__(self, weight: Tensor, bias: Tensor, inputs: Tensor, *, rows: int) -> None:
        """`inputs` holds each channel's mean, deviation and largest distance from the mean."""
        mean, deviation, reach = inputs.float()
        smoothing = (deviation.clamp(min=0.1 * deviation.median()) / weight.norm(dim=0)).sqrt()
        self._exact = (reach / smoothing).topk(len(mean) // _ONE_EXACT_IN).indices
        self._gain = (1 / smoothing).index_fill_(0, self._exact, 0)
        self._shift = -mean * self._gain
        rounded = weight * smoothing.index_fill_(0, self._exact, 0)
        # Without VNNI, neighbouring products are added in 16 bits, which must not overflow.
        pairs = rounded[:, ::2] + rounded[:, 1::2]
        step = torch.maximum(pairs.abs_().amax(1), rounded.abs().amax(1)).clamp_(min=1e-12) / 127
        rounded.div_(step[:, None]).round_()
        self._product = IntegerProduct(rounded.to(torch.int8), step, rows)
        self._rest = torch.column_stack([weight[:, self._exact], rounded.sum(1) * step])
        self._bias = bias + weight @ mean.index_fill(0, self._exact, 0)

    def __call__(self, x: Tensor, *, gelu: bool = False) -> Tensor:
        smooth = torch.addcmul(self._shift, x, self._gain)
        low = smooth.amin(-1, keepdim=True)
        step = (smooth.amax(-1, keepdim=True) - low).clamp_(min=1e-12) / 255
        # By way of int16, as only those two conversions are vectorised.
        levels = smooth.sub_(low - step / 2).mul_(1 / step).to(torch.int16).to(torch.uint8)
        y = F.linear(torch.cat([x[..., self._exact], low], -1), self._rest, self._bias)
        y.addcmul_(self._product(levels), step)
        return gelu_(y) if gelu else y

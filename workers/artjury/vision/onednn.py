"""Layers on oneDNN, which fuses activations and keeps weights packed.

PyTorch offers that only through private calls, and this is the one module that makes any. Where
they are missing or behave otherwise, and on other devices, the layers use the public operators.
"""

from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def has_fast_bf16() -> bool:
    """Without these instructions bf16 is emulated, and slower than fp32."""
    with suppress(AttributeError):
        in_use = torch.backends.cpu.get_cpu_capability() == "AVX512"
        return in_use and torch.cpu._is_avx512_bf16_supported()
    return False


def has_onednn() -> bool:
    """Tries each private call, since a new PyTorch may rename one or change its arguments."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    with suppress(AttributeError, RuntimeError, TypeError):
        x = torch.ones(1, 2, 2, 2)
        if has_fast_bf16():
            Linear(torch.ones(2, 2).bfloat16(), None, onednn=True)(x, gelu=True)
        Conv(torch.ones(2, 2, 1, 1), torch.ones(2), stride=1, onednn=True)(x, silu=True)
        return True
    return False


def has_int8() -> bool:
    with suppress(AttributeError, RuntimeError, TypeError):
        product = IntegerProduct(torch.full((2, 4), 63, dtype=torch.int8), torch.ones(2), rows=1)
        return bool(product(torch.full((1, 4), 255, dtype=torch.uint8))[0, 0] == 4 * 63 * 255)
    return False


class IntegerProduct:
    """Unsigned bytes times signed ones, with each output then scaled to fp32."""

    def __init__(self, weight: Tensor, scales: Tensor, rows: int) -> None:
        packed = torch.ops.onednn.qlinear_prepack(weight, [rows, weight.shape[1]])
        self._weight = packed, scales, torch.zeros(len(weight), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        product: Callable[..., Tensor] = torch.ops.onednn.qlinear_pointwise
        return product(x, 1.0, 0, *self._weight, None, 1.0, 0, torch.float32, "none", [], "")


class Linear(nn.Module):
    """oneDNN lays a 16-bit weight out once, for about so many `rows` a call.

    fp32 is left to BLAS, which needs no copy and is a fifth faster with AVX2.
    """

    def __init__(
        self, weight: Tensor, bias: Tensor | None, *, onednn: bool, rows: int = 32
    ) -> None:
        super().__init__()
        packed = onednn and weight.dtype != torch.float32
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, rows) if packed else weight
        self._bias = bias if packed or bias is None else bias.to(weight.dtype)

    def forward(self, x: Tensor, *, gelu: bool = False) -> Tensor:
        x = x.to(self._weight.dtype)
        if self._weight.is_mkldnn:
            linear: Callable[..., Tensor] = torch.ops.mkldnn._linear_pointwise
            return linear(x, self._weight, self._bias, "gelu" if gelu else "none", [], "tanh")
        y = F.linear(x, self._weight, self._bias)
        return gelu_(y) if gelu else y


def gelu_(x: Tensor) -> Tensor:
    """The tanh form. It may overwrite `x`. On a CPU the sigmoid is several times as fast."""
    if x.is_cuda:
        return F.gelu(x, approximate="tanh")
    factor = torch.addcmul(x.new_tensor(1.5957691216), x, x, value=0.0713548163)
    return x.mul_(factor.mul_(x).sigmoid_())


class Conv:
    """A square convolution that pads to keep the size. Maps are channels-last."""

    def __init__(self, weight: Tensor, bias: Tensor, *, stride: int, onednn: bool) -> None:
        self.weight, self.onednn = weight.contiguous(memory_format=torch.channels_last), onednn
        self._bias = bias if onednn else bias.to(weight.dtype)
        self._stride, self._padding = [stride] * 2, [weight.shape[2] // 2] * 2
        self._groups = len(weight) if weight.shape[1] == 1 else 1
        self._packed: Tensor | None = None

    def __call__(self, x: Tensor, *, silu: bool, weight: Tensor | None = None) -> Tensor:
        """With oneDNN, `weight` stands in for the layer's own."""
        if not self.onednn:
            y = F.conv2d(x, self.weight, self._bias, self._stride, self._padding, 1, self._groups)
            return F.silu(y, inplace=True) if silu else y
        geometry = self._padding, self._stride, [1, 1], self._groups
        if self._packed is None:  # The best layout depends on the size of the map.
            pack = torch.ops.mkldnn._reorder_convolution_weight
            self._packed = pack(self.weight, *geometry, x.shape)
        convolve: Callable[..., Tensor] = torch.ops.mkldnn._convolution_pointwise
        weight = self._packed if weight is None else weight
        return convolve(x, weight, self._bias, *geometry, "swish" if silu else "none", [], "")

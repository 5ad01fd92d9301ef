# mypy: ignore-errors
# Kernels are in Triton's language, which has types of its own.
"""The layers of `layers`, each as one Triton kernel that passes over its map once.

The trunk is bound by memory traffic, and PyTorch's operators make a separate pass for each bias,
activation, mean, gate and residual. Maps are channels-last fp16, and every sum is fp32.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.nn import functional as F
from triton.language import constexpr

from artjury.aansps.network import MEAN, POOLED_SIDE, SIDE, STD
from artjury.vision.hardware import Target


@triton.jit
def _tanh(x):
    return tl.inline_asm_elementwise("tanh.approx.f32 $0, $1;", "=f,f", [x], tl.float32, True, 1)


@triton.jit
def _silu(x):
    """One special-function instruction, where an exponential and a division take two."""
    return x * 0.5 + x * 0.5 * _tanh(x * 0.5)


@triton.jit
def _patches(pixels, y, x, shift, SIDE: constexpr):
    """For each column `x` of the convolution, the 16 bytes from pixel 2x - 2 of row `y`."""
    place = 8 * (x[:, None] - 1) + tl.arange(0, 16)
    inside = (place >= tl.where(y >= 0, 0, SIDE * 4)) & (place < SIDE * 4)
    patches = tl.load(pixels + y * SIDE * 4 + place, inside, 0).to(shift.dtype)
    return tl.where(inside, (patches - shift) * (1 / 256), 0.0).to(shift.dtype)


@triton.jit
def _stem(
    pixels, means, weight, bias, out,
    SIDE: constexpr, POOLED: constexpr, C: constexpr, TILE: constexpr,
):  # fmt: skip
    """`TILE` positions of one pooled row, from 64 columns of a map that is never stored."""
    first, y, image = tl.program_id(0) * TILE, tl.program_id(1), tl.program_id(2)
    HALF: constexpr = SIDE // 2
    tap, c, x = tl.arange(0, 16), tl.arange(0, 64), first * HALF // POOLED + tl.arange(0, 64)
    weight += tap[:, None] * 64 + c
    upper, middle, lower = tl.load(weight), tl.load(weight + 1024), tl.load(weight + 2048)
    shift, b = tl.load(means + tap[None, :] % 4), tl.load(bias + c, c < C, 0.0)
    top, bottom = y * HALF // POOLED, tl.cdiv((y + 1) * HALF, POOLED)
    pixels += image * SIDE * SIDE * 4
    above = _patches(pixels, 2 * top - 1, x, shift, SIDE)
    total = tl.zeros((64, 64), tl.float32)
    for row in range(top, bottom):
        level = tl.dot(_patches(pixels, 2 * row, x, shift, SIDE), middle, tl.dot(above, upper))
        above = _patches(pixels, 2 * row + 1, x, shift, SIDE)
        total += _silu(tl.dot(above, lower, level) + b)
    p = first + tl.arange(0, 32)[:, None]
    left, right = p * HALF // POOLED, tl.cdiv((p + 1) * HALF, POOLED)
    windows = ((left <= x) & (x < right)).to(upper.dtype)
    pooled = tl.dot(windows, total.to(upper.dtype)) / ((bottom - top) * (right - left))
    wanted = (p < first + TILE) & (p < POOLED) & (c < C)
    tl.store(out + ((image * POOLED + y) * POOLED + p) * C + c, pooled, wanted)


@triton.jit
def _depthwise(
    source, weight, bias, out, means,
    SIDE: constexpr, C: constexpr, K: constexpr, STRIDE: constexpr,
    ROWS: constexpr, SPAN: constexpr,
):  # fmt: skip
    """`SPAN` values of each of `ROWS` rows, and their share of the map's mean.

    A thread keeps a column of inputs in registers, where it serves up to `K` rows.
    """
    OUT: constexpr = (SIDE + STRIDE - 1) // STRIDE
    p, band, image = (
        tl.program_id(0) * SPAN + tl.arange(0, SPAN),
        tl.program_id(1),
        tl.program_id(2),
    )
    top = band * ROWS + tl.arange(0, 1)  # Triton's interpreter cannot mask with a scalar.
    y, x, c = top * STRIDE - K // 2, p // C * STRIDE - K // 2, p % C
    wanted = p < OUT * C
    source += (image * SIDE + y) * SIDE * C + x * C + c
    b, totals = tl.load(bias + c), ()
    for _ in tl.static_range(ROWS):
        totals += (b,)
    for j in tl.static_range(K):
        across, column, taps, sums = wanted & (x + j >= 0) & (x + j < SIDE), (), (), ()
        for i in tl.static_range((ROWS - 1) * STRIDE + K):
            inside = across & ((y + i >= 0) & (y + i < SIDE))
            column += (tl.load(source + (i * SIDE + j) * C, inside, 0.0).to(tl.float32),)
        for i in tl.static_range(K):
            taps += (tl.load(weight + (i * K + j) * C + c),)
        for row in tl.static_range(ROWS):
            total = totals[row]
            for i in tl.static_range(K):
                total = tl.fma(column[row * STRIDE + i], taps[i], total)
            sums += (total,)
        totals = sums
    share = tl.zeros((SPAN,), tl.float32)
    for row in tl.static_range(ROWS):
        active = tl.where(top + row < OUT, _silu(totals[row]), 0.0)
        place = (image * OUT + top + row) * OUT * C + p
        tl.store(out + place, active, wanted & (top + row < OUT))
        share += active
    tl.store(means + (image * tl.num_programs(1) + band) * OUT * C + p, share / (OUT * OUT), wanted)


@triton.jit
def _pointwise(
    source, weight, bias, gate, residual, out,
    AREA: constexpr, IN: constexpr, OUT: constexpr,
    TILE: constexpr, SPAN: constexpr, STEP: constexpr,
):  # fmt: skip
    """`TILE` positions of `SPAN` channels: gated going in, or else activated coming out."""
    c, image = tl.program_id(0) * SPAN + tl.arange(0, SPAN), tl.program_id(2)
    p = tl.program_id(1) * TILE + tl.arange(0, TILE)[:, None]
    total = tl.zeros((TILE, SPAN), tl.float32)
    for start in range(0, IN, STEP):
        k = start + tl.arange(0, STEP)
        x = tl.load(source + (image * AREA + p) * IN + k, (p < AREA) & (k < IN), 0.0)
        if gate is not None:
            x *= tl.load(gate + image * IN + k, k < IN, 0.0).to(x.dtype)
        w = tl.load(weight + c * IN + k[:, None], (k[:, None] < IN) & (c < OUT), 0.0)
        total = tl.dot(x, w, total)
    total += tl.load(bias + c, c < OUT, 0.0)
    place, wanted = (image * AREA + p) * OUT + c, (p < AREA) & (c < OUT)
    if gate is None:
        total = _silu(total)
    if residual is not None:
        total += tl.load(residual + place, wanted, 0.0)
    tl.store(out + place, total, wanted)


def _new_map(like: Tensor, count: int, channels: int, side: int) -> Tensor:
    return like.new_empty(count, side, side, channels).permute(0, 3, 1, 2)


class Stem:
    def __init__(self, weight: Tensor, bias: Tensor, target: Target) -> None:
        # Rows, pixels, bytes and channels, padded to what `_patches` reads. It divides by 256.
        taps = weight.permute(2, 3, 1, 0) * (256 / 255) / torch.tensor(STD)[:, None]
        self.weight = target.fast(F.pad(taps, (0, 64 - len(bias), 0, 1, 1, 0)).contiguous())
        self.bias, self.means = target.exact(bias), target.fast(255 * torch.tensor([*MEAN, 0]))

    def __call__(self, pixels: Tensor) -> Tensor:
        count, channels, tile = len(pixels), len(self.bias), 28
        out = _new_map(self.weight, count, channels, POOLED_SIDE)
        _stem[triton.cdiv(POOLED_SIDE, tile), POOLED_SIDE, count](
            pixels, self.means, self.weight, self.bias, out, SIDE, POOLED_SIDE, channels, tile
        )
        return out


class Depthwise:
    def __init__(self, weight: Tensor, bias: Tensor, stride: int, target: Target) -> None:
        self.weight, self.bias = target.exact(weight.flatten(1).T.contiguous()), target.exact(bias)
        self.size, self.stride = weight.shape[2], stride

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        count, channels, side, _ = x.shape
        new_side = triton.cdiv(side, self.stride)
        rows, span = 12 // self.stride, 256
        bands = triton.cdiv(new_side, rows)
        out = _new_map(x, count, channels, new_side)
        means = self.bias.new_empty(count, bands * new_side, channels)
        shape = side, channels, self.size, self.stride, rows, span
        _depthwise[triton.cdiv(new_side * channels, span), bands, count](
            x, self.weight, self.bias, out, means, *shape
        )
        return out, means.sum(1)


class Pointwise:
    def __init__(self, weight: Tensor, bias: Tensor, target: Target) -> None:
        self.weight, self.bias = target.fast(weight.flatten(1).contiguous()), target.exact(bias)
        self.width = len(weight)

    def expand(self, x: Tensor) -> Tensor:
        return self.project(x, None, None)

    def project(self, x: Tensor, gate: Tensor | None, residual: Tensor | None) -> Tensor:
        count, channels, side, _ = x.shape
        out = _new_map(x, count, self.width, side)
        tiling = tile, span, _ = _tiling(channels, self.width)
        _pointwise[triton.cdiv(self.width, span), triton.cdiv(side**2, tile), count](
            x, self.weight, self.bias, gate, residual, out, side**2, channels, self.width, *tiling
        )
        return out


def _tiling(inputs: int, outputs: int) -> tuple[int, int, int]:
    """Positions, outputs and inputs at a time, as measured on an H100."""
    if min(inputs, outputs) <= 32:
        return 128, 32 if outputs <= 32 else 64, 32 if inputs <= 32 else 64
    return 64, 64 if outputs <= 64 else 128, 64

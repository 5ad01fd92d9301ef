"""The GPU kernels, on the CPU. Triton interprets them only if told so before it is imported."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from artjury.aansps import layers
from artjury.aansps.network import CANVAS
from artjury.pictures.rendition import render
from artjury.vision.hardware import Target
from artjury_loadtest.bench.pictures import drawn

tl = pytest.importorskip("triton.language")

from artjury.aansps import kernels  # noqa: E402
from artjury.vision.cuda import nvjpeg  # noqa: E402


def test_the_kernels_compute_what_pytorch_and_pillow_do():
    environment = os.environ | {"TRITON_INTERPRET": "1", "OMP_NUM_THREADS": "1"}
    subprocess.run([sys.executable, __file__], env=environment, check=True)


def test_the_gpu_decodes_only_whole_renditions_that_need_no_resizing():
    jpeg = render(drawn(0, (1000, 700))).jpeg
    Image.open(io.BytesIO(jpeg)).save(full_colour := io.BytesIO(), "JPEG", subsampling=0)
    others = [drawn(0, (500, 400)), drawn(0, (800, 9)), jpeg[:-9], full_colour.getvalue(), b""]
    assert nvjpeg.takes(CANVAS, jpeg)
    assert not any(nvjpeg.takes(CANVAS, other) for other in others)


def compare(layer, method, shape, options, *inputs):
    weights = torch.randn(shape), torch.randn(shape[0])
    target = Target(torch.device("cpu"), torch.float32)
    ours, theirs = (
        getattr(getattr(module, layer)(*weights, *options, target), method)(*inputs)
        for module in (kernels, layers)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def compare_layers():
    torch.manual_seed(0)
    kernels._tanh = lambda x: 2 / (1 + tl.exp(-2 * x)) - 1  # The real one is GPU assembly.
    x, residual = (torch.randn(2, 13, 13, width).permute(0, 3, 1, 2) for width in (72, 40))
    for size, stride in (3, 1), (5, 2):
        compare("Depthwise", "__call__", (72, 1, size, size), [stride], x)
    compare("Pointwise", "expand", (136, 72, 1, 1), [], x)
    compare("Pointwise", "project", (40, 72, 1, 1), [], x, torch.rand(2, 72), residual)
    for module in kernels, layers:  # A fifth of the canvas has the same pooling windows.
        module.SIDE, module.POOLED_SIDE = 160, 38
    compare("Stem", "__call__", (48, 3, 3, 3), [], torch.randint(256, (1, 160, 160, 4)).byte())


def compare_colours():
    """Samples repeated as nvJPEG repeats them, against the same samples interpolated."""
    random = np.random.default_rng(0)
    luma, *chroma = (
        Image.fromarray(random.integers(96, 160, shape, np.uint8))
        for shape in ((10, 14), (5, 7), (5, 7))
    )
    repeated, expected = (
        Image.merge("YCbCr", [luma, *(c.resize(luma.size, way) for c in chroma)]).convert("RGB")
        for way in (Image.Resampling.NEAREST, Image.Resampling.BILINEAR)
    )
    canvases = torch.full((2, 16, 16, 4), 99, dtype=torch.uint8)
    nvjpeg.place({1: torch.tensor(np.array(repeated)).permute(2, 0, 1).contiguous()}, canvases)
    assert np.abs(canvases[1, ..., :3].int().numpy() - expected.crop((0, 0, 16, 16))).max() <= 3
    assert (canvases[0] == 99).all()


if __name__ == "__main__":
    compare_layers()
    compare_colours()

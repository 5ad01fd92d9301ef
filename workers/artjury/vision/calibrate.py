"""`python -m artjury.vision.calibrate PICTURE...` rewrites what the int8 layers are scaled by."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from artjury.pictures.rendition import render
from artjury.vision.cpu import CpuEngine
from artjury.vision.embedder import INPUTS, SERVED
from artjury.vision.hardware import Target
from artjury.vision.int8 import Int8Linear
from artjury.vision.siglip import Product, Tower

_MOST_ERROR = 0.027


def measure_inputs(pictures: Sequence[Path]) -> dict[str, Tensor]:
    """The mean, deviation and reach of each input channel, of the products that int8 suits."""
    tower = Tower(SERVED.weights(), {}, Target(torch.device("cpu"), torch.float32))
    products = tower.products
    seen: dict[str, list[Tensor]] = defaultdict(list)
    for name, product in products.items():
        assert isinstance(product, nn.Module)
        product.register_forward_pre_hook(lambda _, x, name=name: seen[name].append(x[0][0]))
    CpuEngine(tower, SERVED.canvas, None).run([render(path).jpeg for path in pictures])
    inputs = {}
    for name, product in products.items():
        tokens = torch.cat(seen.pop(name))
        mean = tokens.mean(0)
        summary = torch.stack([mean, tokens.std(0), (tokens - mean).abs().amax(0)]).half()
        print(f"{name}: {(error := _error(product, summary, tokens[::5])):.1%}")
        if error <= _MOST_ERROR:
            inputs[name] = summary
    return inputs


def _error(product: Product, summary: Tensor, tokens: Tensor) -> float:
    """Of the middle token, as a share of its output's distance from the mean."""
    bias = product(torch.zeros_like(tokens[:1]))[0]
    weight = (product(torch.eye(tokens.shape[1])) - bias).T.contiguous()
    exact, rounded = product(tokens), Int8Linear(weight, bias, summary, rows=len(tokens))(tokens)
    return float(((rounded - exact).norm(dim=1) / (exact - exact.mean(0)).norm(dim=1)).median())


if __name__ == "__main__":
    save_file(measure_inputs([Path(name) for name in sys.argv[1:]]), INPUTS)

"""`python -m artjury.vision.calibrate PICTURE...` chooses the int8 products and their scales."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn

from artjury.pictures.rendition import render
from artjury.vision.cpu import CpuEngine
from artjury.vision.embedder import INPUTS, SERVED
from artjury.vision.hardware import Target
from artjury.vision.siglip import Tower, Weights

_MOST_DISTANCE = 0.03
"""Of the embedding from fp32's, as a root mean square. Scores then move by about 0.1 at most."""
_MOST_REACH = 200
"""In usual deviations. A product with such outliers errs little as a rule, and at times by much."""
_CPU = Target(torch.device("cpu"), torch.float32, may_quantize=True)


def calibrate(jpegs: Sequence[bytes]) -> dict[str, Tensor]:
    """Takes the products that err least for their size, until their errors add up to the limit."""
    weights = SERVED.weights()
    inputs, sizes = _observe(Tower(weights, {}, _CPU), jpegs)

    def embed(quantized: Weights) -> Tensor:
        return CpuEngine(Tower(weights, quantized, _CPU), SERVED.canvas, None).run(jpegs)

    exact, errors = embed({}), {}
    for name, summary in inputs.items():
        _, deviation, reach = summary
        if reach.max() <= _MOST_REACH * deviation.median():
            errors[name] = float((embed({name: summary}) - exact).square().sum(1).mean())
            print(f"{name}: {errors[name] ** 0.5:.4f}", flush=True)
    order = sorted(errors, key=lambda name: errors[name] / sizes[name])
    totals = zip(order, accumulate(errors[name] for name in order), strict=True)
    return {name: inputs[name] for name, total in totals if total <= _MOST_DISTANCE**2}


def _observe(tower: Tower, jpegs: Sequence[bytes]) -> tuple[dict[str, Tensor], dict[str, int]]:
    """Of each product: its input channels' mean, deviation and reach, and its count of weights."""
    seen: dict[str, list[Tensor]] = defaultdict(list)
    for name, product in tower.products.items():
        assert isinstance(product, nn.Module)
        product.register_forward_pre_hook(lambda _, x, name=name: seen[name].append(x[0][0]))
    CpuEngine(tower, SERVED.canvas, None).run(jpegs)
    inputs, sizes = {}, {}
    for name, product in tower.products.items():
        tokens = torch.cat(seen.pop(name))
        mean = tokens.mean(0)
        inputs[name] = torch.stack([mean, tokens.std(0), (tokens - mean).abs().amax(0)]).half()
        sizes[name] = len(mean) * product(tokens[:1]).shape[1]
    return inputs, sizes


if __name__ == "__main__":
    save_file(calibrate([render(Path(name)).jpeg for name in sys.argv[1:]]), INPUTS)

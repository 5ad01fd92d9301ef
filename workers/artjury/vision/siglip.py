"""SigLIP2's vision tower, for inference. Importing transformers would add seconds to every run.

Only the large matrix products run in 8 or 16 bits. The sum that passes through the layers, the
patches and the pooling stay in fp32, which costs little and takes a quarter off the error.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.vision.hardware import Target
from artjury.vision.int8 import Int8Linear
from artjury.vision.onednn import Linear

# The weights tell the other sizes.
_PATCH, _HEAD_WIDTH = 16, 64
# oneDNN lays a weight out for about so many rows at a time.
_TOKENS = 196
# Early layers still see the brushwork, which tells styles apart, and not yet the subject.
TEXTURE_DEPTH = 4

Weights = Mapping[str, Tensor]
Product = Callable[..., Tensor]
MakeProduct = Callable[[str, Tensor, Tensor], Product]
"""From a name, a weight and a bias."""


class Tower:
    def __init__(self, weights: Weights, inputs: Weights, target: Target) -> None:
        """`inputs` describes what they usually get, for those `products` that may run in int8."""
        self.products: dict[str, Product] = {}

        def large(name: str, weight: Tensor, bias: Tensor) -> Product:
            self.products[name] = (
                Int8Linear(weight, bias, inputs[name], rows=_TOKENS)
                if target.int8 and name in inputs
                else _linear(weight, bias, target)
            )
            return self.products[name]

        full = replace(target, dtype=torch.float32)
        weight, bias = pair(weights, "embeddings.patch_embedding")
        self.patches = _linear(weight.permute(0, 2, 3, 1).flatten(1) / 127.5, bias, full)
        self.positions = target.exact(weights["embeddings.position_embedding.weight"])
        width, depth = len(bias), sum(name.endswith("layer_norm1.bias") for name in weights)
        self.layers = [Layer(weights, f"encoder.layers.{i}", target, large) for i in range(depth)]
        self.norm = Norm(*pair(weights, "post_layernorm"), target)
        weight, bias = (weights[f"head.attention.in_proj_{part}"] for part in ("weight", "bias"))
        self.query = target.exact(F.linear(weights["head.probe"], weight[:width], bias[:width]))
        self.kv = large("head.kv", weight[width:], bias[width:])
        self.out = _linear(*pair(weights, "head.attention.out_proj"), full)
        self.mlp = _Mlp(weights, "head", "layernorm", full, lambda _, w, b: _linear(w, b, full))

    def __call__(self, pixels: Tensor) -> Tensor:
        """From (N, side, side, 4) bytes to two unit vectors in each row: pooled, then texture."""
        grid = pixels[..., :3].unflatten(2, (-1, _PATCH)).unflatten(1, (-1, _PATCH)).transpose(2, 3)
        x = self.positions + self.patches(grid.flatten(3).flatten(1, 2) - 127.5)
        for layer in self.layers[:TEXTURE_DEPTH]:
            x = layer(x)
        texture = F.layer_norm(x, x.shape[2:]).mean(1)
        for layer in self.layers[TEXTURE_DEPTH:]:
            x = layer(x)
        key, value = self.kv(self.norm(x)).float().chunk(2, dim=2)
        pooled = self.out(_attend(self.query.expand(len(x), -1, -1), key, value))
        return torch.cat([F.normalize(self.mlp(pooled)[:, 0]), F.normalize(texture)], 1)


class Layer:
    def __init__(self, weights: Weights, name: str, target: Target, product: MakeProduct) -> None:
        self.norm = Norm(*pair(weights, f"{name}.layer_norm1"), target)
        self.qkv = product(
            f"{name}.qkv", *pair(weights, *(f"{name}.self_attn.{p}_proj" for p in "qkv"))
        )
        self.out = product(f"{name}.out", *pair(weights, f"{name}.self_attn.out_proj"))
        self.mlp = _Mlp(weights, name, "layer_norm2", target, product)

    def __call__(self, x: Tensor) -> Tensor:
        return self.mlp(x.add_(self.out(_attend(*self.qkv(self.norm(x)).chunk(3, dim=2)))))


class _Mlp:
    def __init__(
        self, weights: Weights, name: str, norm: str, target: Target, product: MakeProduct
    ) -> None:
        self.norm = Norm(*pair(weights, f"{name}.{norm}"), target)
        self.up = product(f"{name}.up", *pair(weights, f"{name}.mlp.fc1"))
        self.down = product(f"{name}.down", *pair(weights, f"{name}.mlp.fc2"))

    def __call__(self, x: Tensor) -> Tensor:
        return x.add_(self.down(self.up(self.norm(x), gelu=True)))


class Norm:
    def __init__(self, weight: Tensor, bias: Tensor, target: Target) -> None:
        self.weight, self.bias = target.exact(weight), target.exact(bias)

    def __call__(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, eps=1e-6)


def _linear(weight: Tensor, bias: Tensor, target: Target) -> Product:
    own = weight.to(target.device, target.dtype, copy=True)  # Or the whole file stays mapped.
    return Linear(own, target.exact(bias), onednn=target.onednn, rows=_TOKENS)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    query, key, value = (
        x.unflatten(2, (-1, _HEAD_WIDTH)).transpose(1, 2) for x in (query, key, value)
    )
    return F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


def pair(weights: Weights, *names: str) -> tuple[Tensor, Tensor]:
    weight, bias = ([weights[f"{name}.{part}"] for name in names] for part in ("weight", "bias"))
    return (torch.cat(weight), torch.cat(bias)) if len(names) > 1 else (weight[0], bias[0])

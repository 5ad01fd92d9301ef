"""SigLIP2's vision tower, for inference. Importing transformers would add seconds to every run."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

SIDE, PATCH, WIDTH, HEADS, DEPTH = 224, 16, 768, 12, 12

Weights = Mapping[str, Tensor]


class Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = nn.Buffer(weight), nn.Buffer(bias)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x.to(self.bias.dtype), self.weight, self.bias)


class Norm(Linear):
    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, (WIDTH,), self.weight.float(), self.bias.float(), eps=1e-6)


def _pair(weights: Weights, *names: str) -> tuple[Tensor, Tensor]:
    weight, bias = (torch.cat([weights[f"{n}.{k}"] for n in names]) for k in ("weight", "bias"))
    return weight, bias


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    query, key, value = (x.unflatten(2, (HEADS, -1)).transpose(1, 2) for x in (query, key, value))
    return F.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)


class Mlp(nn.Module):
    def __init__(self, weights: Weights, name: str, norm: str) -> None:
        super().__init__()
        self.norm = Norm(*_pair(weights, f"{name}.{norm}"))
        self.up = Linear(*_pair(weights, f"{name}.mlp.fc1"))
        self.down = Linear(*_pair(weights, f"{name}.mlp.fc2"))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.down(F.gelu(self.up(self.norm(x)), approximate="tanh"))


class Layer(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.norm = Norm(*_pair(weights, f"{name}.layer_norm1"))
        self.qkv = Linear(*_pair(weights, *(f"{name}.self_attn.{part}_proj" for part in "qkv")))
        self.out = Linear(*_pair(weights, f"{name}.self_attn.out_proj"))
        self.mlp = Mlp(weights, name, "layer_norm2")

    def forward(self, x: Tensor) -> Tensor:
        return self.mlp(x + self.out(_attend(*self.qkv(self.norm(x)).chunk(3, dim=2))))


class Tower(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        weight, bias = _pair(weights, "embeddings.patch_embedding")
        self.patches = Linear(weight.permute(0, 2, 3, 1).flatten(1) / 127.5, bias)
        self.positions = nn.Buffer(weights["embeddings.position_embedding.weight"])
        self.layers = nn.Sequential(*(Layer(weights, f"encoder.layers.{i}") for i in range(DEPTH)))
        self.norm = Norm(*_pair(weights, "post_layernorm"))
        weight, bias = (weights[f"head.attention.in_proj_{part}"] for part in ("weight", "bias"))
        self.query = nn.Buffer(F.linear(weights["head.probe"], weight[:WIDTH], bias[:WIDTH]))
        self.kv = Linear(weight[WIDTH:], bias[WIDTH:])
        self.out = Linear(*_pair(weights, "head.attention.out_proj"))
        self.mlp = Mlp(weights, "head", "layernorm")

    def forward(self, pixels: Tensor) -> Tensor:
        """From (N, 224, 224, 3) bytes to (N, 768) unit vectors."""
        grid = pixels.unflatten(2, (-1, PATCH)).unflatten(1, (-1, PATCH)).transpose(2, 3)
        x = self.patches(grid.flatten(3).flatten(1, 2) - 127.5).float() + self.positions
        key, value = self.kv(self.norm(self.layers(x))).chunk(2, dim=2)
        pooled = self.out(_attend(self.query.expand(len(x), -1, -1), key, value))
        return F.normalize(self.mlp(pooled.float())[:, 0], dim=1)

"""SmolVLM's language model, which is built as Llama is, for inference.

The sum that passes through the layers stays in fp32, so that rounding does not add up. There is
no int8 here: it moved sub-scores by 2 points on average, where bf16 moves them by 0.4.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.lvlm.local.weights import WeightFile
from artjury.vision.compute import give_way
from artjury.vision.hardware import Target
from artjury.vision.onednn import Linear
from artjury.vision.siglip import Weights

_ROOM = 64
_ROWS = 256


class Decoder:
    def __init__(self, weights: WeightFile, config: dict[str, Any], target: Target) -> None:
        self._weights, self._target = weights, target
        self._text = weights.within("model.text_model.")
        self._depth, self._held = config["num_hidden_layers"], list[_Layer]()
        self._norm, self._epsilon = target.exact(self._text["norm.weight"]), config["rms_norm_eps"]
        self._key_heads, self._head_width = config["num_key_value_heads"], config["head_dim"]
        self._sharing = config["num_attention_heads"] // self._key_heads
        steps = torch.arange(0, self._head_width, 2) / self._head_width
        self._frequencies = target.exact(config["rope_theta"] ** -steps)
        if target.device.type != "cpu" or target.dtype != torch.float32:
            self.hold()

    def hold(self) -> None:
        """Keep the layers. Until then each is mapped as it runs, and 1.2 GB stays in the file.

        That suits one pass over weights that are used as they are stored.
        """
        self._held = self._held or [self._layer(number) for number in range(self._depth)]

    def embed(self, tokens: list[int]) -> Tensor:
        return self._text.rows("embed_tokens.weight", tokens).to(self._target.device)

    def empty_cache(self, rows: int) -> list[Tensor]:
        """For each layer: (keys and values, rows, heads, tokens, head width)."""
        empty = torch.zeros(2, rows, self._key_heads, 0, self._head_width)
        return [self._target.fast(empty)] * self._depth

    def run(self, x: Tensor, positions: Tensor, mask: Tensor, cache: list[Tensor]) -> Tensor:
        """Adds the new tokens to the cache, and gives their last hidden states."""
        angles = positions[:, None, :, None] * self._frequencies
        rotation = angles.cos(), angles.sin()
        # Query heads that share a key head are laid end to end, so that no key is copied.
        bias = torch.where(mask.repeat(1, self._sharing, 1)[:, None], 0, -torch.inf)
        bias, lacking = bias.to(self._target.dtype), mask.shape[-1] - cache[0].shape[-2]
        for number in range(self._depth):
            give_way()
            if lacking > 0:
                cache[number] = F.pad(cache[number], (0, 0, 0, lacking + _ROOM))
            x = self._layer(number)(x, rotation, bias, cache[number])
        return x

    def logits(self, hidden: Tensor, among: list[int] | None) -> Tensor:
        """Those of a few tokens are in fp32: bf16 would round them to the nearest eighth."""
        final = F.rms_norm(hidden, self._norm.shape, self._norm, self._epsilon)
        if among:
            return final @ self._weights.rows("lm_head.weight", among).to(final.device).T
        return F.linear(final.to(self._head.dtype), self._head).float()

    def _layer(self, number: int) -> "_Layer":
        if self._held:
            return self._held[number]
        return _Layer(self._text.within(f"layers.{number}.").mapped(), self._epsilon, self._target)

    @cached_property
    def _head(self) -> Tensor:
        """Only free replies need all of it, and only a study asks for those."""
        return self._target.fast(self._weights["lm_head.weight"])


class _Layer:
    def __init__(self, weights: Weights, epsilon: float, target: Target) -> None:
        def linear(part: str) -> Linear:
            weight = target.fast(weights[f"{part}_proj.weight"])
            return Linear(weight, None, onednn=target.onednn, rows=_ROWS)

        *self._qkv, self._out = (linear(f"self_attn.{part}") for part in "qkvo")
        self._gate, self._up, self._down = (linear(f"mlp.{p}") for p in ("gate", "up", "down"))
        self._norms = [
            target.exact(weights[f"{norm}_layernorm.weight"])
            for norm in ("input", "post_attention")
        ]
        self._epsilon = epsilon

    def __call__(
        self, x: Tensor, rotation: tuple[Tensor, Tensor], bias: Tensor, cache: Tensor
    ) -> Tensor:
        normed = F.rms_norm(x, x.shape[-1:], self._norms[0], self._epsilon)
        query, key, value = (
            project(normed).unflatten(2, (-1, cache.shape[-1])).transpose(1, 2)
            for project in self._qkv
        )
        mixed = _attend(_rotate(query, *rotation), _rotate(key, *rotation), value, bias, cache)
        x = x.add(self._out(mixed))
        normed = F.rms_norm(x, x.shape[-1:], self._norms[1], self._epsilon)
        return x.add_(self._down(F.silu(self._gate(normed), inplace=True).mul_(self._up(normed))))


def _rotate(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = heads.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], dim=-1)


def _attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor, cache: Tensor) -> Tensor:
    rows, key_heads, new, width = key.shape
    keys, values = cache[..., : bias.shape[-1], :]
    keys[..., -new:, :], values[..., -new:, :] = key, value
    grouped = query.to(keys.dtype).reshape(rows, key_heads, -1, width)
    mixed = F.scaled_dot_product_attention(grouped, keys, values, bias)
    return mixed.reshape(query.shape).transpose(1, 2).flatten(2)

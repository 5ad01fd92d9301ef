"""Many questions about many pictures, in one batch that reads each shared token once.

A picture has one row of the attention cache. The row starts with a trunk (the picture, and
any shared text), and its branches' tokens follow in any order. A mask lets each token see the trunk
and its own branch only, so a branch gets the answer that it would get alone.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

from artjury.lvlm.local.chat import Chat
from artjury.vision.compute import give_way
from artjury.vision.onednn import Linear, has_onednn

Branch = tuple[int, int]
"""A picture's place in the batch, and a number for the question."""

_TRUNK, _PADDING = -1, -2
_ROOM = 384


class TreeReader:
    """For decoders built as Llama's is."""

    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        # A style question and a critique read one picture. A large model's would fill the memory.
        remembered = 16 if chat.model.num_parameters() < 1e9 else 0
        self._look = lru_cache(remembered)(self._read_picture)
        self._words = chat.model.get_output_embeddings().weight
        if chat.model.device.type == "cpu" and chat.model.dtype == torch.bfloat16 and has_onednn():
            _pack(chat.model)

    @staticmethod
    def fits(chat: Chat) -> bool:
        config = chat.model.config.get_text_config()
        windowed = getattr(config, "sliding_window", None)
        return config.model_type in {"llama", "mistral", "qwen2"} and not windowed

    def open(self, jpegs: Sequence[bytes]) -> "Tree":
        return Tree(self._chat.model, self._words, [self._look(jpeg) for jpeg in jpegs])

    def _read_picture(self, jpeg: bytes) -> Tensor:
        """Its keys and values: (layers, 2, heads, tokens, head size)."""
        give_way()
        output = self._chat.model(**self._chat.picture(jpeg), use_cache=True, logits_to_keep=1)
        return torch.stack([torch.cat([keys, values]) for keys, values, _ in output.cache])


class Tree:
    def __init__(self, model: Any, words: Tensor, pictures: list[Tensor]) -> None:
        self._model, self._words, self._pictures = model, words, pictures
        self._decoder, self._head = model.get_decoder(), model.get_output_embeddings()
        lengths = [picture.shape[-2] for picture in pictures]
        longest = max(lengths)
        self._cache = torch.stack([_lengthen(p, longest + _ROOM) for p in pictures], dim=2)
        self._owners = self._grid([[_TRUNK] * length for length in lengths], _PADDING)
        self._lengths = {(row, _TRUNK): length for row, length in enumerate(lengths)}

    def premised(self, row: int, text: list[int]) -> "Tree":
        """One picture alone, with no branches, and a text after it for new branches to see."""
        alone = Tree(self._model, self._words, [self._pictures[row]])
        alone.read({(0, _TRUNK): text})
        return alone

    def read(self, branches: dict[Branch, list[int]], among: list[int] | None = None) -> Tensor:
        """Append tokens to each branch. Gives the logits of each one's next token, in order.

        Those of a few tokens are computed in fp32: bf16 would round them to the nearest eighth.
        """
        tokens, positions, owners = ([list[int]() for _ in self._owners] for _ in range(3))
        last = []
        for (row, owner), new in branches.items():
            start = self._lengths.get((row, owner), self._lengths[row, _TRUNK])
            self._lengths[row, owner] = start + len(new)
            tokens[row] += new
            positions[row] += range(start, start + len(new))
            owners[row] += [owner] * len(new)
            last.append((row, len(tokens[row]) - 1))
        mask = self._admit(self._grid(owners, _PADDING))
        hidden = self._decode(self._grid(tokens, 0), self._grid(positions, 0), mask)
        final: Tensor = self._decoder.norm(hidden[tuple(zip(*last, strict=True))])
        if among:
            return final @ self._words[among].float().T
        logits: Tensor = self._head(final.to(self._words.dtype))
        return logits.float()

    def _grid(self, rows: list[list[int]], filler: int) -> Tensor:
        width = max(map(len, rows))
        padded = [row + [filler] * (width - len(row)) for row in rows]
        return torch.tensor(padded, device=self._cache.device)

    def _admit(self, owners: Tensor) -> Tensor:
        """Make room for new tokens. Gives what each may see: (pictures, new tokens, all tokens)."""
        past = self._owners.shape[1]
        self._owners = torch.cat([self._owners, owners], dim=1)
        if self._owners.shape[1] > self._cache.shape[-2]:
            self._cache = _lengthen(self._cache, self._owners.shape[1] + _ROOM)
        seen = self._owners[:, None]
        return ((seen == _TRUNK) | (seen == owners[..., None])).tril(past)

    def _decode(self, tokens: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
        """The residual stream stays in fp32, so that rounding does not add up over the layers."""
        hidden: Tensor = self._decoder.embed_tokens(tokens).float()
        half = self._words.dtype
        rotation = self._decoder.rotary_emb(hidden, positions)
        # Query heads that share a key head are laid end to end, so that no key is copied.
        mask = mask.repeat(1, self._decoder.layers[0].self_attn.num_key_value_groups, 1)[:, None]
        bias = torch.where(mask, 0, -torch.inf).to(half)
        for layer, cache in zip(self._decoder.layers, self._cache, strict=True):
            give_way()
            normed = layer.input_layernorm(hidden).to(half)
            hidden = hidden + _attend(layer.self_attn, normed, rotation, bias, cache)
            hidden = hidden + layer.mlp(layer.post_attention_layernorm(hidden).to(half))
        return hidden


def _attend(
    attention: Any, hidden: Tensor, rotation: tuple[Tensor, Tensor], bias: Tensor, cache: Tensor
) -> Any:
    rows, new, _ = hidden.shape
    query, key, value = (
        project(hidden).view(rows, new, -1, attention.head_dim).transpose(1, 2)
        for project in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    query, key = apply_rotary_pos_emb(query, key, *rotation)
    keys, values = cache[..., : bias.shape[-1], :]
    keys[..., -new:, :], values[..., -new:, :] = key, value
    grouped = query.to(keys.dtype).reshape(rows, key.shape[1], -1, attention.head_dim)
    mixed = functional.scaled_dot_product_attention(grouped, keys, values, bias)
    return attention.o_proj(mixed.reshape(query.shape).transpose(1, 2).flatten(2))


def _lengthen(cache: Tensor, length: int) -> Tensor:
    return functional.pad(cache, (0, 0, 0, length - cache.shape[-2]))


def _pack(module: nn.Module) -> None:
    """oneDNN otherwise reorders the weights at each call, which doubles the time for few rows."""
    for name, child in module.named_children():
        if isinstance(child, nn.Linear):
            setattr(module, name, Linear(child.weight.detach(), child.bias, onednn=True))
        else:
            _pack(child)

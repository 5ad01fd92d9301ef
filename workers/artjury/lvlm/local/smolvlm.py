"""The default model, run without transformers, whose import alone takes seconds."""

import io
import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer
from torch import Tensor

from artjury.lvlm.local.chat import Chat
from artjury.lvlm.local.decoder import Decoder
from artjury.lvlm.local.tree import Tree
from artjury.lvlm.local.weights import WeightFile
from artjury.vision.compute import give_way
from artjury.vision.hardware import Target
from artjury.vision.onednn import Linear
from artjury.vision.siglip import Layer, Norm, Product, pair

# Its chat template, as its processor fills it in for one picture that is not cut into tiles.
_BEFORE_PICTURE = "<|im_start|>User:<fake_token_around_image><global-img>"
_AFTER_PICTURE = "<fake_token_around_image>"
_END = "<end_of_utterance>"
_ROWS = 1024


class SmolVlm:
    largest_batch = 16

    def __init__(self, folder: Path, target: Target) -> None:
        self.precision = str(target.dtype)
        # Cores that share one picture wait for one another. Each picture more takes 150 MB.
        halves = target.device.type == "cpu" and torch.get_num_threads() % 2 == 0
        self.at_once = 2 if halves else 1

        def product(_: str, weight: Tensor, bias: Tensor) -> Product:
            return Linear(target.fast(weight), target.exact(bias), onednn=target.onednn, rows=_ROWS)

        config = json.loads((folder / "config.json").read_bytes())
        weights = WeightFile(folder / "model.safetensors")
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.chat = Chat(
            lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
            tokenizer.decode,
            f"{_END}\nAssistant:",
            set(tokenizer.encode(_END, add_special_tokens=False).ids),
        )
        self._decoder = Decoder(weights, config["text_config"], target)
        self._target, vision = target, weights.within("model.vision_model.")
        self._side, self._patch = (config["vision_config"][n] for n in ("image_size", "patch_size"))
        self._pooling = config["scale_factor"]
        weight, bias = pair(vision, "embeddings.patch_embedding")
        self._patches = target.exact(weight.permute(0, 2, 3, 1).flatten(1) / 127.5)
        self._positions = target.exact(vision["embeddings.position_embedding.weight"] + bias)
        depth = sum(name.endswith("layer_norm1.bias") for name in vision)
        self._layers = [Layer(vision, f"encoder.layers.{n}", target, product) for n in range(depth)]
        self._norm = Norm(*pair(vision, "post_layernorm"), target)
        self._connector = target.exact(weights["model.connector.modality_projection.proj.weight"])
        # A style question and a critique look at the same picture.
        self._look = lru_cache(16)(self._embed_picture)

    def open(self, jpegs: Sequence[bytes]) -> Tree:
        before = self._decoder.embed(self.chat.encode(_BEFORE_PICTURE))
        after = self._decoder.embed(self.chat.encode(_AFTER_PICTURE))
        return Tree(self._decoder, [torch.cat([before, self._look(jpeg), after]) for jpeg in jpegs])

    def _embed_picture(self, jpeg: bytes) -> Tensor:
        picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
        square = np.array(picture.resize((self._side, self._side), Image.Resampling.LANCZOS))
        pixels = torch.from_numpy(square).to(self._target.device) - 127.5
        x = (self._positions + _blocks(pixels, self._patch) @ self._patches.T)[None]
        for layer in self._layers:
            give_way()
            x = layer(x)
        grid = self._norm(x)[0].unflatten(0, (self._side // self._patch, -1))
        embedded: Tensor = _blocks(grid, self._pooling) @ self._connector.T
        return embedded


def _blocks(grid: Tensor, side: int) -> Tensor:
    """From (height, width, channels) to a row for each square block."""
    blocks = grid.unflatten(1, (-1, side)).unflatten(0, (-1, side)).transpose(1, 2)
    rows: Tensor = blocks.flatten(2).flatten(0, 1)
    return rows

"""Any image-text model of transformers. It takes a forward pass for each question."""

import io
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.utils import logging

from artjury.lvlm.local.chat import CONVERSATION, USER_TEXT, Chat
from artjury.lvlm.local.tree import Branch
from artjury.vision.compute import give_way
from artjury.vision.hardware import Target


class TransformersNetwork:
    largest_batch = at_once = 1

    def __init__(self, folder: Path, target: Target) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.precision = str(target.dtype)
        self.processor = AutoProcessor.from_pretrained(folder, trust_remote_code=False)
        self.model: Any = AutoModelForImageTextToText.from_pretrained(
            folder,
            dtype=target.dtype,
            use_safetensors=True,
            trust_remote_code=False,
            use_kernels=False,
        ).to(target.device)
        # Tiles of an enlarged rendition cost up to 17 times the whole picture, and show no more.
        if hasattr(self.processor.image_processor, "do_image_splitting"):
            self.processor.image_processor.do_image_splitting = False
        template = self.processor.apply_chat_template(CONVERSATION, add_generation_prompt=True)
        self._before, after = template.split(USER_TEXT)
        tokenizer, ends = self.processor.tokenizer, self.model.generation_config.eos_token_id
        self.chat = Chat(
            partial(tokenizer.encode, add_special_tokens=False),
            partial(tokenizer.decode, skip_special_tokens=True),
            after,
            {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id} - {None},
        )

    def open(self, jpegs: Sequence[bytes]) -> "Fork":
        [jpeg] = jpegs
        has_start = self._before.startswith(self.processor.tokenizer.bos_token or USER_TEXT)
        picture = self.processor(
            text=self._before,
            images=[Image.open(io.BytesIO(jpeg))],
            add_special_tokens=not has_start,
            return_tensors="pt",
        )
        return Fork(self.model, picture.to(self.model.device, self.model.dtype))


class Fork:
    """Reads one picture once. Each question continues a copy of that cache.

    Some models keep a picture's positions in themselves, so only the latest `Fork` is usable.
    """

    def __init__(self, model: Any, picture: Any) -> None:
        self._model = model
        self._trunk = model(**picture, use_cache=True).cache
        self._caches: dict[Branch, Any] = {}

    def read(self, branches: dict[Branch, list[int]], among: list[int] | None = None) -> Tensor:
        for branch in branches.keys() - self._caches.keys():
            self._caches[branch] = deepcopy(self._trunk)
        logits = torch.stack([self._read(new, self._caches[at]) for at, new in branches.items()])
        return logits[:, among] if among else logits

    def _read(self, tokens: list[int], cache: Any) -> Tensor:
        give_way()
        ids = torch.tensor([tokens], device=self._model.device)
        logits: Tensor = self._model(input_ids=ids, cache=cache, use_cache=True).logits
        return logits[0, -1].float()

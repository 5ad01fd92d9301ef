"""Many questions about many pictures, for any architecture: one question a forward pass."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor

from artjury.lvlm.local.chat import Chat
from artjury.lvlm.local.tree import Branch
from artjury.vision.compute import give_way


class Fork:
    """Reads one picture once. Each question continues a copy of that cache.

    Some models keep a picture's positions in themselves, so only the latest `Fork` is usable.
    """

    def __init__(self, chat: Chat, jpeg: bytes) -> None:
        self._model = chat.model
        self._trunk = self._model(**chat.picture(jpeg), use_cache=True).cache
        self._caches: dict[Branch, Any] = {}

    def premised(self, row: int, text: list[int]) -> "Fork":
        self._caches.clear()
        self._read(text, self._trunk)
        return self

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

"""A file of weights, read a tensor at a time so that it never stays in memory."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor


class WeightFile(Mapping[str, Tensor]):
    """The tensors whose names start with `prefix`, in fp32.

    Each has a mapping of its own, which ends with it. Every page that was read through one
    mapping of the whole file would count as resident for as long as any tensor is in use.
    """

    def __init__(self, path: Path, prefix: str = "") -> None:
        self.path, self._prefix = path, prefix

    def within(self, prefix: str) -> "WeightFile":
        return WeightFile(self.path, self._prefix + prefix)

    def mapped(self) -> dict[str, Tensor]:
        """All of them as they are stored, in one mapping. Nothing is read yet."""
        with safe_open(self.path, "pt") as file:
            return {name: file.get_tensor(self._prefix + name) for name in self._names(file)}

    def rows(self, name: str, numbers: Sequence[int]) -> Tensor:
        return self._stored(name)[torch.tensor(numbers, dtype=torch.long)].float()

    def __getitem__(self, name: str) -> Tensor:
        return self._stored(name).float()

    def __iter__(self) -> Iterator[str]:
        with safe_open(self.path, "pt") as file:
            return iter(self._names(file))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _names(self, file: safe_open) -> list[str]:
        names = file.offset_keys()
        return [name.removeprefix(self._prefix) for name in names if name.startswith(self._prefix)]

    def _stored(self, name: str) -> Tensor:
        with safe_open(self.path, "pt") as file:
            tensor: Tensor = file.get_tensor(self._prefix + name)
        return tensor

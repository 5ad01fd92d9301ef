"""Trained heads, and the safetensors file that holds them with their provenance."""

import hashlib
import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Literal, NamedTuple, Self

import torch
from pydantic import BaseModel, JsonValue
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional as F

from artjury.vision.embedder import SERVED
from artjury_contracts.evaluation import Basis
from artjury_contracts.failures import Misconfigured

SHIPPED = Path(__file__).with_name("shipped")
# Features come in this order: SigLIP2's own vector, its texture, then EfficientNet's.
MEANING, EMBEDDING = SERVED.width, 2 * SERVED.width

Kind = Literal["style", "aansps"]


class Head(NamedTuple):
    """A linear map, plus corrections that act only near their centres.

    Each part reads as many of the leading features as it has rows, or `scale` has entries.
    """

    weight: Tensor
    bias: Tensor
    scale: Tensor
    centres: Tensor
    corrections: Tensor
    familiar: Tensor = torch.tensor(0.55)
    """Corrections fade out for a picture whose nearest centre is less near than this."""

    @classmethod
    def linear(cls, weight: Tensor, bias: Tensor) -> Self:
        return cls(weight, bias, torch.ones(1), torch.zeros(0, 1), torch.zeros(0, len(bias)))

    def times(self, factor: Tensor) -> Self:
        return self._replace(
            weight=self.weight * factor,
            bias=self.bias * factor,
            corrections=self.corrections * factor,
        )

    def plus(self, linear: "Head") -> Self:
        """`linear` must read at least as many features."""
        padded = F.pad(self.weight, (0, 0, 0, len(linear.weight) - len(self.weight)))
        return self._replace(weight=padded + linear.weight, bias=self.bias + linear.bias)

    def nearness(self, features: Tensor) -> Tensor:
        """From 0 to 1, for each picture and centre."""
        seen = features[:, : len(self.scale)]
        return torch.exp(-(torch.cdist(seen * self.scale, self.centres * self.scale) ** 2))

    def __call__(self, features: Tensor) -> Tensor:
        linear = features[:, : len(self.weight)] @ self.weight + self.bias
        if not len(self.centres):
            return linear
        nearness = self.nearness(features)
        fade = torch.tanh((nearness.amax(1, keepdim=True) / self.familiar) ** 4)
        return linear + fade * (nearness @ self.corrections)

    def tensors(self, name: str) -> dict[str, Tensor]:
        return {f"{name}.{part}": tensor for part, tensor in self._asdict().items()}


class Source(BaseModel):
    """What a head was fitted to. The hash covers the labels and the names of the pictures."""

    name: str
    pictures: int
    sha256: str


class Provenance(BaseModel):
    format: Literal[1] = 1
    kind: Kind
    artjury: str = version("artjury")
    embedder: str = SERVED.name
    recipe: str
    sources: list[Source] = []
    basis: dict[str, Basis] = {}
    """The scores that the checkpoint gives."""
    branches: list[str] = []
    """Those of them that come from the paper's branches, not from the head."""
    measured: dict[str, JsonValue] = {}


class Checkpoint(NamedTuple):
    name: str
    """The file's name and the start of its hash."""
    tensors: dict[str, Tensor]
    provenance: Provenance

    def part(self, name: str) -> dict[str, Tensor]:
        return {
            key.removeprefix(f"{name}."): tensor
            for key, tensor in self.tensors.items()
            if key.startswith(f"{name}.")
        }

    def head(self, name: str) -> Head:
        return Head(**{part: tensor.float() for part, tensor in self.part(name).items()})


def save_checkpoint(path: Path, tensors: Mapping[str, Tensor], provenance: Provenance) -> None:
    """The file appears whole, so a worker never reads half of one."""
    plain = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    unfinished = path.with_name(f".{path.name}.part")
    unfinished.write_bytes(save(plain, {"artjury": provenance.model_dump_json()}))
    unfinished.replace(path)


def load_checkpoint(kind: Kind, path: Path | None = None) -> Checkpoint:
    """Without a path, the shipped one. Raises `Misconfigured` with what is wrong with the file."""
    path = path or SHIPPED / f"{kind}.safetensors"
    try:
        with safe_open(path, "pt") as file:
            written = json.loads((file.metadata() or {})["artjury"])
            tensors = {name: file.get_tensor(name).clone() for name in file.offset_keys()}
        provenance = Provenance.model_validate(written)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
    except (OSError, SafetensorError) as error:
        raise Misconfigured(f"{path} cannot be read as a checkpoint: {error}") from None
    except (KeyError, ValueError):
        raise Misconfigured(f"{path} was not written by this version's `artjury train`.") from None
    if provenance.kind != kind:
        raise Misconfigured(f"{path} is a checkpoint for {provenance.kind}, not for {kind}.")
    if provenance.embedder != SERVED.name:
        raise Misconfigured(f"{path} was fitted to {provenance.embedder}: train it again.")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise Misconfigured(f"{path} holds weights that are not finite: train it again.")
    return Checkpoint(f"{path.stem}@{digest[:12]}", tensors, provenance)

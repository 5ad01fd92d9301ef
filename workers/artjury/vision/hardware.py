"""The device that the settings name, and the number format that is fast on it."""

import os
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from artjury.settings.models import ModelSettings
from artjury.vision.onednn import has_fast_bf16, has_int8, has_onednn
from artjury_contracts.failures import Misconfigured

# CUDA reads this once, as it starts. With its default of 8 work queues, some of the JPEG decoder's
# streams share a queue with the network, and wait for it.
os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "32")


def choose_device(settings: ModelSettings) -> torch.device:
    if settings.device == "auto":
        return torch.device("cuda:0" if torch.cuda.is_available() else "cpu")
    if settings.device == "cpu":
        return torch.device("cpu")
    index, present = int(settings.device.partition(":")[2] or 0), torch.cuda.device_count()
    if index >= present:
        raise Misconfigured(
            f"The device is set to {settings.device}, but PyTorch sees {present} CUDA device(s)."
        )
    return torch.device("cuda", index)


def choose_dtype(settings: ModelSettings, device: torch.device) -> torch.dtype:
    if settings.precision == "fp32":
        return torch.float32
    if device.type == "cuda":
        return torch.float16
    return torch.bfloat16 if has_fast_bf16() else torch.float32


@dataclass(frozen=True)
class Target:
    """What a network is built for."""

    device: torch.device
    dtype: torch.dtype
    compiled: bool = False
    may_quantize: bool = False

    @cached_property
    def onednn(self) -> bool:
        return self.device.type == "cpu" and has_onednn()

    @cached_property
    def int8(self) -> bool:
        return self.may_quantize and self.onednn and has_int8()

    def fast(self, weight: Tensor) -> Tensor:
        return weight.to(self.device, self.dtype)

    def exact(self, weight: Tensor) -> Tensor:
        """A copy, since a view would keep the whole file of weights mapped."""
        return weight.to(self.device, torch.float32, copy=True)

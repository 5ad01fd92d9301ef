"""The device that the settings name, and the number format that is fast on it."""

import torch

from artjury.failures import Misconfigured
from artjury.vision.settings import ModelSettings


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
    # Without these instructions bf16 is emulated, and slower than fp32.
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32

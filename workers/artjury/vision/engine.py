"""Runs a network over renditions, in the way that suits the device."""

import io
from collections.abc import Callable, Sequence

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from artjury.vision.hardware import choose_device, choose_dtype
from artjury.vision.settings import ModelSettings


class Engine:
    def __init__(
        self, network: nn.Module, fit: Callable[[Image.Image], Image.Image], settings: ModelSettings
    ) -> None:
        self.device = choose_device(settings)
        self.batch_size = settings.batch_size or 8
        self.network = network.to(self.device, choose_dtype(settings, self.device))
        self.fit = fit

    @torch.no_grad()
    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        pictures = (self.fit(Image.open(io.BytesIO(jpeg)).convert("RGB")) for jpeg in jpegs)
        pixels = (torch.from_numpy(np.array(picture))[None] for picture in pictures)
        return torch.cat([self.network(one.to(self.device)).cpu() for one in pixels])

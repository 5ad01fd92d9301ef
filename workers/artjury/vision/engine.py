"""Runs a network over renditions, in the way that suits the device."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import structlog
from torch import Tensor

from artjury.settings.models import ModelSettings
from artjury.vision.canvas import Canvas
from artjury.vision.cpu import CpuEngine
from artjury.vision.cuda.engine import CudaEngine
from artjury.vision.hardware import Target, choose_device, choose_dtype
from artjury_contracts.failures import describe


class Engine(Protocol):
    batch_size: int
    """How many renditions a call needs to keep the device busy. It may be given any number."""

    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        """One fp32 row on the CPU for each rendition. Blocks."""


def start_engine(
    build: Callable[[Target], Callable[[Tensor], Tensor]], canvas: Canvas, settings: ModelSettings
) -> Engine:
    """`build` makes the network, which maps a batch of canvases to a row for each."""
    device = choose_device(settings)
    target = Target(
        device, choose_dtype(settings, device), may_quantize=settings.precision == "auto"
    )
    if device.type == "cpu":
        return CpuEngine(build(target), canvas, settings.batch_size)
    if settings.compile and settings.precision == "auto":
        try:
            compiled = replace(target, compiled=True)
            return CudaEngine(build(compiled), canvas, compiled, settings.batch_size)
        except Exception as error:  # No Triton, no C compiler for it, or a GPU that is too old.
            structlog.get_logger().warning("running uncompiled", cause=describe(error))
    return CudaEngine(build(target), canvas, target, settings.batch_size)

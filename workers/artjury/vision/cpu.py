"""On a CPU, each core takes whole pictures, one at a time.

Splitting every operation among the cores makes them wait for one another hundreds of times a
picture, and for long whenever a decoder has taken one of them. One picture at a time also stays
in the cache, and scores the same to the bit in any batch.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from torch import Tensor

from artjury.vision.canvas import Canvas


class CpuEngine:
    def __init__(
        self, network: Callable[[Tensor], Tensor], canvas: Canvas, batch_size: int | None
    ) -> None:
        self._network, self._canvas, self._core_threads = network, canvas, _core_threads()
        self.batch_size = batch_size or 4 * torch.get_num_threads()

    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        return torch.cat(list(self._core_threads.map(self._one, jpegs)))

    @torch.inference_mode()
    def _one(self, jpeg: bytes) -> Tensor:
        pixels = torch.empty(self._canvas.shape, dtype=torch.uint8)
        self._canvas.decode_into(jpeg, pixels.numpy())
        return self._network(pixels[None])


@cache
def _core_threads() -> ThreadPoolExecutor:
    """One thread for each core that PyTorch may use, shared by all the models of the process."""
    cores = torch.get_num_threads()
    all_started = threading.Barrier(cores)

    def keep_to_one_core(_: int) -> None:
        torch.get_num_threads()  # A thread's first call adopts the default, so get that over with.
        torch.set_num_threads(1)
        all_started.wait()

    core_threads = ThreadPoolExecutor(cores, thread_name_prefix="core")
    list(core_threads.map(keep_to_one_core, range(cores)))
    torch.set_num_threads(cores)  # The pool also changed the default for threads yet to start.
    return core_threads

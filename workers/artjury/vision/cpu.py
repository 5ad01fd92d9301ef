"""On a CPU, each core takes whole pictures, one at a time.

Splitting every operation among the cores makes them wait for one another hundreds of times a
picture, and for long whenever a decoder has taken one of them. One picture at a time also stays
in the cache, and scores the same to the bit in any batch.
"""

import ctypes
import platform
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

from artjury.vision.canvas import Canvas
from artjury.vision.compute import give_way

Result = TypeVar("Result")

_M_TOP_PAD, _M_MMAP_THRESHOLD = -2, -3


class CpuEngine:
    def __init__(
        self, network: Callable[[Tensor], Tensor], canvas: Canvas, batch_size: int | None
    ) -> None:
        _keep_freed_memory()
        cores = torch.get_num_threads()
        self._network, self._canvas, self._core_threads = network, canvas, _threads("core", cores)
        self.batch_size = batch_size or 4 * cores
        # Enough to keep the other cores busy while one takes a live picture.
        self._most_queued = 2 * cores

    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        """Live work need not wait for the end of a backfill's batch."""
        rows: list[Future[Tensor]] = []
        queued: set[Future[Tensor]] = set()
        for jpeg in jpegs:
            if len(queued) == self._most_queued:
                queued = wait(queued, return_when=FIRST_COMPLETED).not_done
                give_way()
            rows.append(self._core_threads.submit(self._one, jpeg))
            queued.add(rows[-1])
        return torch.cat([row.result() for row in rows])

    @torch.inference_mode()
    def _one(self, jpeg: bytes) -> Tensor:
        pixels = torch.empty(self._canvas.shape, dtype=torch.uint8)
        self._canvas.decode_into(jpeg, pixels.numpy())
        return self._network(pixels[None])


def side_by_side(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Runs long jobs at once, each on its share of the cores, and gives way meanwhile."""
    if len(jobs) == 1:
        return [jobs[0]()]
    running = [_threads("share", len(jobs)).submit(job) for job in jobs]
    while wait(running, timeout=0.02).not_done:
        give_way()
    return [job.result() for job in running]


def _keep_freed_memory() -> None:
    """glibc would return each picture's maps to the system, and refetching takes a sixth longer."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TOP_PAD, 64 * 2**20)
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)


@cache
def _threads(name: str, count: int) -> ThreadPoolExecutor:
    """They divide among them the cores that PyTorch may use. All models of a process share them."""
    cores = torch.get_num_threads()
    all_started = threading.Barrier(count)

    def keep_to_a_share(_: int) -> None:
        torch.get_num_threads()  # A thread's first call adopts the default, so get that over with.
        torch.set_num_threads(max(cores // count, 1))
        all_started.wait()

    threads = ThreadPoolExecutor(count, thread_name_prefix=name)
    list(threads.map(keep_to_a_share, range(count)))
    torch.set_num_threads(cores)  # The pool also changed the default for threads yet to start.
    return threads

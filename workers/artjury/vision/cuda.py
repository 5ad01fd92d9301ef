"""On a GPU, decoding, copying and computing overlap, each on a different chunk of the batch."""

import gc
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import cycle

import structlog
import torch
from torch import Tensor

from artjury.failures import ServiceDown
from artjury.vision.canvas import Canvas
from artjury.vision.settings import ModelSettings

BATCH, CHUNK = 512, 32

_DECODERS = ThreadPoolExecutor(min(os.cpu_count() or 1, 16), thread_name_prefix="decoder")


class CudaEngine:
    def __init__(
        self,
        network: Callable[[Tensor], Tensor],
        canvas: Canvas,
        device: torch.device,
        settings: ModelSettings,
    ) -> None:
        self._network, self._canvas, self._device = network, canvas, device
        self.batch_size = settings.batch_size or BATCH
        self.chunk = min(self.batch_size, CHUNK)
        self._conveyor: _Conveyor | None = None

    def warm_up(self) -> None:
        """Compile now, while a failure can still be answered by running uncompiled."""
        with torch.cuda.device(self._device):
            self._network(torch.zeros(1, *self._canvas.shape, dtype=torch.uint8, device="cuda"))

    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        return torch.cat(self._rows(jpegs)).cpu()

    def _rows(self, jpegs: Sequence[bytes]) -> list[Tensor]:
        with torch.inference_mode(), torch.cuda.device(self._device):
            while True:
                try:
                    if not self._conveyor:
                        self._conveyor = _Conveyor(self._network, self._canvas, self.chunk)
                    return self._conveyor.run(jpegs)
                except torch.OutOfMemoryError:
                    self._conveyor = None
                # Only out here does the traceback no longer hold the memory.
                self._shrink()

    def _shrink(self) -> None:
        gc.collect()
        torch.cuda.empty_cache()
        if self.chunk == 1:
            raise ServiceDown(f"{self._device} has too little free memory for even one picture.")
        self.chunk //= 2
        structlog.get_logger().warning("out of GPU memory", pictures_at_a_time=self.chunk)


class _Tray:
    """Carries one chunk from the decoders to the GPU."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.pinned = torch.empty(shape, dtype=torch.uint8, pin_memory=True)
        self.arrived = torch.empty(shape, dtype=torch.uint8, device="cuda")
        self.emptied = torch.cuda.Event(blocking=True)
        self.painting: list[Future[None]] = []


class _Conveyor:
    def __init__(self, network: Callable[[Tensor], Tensor], canvas: Canvas, chunk: int) -> None:
        self._network, self._canvas, self._chunk = network, canvas, chunk
        self._trays = [_Tray((chunk, *canvas.shape)) for _ in range(4)]
        self._input = torch.zeros_like(self._trays[0].arrived)
        self._copying, self._capturing = torch.cuda.Stream(), torch.cuda.Stream()
        self._pool = torch.cuda.graph_pool_handle()
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def run(self, jpegs: Sequence[bytes]) -> list[Tensor]:
        rows = []
        filling: deque[_Tray] = deque()
        try:
            for start, tray in zip(range(0, len(jpegs), self._chunk), cycle(self._trays)):
                self._fill(tray, jpegs[start : start + self._chunk])
                filling.append(tray)
                if len(filling) == 2:
                    rows.append(self._send(filling.popleft()))
            rows += [self._send(tray) for tray in filling]
        finally:
            # After a failure, no decoder may go on painting on a tray of the next batch.
            wait([future for tray in self._trays for future in tray.painting])
        return rows

    def _fill(self, tray: _Tray, jpegs: Sequence[bytes]) -> None:
        tray.emptied.synchronize()
        tray.painting = [
            _DECODERS.submit(self._canvas.paint, jpeg, pixels)
            for jpeg, pixels in zip(jpegs, tray.pinned.numpy(), strict=False)
        ]

    def _send(self, tray: _Tray) -> Tensor:
        count = len([future.result() for future in tray.painting])
        graph, output = self._graph(count)
        with torch.cuda.stream(self._copying):
            tray.arrived[:count].copy_(tray.pinned[:count], non_blocking=True)
        torch.cuda.current_stream().wait_stream(self._copying)
        self._input[:count] = tray.arrived[:count]
        tray.emptied.record()
        graph.replay()
        return output[:count].clone()

    def _graph(self, count: int) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        """The network at one of three sizes, as one launch, which leaves the GIL to the decoders."""
        size = min(size for size in (1, self._chunk // 4, self._chunk) if size >= count)
        if size not in self._graphs:
            self._network(self._input[:size])  # Libraries set themselves up on their first call.
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._pool, self._capturing, "thread_local"):
                output = self._network(self._input[:size])
            self._graphs[size] = graph, output
        return self._graphs[size]

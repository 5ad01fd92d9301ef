"""On a GPU, decoding, copying and computing overlap, each on a different chunk of the batch."""

import gc
import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property
from itertools import cycle

import structlog
import torch
from torch import Tensor

from artjury.vision.canvas import Canvas
from artjury.vision.hardware import Target
from artjury_contracts.failures import ServiceDown

# A call fills and drains the overlap once, so it should hold many chunks.
BATCH = 1024

# More threads than this only queue for the GIL.
_DECODERS = ThreadPoolExecutor(min(os.cpu_count() or 1, 12), thread_name_prefix="decoder")


class CudaEngine:
    def __init__(
        self,
        network: Callable[[Tensor], Tensor],
        canvas: Canvas,
        target: Target,
        batch_size: int | None,
    ) -> None:
        self._network, self._canvas, self._device = network, canvas, target.device
        self.batch_size = batch_size or BATCH
        self.chunk = self._most = min(self.batch_size, 128 if target.compiled else 32)
        self._pipeline: _GpuPipeline | None = None
        self.decodes_on_gpu = False
        if target.compiled:
            self._compile()

    def run(self, jpegs: Sequence[bytes]) -> Tensor:
        return torch.cat(self._rows(jpegs)).cpu()

    def _compile(self) -> None:
        """Now, while a failure can still be answered by running uncompiled."""
        from artjury.vision.cuda import nvjpeg

        with torch.cuda.device(self._device):
            self._network(torch.zeros(1, *self._canvas.shape, dtype=torch.uint8, device="cuda"))
            self.decodes_on_gpu = not self._canvas.stretch and nvjpeg.works(self._canvas)

    def _rows(self, jpegs: Sequence[bytes]) -> list[Tensor]:
        with torch.inference_mode(), torch.cuda.device(self._device):
            while True:
                try:
                    self._pipeline = self._pipeline or _GpuPipeline(
                        self._network, self._canvas, self.chunk, self.decodes_on_gpu
                    )
                    return self._pipeline.run(jpegs)
                except torch.OutOfMemoryError:
                    self._pipeline = None
                    torch.cuda.synchronize()
                self._shrink()  # Only out here does the traceback no longer hold the memory.

    def _shrink(self) -> None:
        gc.collect()
        torch.cuda.empty_cache()
        if self.chunk == 1:
            self.chunk = self._most  # Something else holds the memory, and may let it go.
            raise ServiceDown(f"{self._device} has too little free memory for even one picture.")
        self.chunk //= 2
        structlog.get_logger().warning("out of GPU memory", pictures_at_a_time=self.chunk)


class _Buffer:
    """Carries one chunk from the decoders to the network."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.canvases = torch.empty(shape, dtype=torch.uint8, device="cuda")
        self.emptied = torch.cuda.Event(blocking=True)
        self.count = 0
        self.decoded: list[Tensor] = []
        self.decoding: dict[int, Future[None]] = {}

    @cached_property
    def pinned(self) -> Tensor:
        return torch.empty(self.canvases.shape, dtype=torch.uint8, pin_memory=True)


class _GpuPipeline:
    def __init__(
        self, network: Callable[[Tensor], Tensor], canvas: Canvas, chunk: int, decodes_on_gpu: bool
    ) -> None:
        self._network, self._canvas = network, canvas
        self._chunk, self._decodes_on_gpu = chunk, decodes_on_gpu
        self._buffers = [_Buffer((chunk, *canvas.shape)) for _ in range(2)]
        self._input = torch.zeros_like(self._buffers[0].canvases)
        self._loading, self._capturing = torch.cuda.Stream(priority=-1), torch.cuda.Stream()
        self._pool = torch.cuda.graph_pool_handle()
        self._graphs: dict[int, tuple[torch.cuda.CUDAGraph, Tensor]] = {}
        torch.cuda.synchronize()  # The buffers' memory may just have been in use on another stream.

    def run(self, jpegs: Sequence[bytes]) -> list[Tensor]:
        rows = []
        filling: deque[_Buffer] = deque()
        try:
            for start, buffer in zip(range(0, len(jpegs), self._chunk), cycle(self._buffers)):
                self._fill(buffer, jpegs[start : start + self._chunk])
                filling.append(buffer)
                # Pillow's threads get the next chunk before this thread waits for them.
                while len(filling) > bool(buffer.decoding):
                    rows.append(self._send(filling.popleft()))
            return rows + [self._send(buffer) for buffer in filling]
        finally:
            # After a failure, no decoder may go on decoding into a buffer of the next batch.
            wait([future for buffer in self._buffers for future in buffer.decoding.values()])
            self._loading.synchronize()

    def _fill(self, buffer: _Buffer, jpegs: Sequence[bytes]) -> None:
        buffer.emptied.synchronize()
        taken = {}
        if self._decodes_on_gpu:
            from artjury.vision.cuda import nvjpeg

            taken = {i: jpeg for i, jpeg in enumerate(jpegs) if nvjpeg.takes(self._canvas, jpeg)}
        buffer.count = len(jpegs)
        buffer.decoding = {
            i: _DECODERS.submit(self._canvas.decode_into, jpeg, buffer.pinned[i].numpy())
            for i, jpeg in enumerate(jpegs)
            if i not in taken
        }
        if taken:
            with torch.cuda.stream(self._loading):
                buffer.decoded = nvjpeg.decode_into(taken, buffer.canvases)

    def _send(self, buffer: _Buffer) -> Tensor:
        graph, output = self._graph(buffer.count)
        with torch.cuda.stream(self._loading):
            for i, future in buffer.decoding.items():
                future.result()
                buffer.canvases[i].copy_(buffer.pinned[i], non_blocking=True)
        torch.cuda.current_stream().wait_stream(self._loading)
        self._input[: buffer.count] = buffer.canvases[: buffer.count]
        buffer.emptied.record()
        graph.replay()
        return output[: buffer.count].clone()

    def _graph(self, count: int) -> tuple[torch.cuda.CUDAGraph, Tensor]:
        """The network at one of three sizes, as one launch that leaves the GIL to the decoders."""
        size = min(size for size in (1, self._chunk // 4, self._chunk) if size >= count)
        if size not in self._graphs:
            self._network(self._input[:size])  # Libraries set themselves up on their first call.
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, self._pool, self._capturing, "thread_local"):
                output = self._network(self._input[:size])
            self._graphs[size] = graph, output
        return self._graphs[size]

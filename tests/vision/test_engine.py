import io
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from PIL import Image

from artjury.settings.models import ModelSettings
from artjury.vision.canvas import Canvas
from artjury.vision.engine import start_engine
from artjury.vision.hardware import choose_device, choose_dtype
from artjury_contracts.failures import Misconfigured, ServiceDown

CANVAS = Canvas(128, Image.Resampling.BILINEAR, stretch=False)
CPU = ModelSettings(device="cpu")

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
everywhere = pytest.mark.parametrize(
    "settings",
    [
        pytest.param(CPU, id="cpu"),
        pytest.param(ModelSettings(compile=False), marks=needs_cuda, id="cuda"),
        pytest.param(ModelSettings(compile=True), marks=needs_cuda, id="cuda-compiled"),
    ],
)


def greys(levels):
    """Every third needs resizing, so a GPU's own decoder and Pillow share each chunk."""
    jpegs = []
    for level in levels:
        size = (128, 96) if level % 3 else (64, 48)
        Image.new("RGB", size, (level,) * 3).save(file := io.BytesIO(), "JPEG", quality=95)
        jpegs.append(file.getvalue())
    return jpegs


def corners(pixels):
    return pixels[:, ::127, 0, 0].float()


@everywhere
def test_rows_come_in_input_order_at_any_batch_size(settings):
    engine = start_engine(lambda _: corners, CANVAS, settings)
    for count in (1, 2, 9, 33, 700):
        levels = [(count + 7 * i) % 256 for i in range(count)]
        assert engine.run(greys(levels)).tolist() == [[level, 0] for level in levels]


@everywhere
def test_a_damaged_rendition_fails_its_batch_and_spoils_no_later_one(settings):
    engine = start_engine(lambda _: corners, CANVAS, settings)
    jpegs = greys(range(200))
    with pytest.raises(OSError, match="truncated"):
        engine.run([*jpegs[:40], jpegs[1][:-60], *jpegs])
    assert engine.run(jpegs[::-1])[:, 0].tolist() == list(range(200))[::-1]


def test_every_core_takes_a_picture_and_other_threads_keep_all_the_cores():
    cores = torch.get_num_threads()
    together = threading.Barrier(cores, timeout=30)

    def threads(_):
        together.wait()
        return torch.tensor([torch.get_num_threads()])

    assert start_engine(lambda _: threads, CANVAS, CPU).run(greys(range(cores))).max() == 1
    with ThreadPoolExecutor() as later:
        assert later.submit(torch.get_num_threads).result() == cores


def test_a_torch_that_cannot_tell_whether_bf16_is_fast_runs_in_fp32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    assert choose_dtype(CPU, choose_device(CPU)) == torch.float32


def test_a_missing_gpu_is_named():
    with pytest.raises(Misconfigured, match="cuda:63, but PyTorch sees"):
        choose_device(ModelSettings(device="cuda:63"))


@needs_cuda
def test_a_failure_to_compile_leaves_the_uncompiled_network():
    def build(target):
        if target.compiled:
            raise RuntimeError("Failed to find C compiler")
        return corners

    assert start_engine(build, CANVAS, ModelSettings(compile=True)).run(greys([5]))[0, 0] == 5


@needs_cuda
def test_running_out_of_memory_shrinks_the_chunk_until_one_picture_is_too_much():
    total = torch.cuda.mem_get_info()[1]

    def needing(share):
        def network(pixels):
            pixels.new_empty(int(total * share) * len(pixels))
            return corners(pixels)

        return start_engine(lambda _: network, CANVAS, ModelSettings())

    assert needing(1 / 24).run(greys(range(100)))[:, 0].tolist() == list(range(100))
    with pytest.raises(ServiceDown, match="too little free memory"):
        needing(2).run(greys([1]))

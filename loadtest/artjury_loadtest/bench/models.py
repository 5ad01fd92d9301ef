"""The style model, and both models through the real stages, on the best device that there is."""

import asyncio
import io
import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from PIL import Image
from transformers import SiglipVisionModel

from artjury.aansps.network import Trunk, pretrained_weights, to_input
from artjury.aeki.anchor import StyleModel
from artjury.runtime.logs import configure_logs
from artjury.service.batch_run import run_uploads
from artjury.settings.load import load_settings
from artjury.stages.resources import Resources
from artjury.vision.embedder import SERVED
from artjury_contracts.upload import Upload
from artjury_loadtest.bench.pictures import renditions
from artjury_loadtest.bench.race import Row, race


def models() -> list[Row]:
    """The peer is spared decoding: its input is ready on the device."""
    gpu = torch.cuda.is_available()
    device, where = ("cuda", torch.cuda.get_device_name()) if gpu else ("cpu", "the CPU")
    batch, count = (64, 2048) if gpu else (2, 24)
    jpegs = renditions(min(count, 64))
    tower = SiglipVisionModel.from_pretrained(SERVED.folder(), use_kernels=False)
    trunk = Trunk(pretrained_weights()).eval()
    for network in (tower, trunk):
        torch.nn.Module.to(network, device)
    small = torch.randn(batch, 3, SERVED.side, SERVED.side, device=device)
    large = torch.stack([to_input(Image.open(io.BytesIO(jpegs[0])))] * batch).to(device)
    style = StyleModel.load(load_settings().models)

    @torch.inference_mode()
    def plain(*, both: bool) -> int:
        pooled = tower(small).pooler_output
        return len((trunk(large).mean((2, 3)) if both else pooled).cpu())

    rates = race(
        {
            "ours": lambda: len(style.predict((jpegs * style.batch_size)[: style.batch_size])),
            "style": lambda: plain(both=False),
            "both": lambda: plain(both=True),
        }
    )
    peer, target = f"Eager fp32, batch {batch}", 3 if gpu else None
    staged = asyncio.run(_through_the_stages(jpegs, count))
    return [
        Row(f"`style` on {where}", rates["ours"], peer, rates["style"], target),
        Row(f"Both models through the stages, on {where}", staged, peer, rates["both"], target),
    ]


async def _through_the_stages(jpegs: list[bytes], count: int) -> float:
    """Loading cancels out of the difference between a long run and the second of two short ones."""
    configure_logs("text", logging.ERROR)
    seconds = []
    for size in (count // 4, count // 4, count):
        with TemporaryDirectory() as folder:
            paths = [Path(folder, f"{number}.jpg") for number in range(size)]
            for number, path in enumerate(paths):
                path.write_bytes(jpegs[number % len(jpegs)])
            settings = load_settings(lvlm={"provider": "none"}, intake={"root": folder})
            alone = settings.without_servers().model_copy(update={"data_dir": Path(folder, "data")})
            uploads = [Upload(id=path.name, image=path.name) for path in paths]
            start = time.perf_counter()
            async with Resources(alone) as resources:
                await run_uploads(resources, uploads, lambda *_: None)
            seconds.append(time.perf_counter() - start)
    return (count - count // 4) / (seconds[2] - seconds[1])

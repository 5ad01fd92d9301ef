"""AANSPS from renditions, beside the paper's network. Both have random weights: no download."""

import io
from collections.abc import Callable
from copy import deepcopy

import torch
from PIL import Image

from artjury.aansps.backbone import Backbone
from artjury.aansps.network import Branches, Network, Trunk, to_input
from artjury.aansps.scorer import Scorer
from artjury.settings.models import ModelSettings
from artjury.vision.checkpoint import EMBEDDING, MEANING, load_checkpoint
from artjury.vision.embedder import SERVED
from artjury_contracts.messages import Embedding
from artjury_loadtest.bench.pictures import renditions
from artjury_loadtest.bench.race import Row, Skipped, race

LAYOUTS = {"NCHW": torch.contiguous_format, "channels-last": torch.channels_last}


def on_cpu() -> list[Row]:
    network = _network()
    sides = {
        f"{layout}, batch {batch}": _theirs(network, "cpu", layout, batch, 4 // batch)
        for layout in LAYOUTS
        for batch in (1, 4)
    }
    rates = race({"ours": _ours(network, ModelSettings(device="cpu"), 4), **sides})
    best = max(sides, key=rates.__getitem__)
    return [Row("AANSPS on the CPU", rates["ours"], f"Eager fp32, {best}", rates[best], target=3)]


def on_gpu() -> list[Row]:
    if not torch.cuda.is_available():
        raise Skipped("there is no CUDA device")
    network = _network()
    ours = {
        "as a worker runs it": _ours(network, ModelSettings(compile=True), 4),
        "uncompiled": _ours(network, ModelSettings(), 4),
    }
    theirs = {layout: _theirs(network, "cuda", layout, 64, 8) for layout in LAYOUTS}
    rates = race(ours | theirs)
    best, gpu = max(theirs, key=rates.__getitem__), torch.cuda.get_device_name()
    peer = f"Eager fp32, {best}, batch 64"
    return [
        Row(f"AANSPS on {gpu}, {way}", rates[way], peer, rates[best], target)
        for way, target in zip(ours, (4, None), strict=True)
    ]


def _network() -> Network:
    """Batch norms get real statistics, or the maps would fade to zeros, which can run faster."""
    torch.manual_seed(0)
    network = Network(Trunk(), Branches()).requires_grad_(False)
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    network(_inputs(2))
    return network.eval()


def _inputs(count: int) -> torch.Tensor:
    return torch.stack([to_input(Image.open(io.BytesIO(jpeg))) for jpeg in renditions(count)])


def _ours(network: Network, settings: ModelSettings, batches: int) -> Callable[[], int]:
    """What the score stage calls: from JPEG bytes to validated results, with the shipped heads."""
    backbone = Backbone.load(settings, network.trunk.net.state_dict())
    scorer = Scorer(load_checkpoint("aansps"), backbone)
    size, pictures = scorer.batch_size, renditions(16)
    jpegs = [pictures[i % len(pictures)] for i in range(size)]
    vector = (torch.randn(EMBEDDING) / MEANING**0.5).half().numpy().tobytes()
    embeddings = [Embedding(model=SERVED.name, vector=vector)] * size
    return lambda: sum(len(scorer.score(jpegs, embeddings, [None] * size)) for _ in range(batches))


def _theirs(
    network: Network, device: str, layout: str, batch: int, batches: int
) -> Callable[[], int]:
    """The peer is spared decoding: its input is ready on the device."""
    peer = deepcopy(network).to(device, memory_format=LAYOUTS[layout])  # type: ignore[call-overload]
    inputs = torch.cat([_inputs(1)] * batch).to(device, memory_format=LAYOUTS[layout])

    @torch.inference_mode()
    def run() -> int:
        with torch.backends.cudnn.flags(enabled=True, benchmark=True):
            return len(torch.cat([peer(inputs) for _ in range(batches)]).cpu())

    return run

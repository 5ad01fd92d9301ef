"""`python -m artjury.lvlm.local.calibrate PICTURE...` rewrites the scales of its int8 layers."""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file

from artjury.lvlm.local.model import INPUTS, folder_of
from artjury.lvlm.local.smolvlm import SmolVlm
from artjury.pictures.rendition import render
from artjury.vision.calibrate import inputs_of
from artjury.vision.hardware import Target

if __name__ == "__main__":
    network = SmolVlm(folder_of(None), {}, Target(torch.device("cpu"), torch.float32))
    jpegs = [render(Path(name)).jpeg for name in sys.argv[1:]]
    save_file(inputs_of(network.products, lambda: network.open(jpegs)), INPUTS)

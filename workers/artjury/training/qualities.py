"""Rebuilds the jury's directions from `qualities.toml`: `python -m artjury.training.qualities`."""

import tomllib
from importlib.resources import files

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.jury.components import QUALITIES
from artjury.training.text_tower import Embed, load_text_tower
from artjury.vision.embedder import SERVED


def directions(embed: Embed) -> Tensor:
    """(qualities, 768)."""
    written = tomllib.loads(files(__package__).joinpath("qualities.toml").read_text("utf-8"))
    ends = [
        embed([frame.format(pair[end]) for pair in pairs for frame in written["frames"]]).mean(0)
        for pairs in written["pairs"].values()
        for end in (0, 1)
    ]
    return F.normalize(torch.stack(ends[::2]) - torch.stack(ends[1::2]))


if __name__ == "__main__":
    np.savez(QUALITIES, model=SERVED.name, directions=directions(load_text_tower()).half().numpy())

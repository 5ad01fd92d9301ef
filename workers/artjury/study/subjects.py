"""`python -m artjury.study.subjects` rewrites the vectors of the subjects that can be named."""

import torch
from safetensors.torch import save_file
from torch.nn import functional as F

from artjury.lvlm.local.subjects import SUBJECTS, VECTORS
from artjury.training.text_tower import Embed, load_text_tower
from artjury.vision.embedder import SERVED

_FRAMES = "a painting of {}.", "a drawing of {}."


def save_subjects(embed: Embed) -> None:
    framed = [embed([frame.format(subject) for subject in SUBJECTS]) for frame in _FRAMES]
    vectors = F.normalize(torch.stack(framed).mean(0))
    save_file({"subjects": vectors.half()}, VECTORS, {"model": SERVED.name})


if __name__ == "__main__":
    save_subjects(load_text_tower())

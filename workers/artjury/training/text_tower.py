"""SigLIP2's text tower. Only training needs it."""

from collections.abc import Callable, Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.vision.embedder import SERVED

Embed = Callable[[Sequence[str]], Tensor]


@cache
def load_text_tower() -> Embed:
    from transformers import AutoTokenizer, SiglipTextModel, logging

    logging.set_verbosity_error()  # It would list every weight of the vision tower as unused.
    tokenizer = AutoTokenizer.from_pretrained(SERVED.folder())
    model = SiglipTextModel.from_pretrained(SERVED.folder(), use_kernels=False)

    @torch.no_grad()
    def embed(texts: Sequence[str]) -> Tensor:
        # SigLIP2 was trained on lower case, padded to exactly 64 tokens.
        lower = [text.lower() for text in texts]
        tokens = tokenizer(lower, padding="max_length", max_length=64, return_tensors="pt")
        batches = [model(input_ids=ids).pooler_output for ids in tokens.input_ids.split(16)]
        return F.normalize(torch.cat(batches))

    return embed

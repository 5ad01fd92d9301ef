"""Fits the four heads of the picture flags."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from torch import Tensor
from torch.nn import functional as F

from artjury.screening.cues import MARKS, SHARPNESS, SURROUND, Floats, cues, decode
from artjury.screening.heads import KINDS, inputs
from artjury.training.features import Extractor, View
from artjury.training.screening.corpus import Corpus, Entry, embeddings_of, views
from artjury.training.screening.phrases import text_embeddings
from artjury_contracts.flags import FlagKind

_HIDDEN = 16
# How far the embedding's own part of each head may grow. Its values are about 0.03.
_EMBEDDING_SCALE = 12.0
_DECAY = 1.0

_CUES = SURROUND.stop
_FRAME_LEAD, _OTHER_LEAD = slice(_CUES, _CUES + 1), slice(_CUES + 1, _CUES + 2)
_EMBEDDING = slice(_CUES + 2, None)
# A head that read more would learn how each source saves its files.
_READS: dict[FlagKind, list[slice]] = {
    "not_artwork": [_OTHER_LEAD, _EMBEDDING],
    "blank": [MARKS],
    "blurred": [SHARPNESS, MARKS, SURROUND],
    "framed": [SURROUND, _FRAME_LEAD, _EMBEDDING],
}


def train_screening(folder: Path, out: Path, extractor: Extractor) -> None:
    corpus, texts = Corpus(folder), text_embeddings(extractor.texts)
    seen, measured = corpus.to_fit(), corpus.to_fit_by_pixels()
    embeddings = embeddings_of(seen, extractor)
    found = {view: cues(decode(view.jpeg())) for view in dict.fromkeys(views(seen + measured))}
    weights = fit_heads(seen, embeddings, measured, found, texts)
    safetensors.numpy.save_file(weights, out)


def fit_heads(
    seen: list[Entry],
    embeddings: Floats,
    measured: list[Entry],
    found: Mapping[View, Floats],
    texts: Floats,
) -> dict[str, NDArray[np.floating]]:
    """Only the `seen` entries have embeddings. `found` has the cues of the `measured` ones too."""

    def rows(entries: list[Entry], embeddings: Floats) -> Tensor:
        return torch.tensor(inputs(np.stack([found[e.view] for e in entries]), embeddings, texts))

    none = np.zeros((len(measured), embeddings.shape[1]), np.float32)
    with_embedding, without = (seen, rows(seen, embeddings)), (measured, rows(measured, none))
    heads = []
    for kind in KINDS:
        entries, x = with_embedding if _EMBEDDING in _READS[kind] else without
        scales = torch.zeros(x.shape[1])
        for part in _READS[kind]:
            scales[part] = _EMBEDDING_SCALE if part == _EMBEDDING else 1 / x[:, part].std(0)
        heads.append(_fit_head(x, torch.tensor([e.kind == kind for e in entries]).float(), scales))
    parts = {name: [head[name].numpy() for head in heads] for name in heads[0]}
    art = [entry.kind is None for entry in seen]
    return {
        "hidden": np.hstack(parts["hidden"]),
        "hidden_bias": np.hstack(parts["hidden_bias"]),
        "out": np.ascontiguousarray(block_diag(*parts["out"]).T),
        "direct": np.stack(parts["direct"], 1),
        "bias": np.stack(parts["bias"]),
        "texts": texts.astype(np.float16),
        "centre": embeddings[art, : texts.shape[-1]].mean(0),
    }


def _fit_head(x: Tensor, y: Tensor, scales: Tensor) -> dict[str, Tensor]:
    """Logistic regression beside one hidden layer. An input with a scale of 0 is not read."""
    mean = x.mean(0)
    z = ((x - mean) * scales)[:, : max(int(scales.nonzero().max()) + 1, _CUES)].contiguous()
    generator = torch.Generator().manual_seed(0)
    hidden = 0.2 * torch.randn(_CUES, _HIDDEN, generator=generator)
    out = 0.2 * torch.randn(_HIDDEN, generator=generator)
    direct, hidden_bias, bias = torch.zeros(z.shape[1]), torch.zeros(_HIDDEN), torch.zeros(())
    fitted = [part.requires_grad_() for part in (hidden, out, direct, hidden_bias, bias)]
    search = torch.optim.LBFGS(fitted, max_iter=200, history_size=20, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        search.zero_grad()
        logits = F.relu(z[:, :_CUES] @ hidden + hidden_bias) @ out + z @ direct + bias
        size = sum(part.square().sum() for part in (hidden, out, direct))
        total = F.binary_cross_entropy_with_logits(logits, y, reduction="sum") + _DECAY / 2 * size
        total.backward()
        return total

    search.step(loss)
    with torch.no_grad():
        hidden = hidden * scales[:_CUES, None]
        direct = F.pad(direct, (0, len(scales) - len(direct))) * scales
        return {
            "hidden": hidden,
            "hidden_bias": hidden_bias - mean[:_CUES] @ hidden,
            "out": out.detach(),
            "direct": direct,
            "bias": bias - mean @ direct,
        }

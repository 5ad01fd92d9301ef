"""The shipped total: fitted to few ratings, and meant for paintings unlike the rated ones."""

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.checkpoint import EMBEDDING, MEANING, Head
from artjury.training.ridge import levelling

# Shares of SigLIP2's vector and of its texture.
_MIX = (2 / 3, 1 / 3)
# Heavier than the rated works alone would choose, for the sake of other collections.
_PENALTY = 1.3
# How fast a correction falls with distance, and how much of a miss is put down to the raters.
_FALL_OFF, _NOISE = 0.6, 0.18


def fit_total(rated: Tensor, totals: Tensor, prompt: Tensor, unrated: Tensor) -> Head:
    """Ratings and the text prompt have an equal say, as measured on the varied `unrated` works.

    What that blend gets wrong on the rated works is corrected near them only. Far from them a
    correction would be a guess, and the blend carries over better than either of its halves.
    """
    factors, eye = levelling(unrated, _MIX), torch.eye(len(rated))
    x, y = (rated - rated.mean(0)) * factors, totals - totals.mean()
    learnt = factors * (x.T @ torch.linalg.solve(x @ x.T + _PENALTY * eye, y))
    prompt = F.pad(prompt, (0, EMBEDDING - MEANING))
    blend = learnt / (unrated @ learnt).std() + prompt / (unrated @ prompt).std()
    along = (rated - rated.mean(0)) @ blend
    weight = blend * (along @ y) / (along @ along)
    head = Head.linear(weight[:, None], (totals - rated @ weight).mean(0, keepdim=True))
    misses = totals[:, None] - head(rated)
    head = head._replace(scale=factors * _FALL_OFF**0.5, centres=rated.half().float())
    return head._replace(
        corrections=torch.linalg.solve(head.nearness(rated) + _NOISE * eye, misses)
    )

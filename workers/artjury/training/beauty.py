"""The shipped total: fitted to few ratings, and meant for paintings unlike the rated ones."""

import torch
from torch import Tensor

from artjury.checkpoint import MEANING, Head
from artjury.training.ridge import ridge

# Between unit vectors. A correction falls to a third at a cosine of 0.9 from its painting.
_REACH = 5**0.5
_NOISE = 0.2


def fit_total(rated: Tensor, totals: Tensor, prompt: Tensor, unrated: Tensor) -> Head:
    """Ratings and the text prompt have an equal say, as measured on the varied `unrated` works.

    What that blend gets wrong on the rated works is corrected near them only. Far from them a
    correction would be a guess, and the blend carries over better than either half.
    """
    rated, unrated = rated[:, :MEANING], unrated[:, :MEANING]
    learnt = ridge(rated / rated.var(0).sum().sqrt(), totals[:, None]).weight[:, 0]
    blend = learnt / (unrated @ learnt).std() + prompt / (unrated @ prompt).std()
    line = torch.stack([rated @ blend, torch.ones(len(rated))], 1)
    slope, intercept = torch.linalg.solve(line.T @ line, line.T @ totals)
    head = Head.linear(slope * blend[:, None], intercept[None])
    misses = totals[:, None] - head(rated)
    head = head._replace(scale=torch.full([MEANING], _REACH), centres=rated.half().float())
    nearness = head.nearness(rated) + _NOISE * torch.eye(len(rated))
    return head._replace(corrections=torch.linalg.solve(nearness, misses))

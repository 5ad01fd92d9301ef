"""The shipped total: fitted to few ratings, and meant for paintings unlike the rated ones."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.training.classes import FOLDS
from artjury.training.ridge import levelling, ridge
from artjury.training.teacher import MIX, imitation
from artjury.vision.checkpoint import EMBEDDING, Head

# A correction's choices: the share of the texture in a distance, how fast it falls with that
# distance, and how much of a miss is put down to the raters.
_TEXTURES, _FALL_OFFS, _NOISES = (0.1, 0.3, 0.5), (0.2, 0.4, 0.8), (0.06, 0.18, 0.54)


class Background(NamedTuple):
    """What text and varied paintings teach, before any rating is seen."""

    unrated: Tensor
    imitation: Tensor
    teachers_factors: Tensor
    prompt: Tensor

    @classmethod
    def of(cls, unrated: Tensor, prompt: Tensor) -> Self:
        """From (works, views, both embeddings), and the teacher's direction from text."""
        served, teachers = unrated[:, 0].tensor_split([EMBEDDING], 1)
        factors = levelling(teachers, MIX, len(prompt))
        return cls(served, imitation(unrated), factors, F.pad(prompt, (0, len(prompt))))


class _Reach(NamedTuple):
    scale: Tensor
    noise: float


def fit_total(rated: Tensor, totals: Tensor, background: Background) -> Head:
    """`rated` is (works, views, both embeddings). Only these works choose the corrections' reach.

    What the blend gets wrong on the rated works is corrected near them only. Far from them a
    correction would be a guess, and the blend carries over better than either of its halves.
    """
    levels = [levelling(background.unrated, (1 - texture, texture)) for texture in _TEXTURES]
    reaches = [
        _Reach(factors * fall_off**0.5, noise)
        for factors, fall_off, noise in product(levels, _FALL_OFFS, _NOISES)
    ]
    errors = torch.zeros(len(reaches))
    for fold in range(FOLDS):
        held = torch.arange(len(rated)) % FOLDS == fold
        corrected = _corrector(rated[~held], totals[~held], background)
        guesses = torch.stack([corrected(reach)(rated[held, 0])[:, 0] for reach in reaches])
        errors += ((guesses - totals[held]) ** 2).sum(1)
    return _corrector(rated, totals, background)(reaches[errors.argmin()])


def _corrector(rated: Tensor, totals: Tensor, background: Background) -> Callable[[_Reach], Head]:
    blend = _blend(rated, totals, background)
    seen = rated.flatten(0, 1)[:, :EMBEDDING].half().float()
    misses = totals.repeat_interleave(rated.shape[1])[:, None] - blend(seen)

    def corrected(reach: _Reach) -> Head:
        head = blend._replace(scale=reach.scale, centres=seen)
        kernel = head.nearness(seen) + reach.noise * torch.eye(len(seen))
        return head._replace(corrections=torch.linalg.solve(kernel, misses))

    return corrected


def _blend(rated: Tensor, totals: Tensor, background: Background) -> Head:
    """The teacher's fit to the ratings and its prompt have an equal say on the unrated works."""
    served, teachers = rated.mean(1).tensor_split([EMBEDDING], 1)
    factors = background.teachers_factors
    learnt = factors * ridge(teachers * factors, totals[:, None]).weight[:, 0]
    voices = background.imitation @ torch.stack([learnt, background.prompt], 1)
    blend = (voices / (background.unrated @ voices).std(0)).sum(1)
    along = (served - served.mean(0)) @ blend
    weight = blend * (along @ totals) / (along @ along)
    return Head.linear(weight[:, None], (totals - served @ weight).mean(0, keepdim=True))

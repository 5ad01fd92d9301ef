"""The shipped total: fitted to few ratings, and meant for paintings unlike the rated ones."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import torch
from scipy.stats import rankdata
from torch import Tensor
from torch.nn import functional as F

from artjury.training.classes import FOLDS
from artjury.training.prompts import IDEAS
from artjury.training.ridge import levelling, ridge
from artjury.vision.checkpoint import Head

# What an idea may weigh, beside a weight of 1 for what the ratings teach.
_WEIGHTS = (0.0, 0.5, 1.0, 1.5)
# Atmosphere weighs this share of the spread of all the rest. It was found on three further
# collections of rated paintings, where it raised the agreement with people.
_ATMOSPHERE = 0.7
# Shares of the embedding's own vector and of its texture.
_MIX = (2 / 3, 1 / 3)
# A correction's choices: the share of the texture in a distance, how fast it falls with that
# distance, and how much of a miss is put down to the raters.
_TEXTURES, _FALL_OFFS, _NOISES = (0.1, 0.3, 0.5), (0.2, 0.4, 0.8), (0.06, 0.18, 0.54)
# Corrections teach one audience's taste. They act in full only on a picture that is this much
# nearer to a rated work than the usual painting is.
_FAMILIAR = 1.4


class Rated(NamedTuple):
    embeddings: Tensor
    marks: Tensor

    def where(self, chosen: Tensor) -> "Rated":
        return Rated(self.embeddings[chosen], self.marks[chosen])


class _Reach(NamedTuple):
    scale: Tensor
    noise: float


def standardised(directions: Tensor, unrated: Tensor) -> Tensor:
    """Each column then has a spread of one on varied paintings, so that weights compare."""
    padded = F.pad(directions, (0, 0, 0, unrated.shape[1] - len(directions)))
    return padded / (unrated @ padded).std(0)


def choose_weights(
    rated: Rated, trials: Sequence[tuple[Rated, Rated]], ideas: Tensor, unrated: Tensor
) -> Tensor:
    """A weight for each of `IDEAS`. A trial learns from some works, and ranks its second ones."""
    choices = [[0.0] if idea == "atmosphere" else _WEIGHTS for idea in IDEAS]
    mixes = torch.tensor(list(product(*choices)))
    rest = _learnt(rated, unrated) + ideas @ mixes.T
    mixes[:, IDEAS.index("atmosphere")] = _ATMOSPHERE * (unrated @ rest).std(0)
    agreement = torch.zeros(len(mixes))
    for taught, unseen in trials:
        totals = unseen.embeddings @ (_learnt(taught, unrated) + ideas @ mixes.T)
        agreement += _ranks(unseen.marks[:, None])[:, 0] @ _ranks(totals)
    return mixes[agreement.argmax()]


def fit_total(rated: Rated, prompt: Tensor, unrated: Tensor) -> Head:
    """A blend of the ratings' direction and the `prompt`, the ideas' weighted sum.

    What the blend gets wrong on the rated works is corrected near them only. Far from them a
    correction would be a guess, and the blend carries over better than either of its parts.
    """
    levels = [levelling(unrated, (1 - texture, texture)) for texture in _TEXTURES]
    reaches = [
        _Reach(factors * fall_off**0.5, noise)
        for factors, fall_off, noise in product(levels, _FALL_OFFS, _NOISES)
    ]
    errors = torch.zeros(len(reaches))
    for fold in range(FOLDS):
        is_held = torch.arange(len(rated.marks)) % FOLDS == fold
        corrected, held = _corrector(rated.where(~is_held), prompt, unrated), rated.where(is_held)
        guesses = torch.stack([corrected(reach)(held.embeddings)[:, 0] for reach in reaches])
        errors += ((guesses - held.marks) ** 2).sum(1)
    head = _corrector(rated, prompt, unrated)(reaches[errors.argmin()])
    return head._replace(familiar=_FAMILIAR * head.nearness(unrated).amax(1).median())


def _corrector(rated: Rated, prompt: Tensor, unrated: Tensor) -> Callable[[_Reach], Head]:
    seen = rated.embeddings.half().float()
    direction = _learnt(rated, unrated) + prompt[:, None]
    along = ((seen - seen.mean(0)) @ direction)[:, 0]
    weight = direction * (along @ rated.marks) / (along @ along)
    blend = Head.linear(weight, (rated.marks[:, None] - seen @ weight).mean(0))
    misses = rated.marks[:, None] - blend(seen)

    def corrected(reach: _Reach) -> Head:
        head = blend._replace(scale=reach.scale, centres=seen)
        kernel = head.nearness(seen) + reach.noise * torch.eye(len(seen))
        return head._replace(corrections=torch.linalg.solve(kernel, misses))

    return corrected


def _learnt(rated: Rated, unrated: Tensor) -> Tensor:
    factors = levelling(unrated, _MIX)
    fit = ridge(rated.embeddings * factors, rated.marks[:, None])
    return standardised(factors[:, None] * fit.weight, unrated)


def _ranks(columns: Tensor) -> Tensor:
    """Centred and of length one, so that a dot product is Spearman's correlation."""
    ranks = torch.tensor(rankdata(columns, axis=0), dtype=torch.float32)
    return F.normalize(ranks - ranks.mean(0), dim=0)

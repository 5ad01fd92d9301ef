"""Least squares on frozen features, with the penalty chosen by leaving one picture out."""

from typing import NamedTuple

import torch
from torch import Tensor

from artjury.vision.checkpoint import MEANING, Head

PENALTIES = torch.logspace(-2, 2, 13, dtype=torch.float64)
# Shares of SigLIP2's vector, its texture and the backbone. Few labels favour the first.
_MIXES = [(1.0, 0.0, 0.0), (0.7, 0.15, 0.15), (0.4, 0.3, 0.3)]
_PROMPT_SHARE = 0.1


class Fit(NamedTuple):
    weight: Tensor
    bias: Tensor
    error: Tensor
    """The mean squared error of each target, on pictures left out."""


def levelling(features: Tensor, shares: tuple[float, ...], width: int = MEANING) -> Tensor:
    """A factor for each feature, after which each block has its share of a variance of one."""
    blocks = features.std(0).tensor_split([width, 2 * width])
    # A channel that hardly varies would otherwise have its rounding noise magnified.
    spreads = [block + block.mean() + 1e-9 for block in blocks]
    return torch.cat(
        [
            (share / ((block / spread) ** 2).sum().clamp(min=1e-9)).sqrt() / spread
            for share, block, spread in zip(shares, blocks, spreads, strict=False)
        ]
    )


def ridge(features: Tensor, targets: Tensor) -> Fit:
    """The features should have a total variance near one."""
    centre, level = features.mean(0), targets.mean(0)
    x, y = (features - centre).double(), (targets - level).double()
    wide = len(x) < x.shape[1]
    spectrum, vectors = torch.linalg.eigh(x @ x.T if wide else x.T @ x)
    spectrum, vectors = spectrum[spectrum > 1e-8], vectors[:, spectrum > 1e-8]
    left = vectors if wide else x @ vectors / spectrum.sqrt()
    along, kept = left.T @ y, spectrum[:, None] / (spectrum[:, None] + PENALTIES)
    leverage = left**2 @ kept + 1 / len(x)
    misses = y - left @ (kept.T[:, :, None] * along)
    error, best = ((misses / (1 - leverage.T[:, :, None])) ** 2).mean(1).min(0)
    weight = (x.T @ (left @ (along / (spectrum[:, None] + PENALTIES[best])))).float()
    return Fit(weight, level - centre @ weight, error)


def fit_scores(features: Tensor, scores: Tensor, prompts: Tensor) -> Head:
    """The default recipe. A NaN is masked, and a column of nothing else stays at zero.

    `prompts` holds each score's direction from text, which is let in at a lower penalty.
    """
    weight, bias = torch.zeros(features.shape[1], scores.shape[1]), torch.zeros(scores.shape[1])
    mixes = _MIXES
    for rows, columns in _by_pattern(scores):
        x, y = features[rows], scores[rows][:, columns]
        fits = {mix: _fit_mix(x, y, prompts, mix) for mix in mixes}
        # The best-filled columns choose the mix for all.
        mixes = [min(fits, key=lambda mix: float(fits[mix].error.mean()))]
        weight[:, columns], bias[columns], _ = fits[mixes[0]]
    return Head.linear(weight, bias)


def _by_pattern(scores: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Columns that are filled in the same rows are solved together, the fullest first."""
    patterns, which = (~scores.isnan()).unique(dim=1, return_inverse=True)
    found = [(rows, which == index) for index, rows in enumerate(patterns.T) if rows.any()]
    return sorted(found, key=lambda pair: -int(pair[0].sum()))


def _fit_mix(features: Tensor, targets: Tensor, prompts: Tensor, mix: tuple[float, ...]) -> Fit:
    factors = levelling(features, mix)
    used = factors > 0
    told = features[:, :MEANING] @ prompts
    prompts = prompts * _PROMPT_SHARE**0.5 / told.std(0).clamp(min=1e-6)
    prompts[:, 1:] /= prompts.shape[1] ** 0.5
    design = torch.cat([(features * factors)[:, used], features[:, :MEANING] @ prompts], 1)
    fit = ridge(design, targets)
    own, prompted = fit.weight.split([int(used.sum()), prompts.shape[1]])
    weight = torch.zeros(len(factors), targets.shape[1])
    weight[used] = factors[used, None] * own
    weight[:MEANING] += prompts @ prompted
    return fit._replace(weight=weight)

"""The shipped attributes. No person rated them: they come from prompts and controlled damage."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.training.degraded_pairs import DegradedPairs, Pairs
from artjury.training.ridge import levelling
from artjury.vision.checkpoint import EMBEDDING, MEANING, Head
from artjury_contracts.categories import Attribute

# An attribute is this share of the total's distance from its mean, plus a part of its own.
SHARED, OWN_SPREAD = 0.6, 0.8

# Points lost to each kind of damage at full strength.
_DROP, _OTHER_DROP = 3.5, 0.4
_SIDE_DROPS = {
    Attribute.LAYOUT_AND_COMPOSITION: {
        Attribute.SENSE_OF_ORDER: 2.0,
        Attribute.THEME_AND_LOGIC: 1.5,
        Attribute.SPACE_AND_PERSPECTIVE: 1.5,
    }
}
_OVERALL_DROP = 1.2

# Beside a weight of 1 for each kind of damage.
_UNTOUCHED_WEIGHT, _HARMLESS_WEIGHT, _PENALTY = 1.0, 10.0, 0.003
_MIX = (0.4, 0.3, 0.3)


class _Rows(NamedTuple):
    features: Tensor
    wanted: Tensor
    weight: float


def fit_attributes(total: Head, prompts: Tensor, unrated: Tensor, degraded: DegradedPairs) -> Head:
    """The head of all 11 scores. `prompts` has a column for each attribute.

    One least-squares problem: damage moves a score as told, saving a file again moves nothing,
    and untouched paintings stay near what the prompts say of them.
    """
    untouched = degraded.resaved.before
    harmless = degraded.resaved.after - untouched
    centre = untouched.mean(0)
    start = F.pad(_own_directions(total, prompts, unrated), (0, 0, 0, len(centre) - EMBEDDING))
    rows = [
        _Rows(untouched - centre, (untouched - centre) @ start, _UNTOUCHED_WEIGHT),
        _Rows(harmless, torch.zeros(len(harmless), len(Attribute)), _HARMLESS_WEIGHT),
        *(_changes(total, pairs, _drops(aim)) for aim, pairs in degraded.damaged.items()),
    ]
    weight = F.pad(_solve(rows, start, levelling(untouched, _MIX)), (1, 0))
    shares = torch.tensor([1.0, *[SHARED] * len(Attribute)])
    bias = total.bias * shares + total(untouched).mean() * (1 - shares) - centre @ weight
    weight[:EMBEDDING] += total.weight * shares
    return total._replace(weight=weight, bias=bias, corrections=total.corrections * shares)


def _changes(total: Head, pairs: Pairs, drops: Tensor) -> _Rows:
    strengths = torch.tensor([[view.strength] for view in pairs.views])
    shared = SHARED * (total(pairs.after) - total(pairs.before))
    return _Rows(pairs.after - pairs.before, -strengths * drops - shared, 1)


def _solve(rows: list[_Rows], start: Tensor, factors: Tensor) -> Tensor:
    weights = torch.cat([torch.full((len(x), 1), weight / len(x)) for x, _, weight in rows])
    x = (torch.cat([x * factors for x, _, _ in rows]) * weights.sqrt()).double()
    y = (torch.cat([wanted - x @ start for x, wanted, _ in rows]) * weights.sqrt()).double()
    change: Tensor = x.T @ torch.linalg.solve(x @ x.T + _PENALTY * torch.eye(len(x)), y)
    return start + change.float() * factors[:, None]


def _own_directions(total: Head, prompts: Tensor, unrated: Tensor) -> Tensor:
    """Every prompt pair also says good or bad. That is the total's job, so it is taken out."""
    spread, liked = torch.cov(unrated.T), total.weight
    prompts = F.pad(prompts, (0, 0, 0, EMBEDDING - MEANING))
    own = prompts - liked * (liked.T @ spread @ prompts) / (liked.T @ spread @ liked)
    # Several also say abstract or not. Halfway to uncorrelated, each still means what it did.
    sizes, axes = torch.linalg.eigh((unrated @ own).T.corrcoef())
    own = own / (unrated @ own).std(0) @ (axes * sizes**-0.25) @ axes.T
    directions: Tensor = OWN_SPREAD * own / (unrated @ own).std(0)
    return directions


def _drops(aim: Attribute) -> Tensor:
    drops = {aim: _DROP, Attribute.OVERALL: _OVERALL_DROP, **_SIDE_DROPS.get(aim, {})}
    return torch.tensor([drops.get(attribute, _OTHER_DROP) for attribute in Attribute])

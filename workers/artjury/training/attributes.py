"""The shipped attributes. No person rated them: they come from prompts and controlled damage."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.training.degraded_pairs import DegradedPairs, Pairs
from artjury.training.ridge import levelling
from artjury.training.total_head import standardised
from artjury.vision.checkpoint import EMBEDDING, Head
from artjury_contracts.categories import Attribute

# The deviation of an attribute's distance from the total. APDDv2's artists have 0.42 to 0.59, and
# their overall is over a point away for 2.6% of the works.
_SPREAD = torch.tensor([0.45 if name is Attribute.OVERALL else 0.5 for name in Attribute])

# Points lost to each kind of damage at full strength.
_DROP, _OTHER_DROP, _OVERALL_DROP = 3.0, 0.4, 0.8
_SIDE_DROPS = {
    Attribute.LAYOUT_AND_COMPOSITION: {
        Attribute.SENSE_OF_ORDER: 1.5,
        Attribute.THEME_AND_LOGIC: 1.0,
        Attribute.SPACE_AND_PERSPECTIVE: 1.0,
    }
}

# Beside a weight of 1 for each kind of damage.
_UNTOUCHED_WEIGHT, _HARMLESS_WEIGHT, _PENALTY = 1.0, 10.0, 0.003
_MIX = (0.4, 0.3, 0.3)


class _Rows(NamedTuple):
    features: Tensor
    wanted: Tensor
    weight: float


def fit_attributes(
    total: Head, prompts: Tensor, untouched: Tensor, degraded: DegradedPairs
) -> Head:
    """The head of all 11 scores: each attribute is the total plus a part of its own.

    That part solves one least-squares problem: damage moves a score as told, saving a file again
    moves nothing, and untouched paintings stay near what `prompts` say of them. Every third of
    the `untouched` is kept out of it, to set the part's spread.
    """
    is_held = torch.arange(len(untouched)) % 3 == 0
    seen = torch.cat([untouched[~is_held], degraded.resaved.before])
    harmless = degraded.resaved.after - degraded.resaved.before
    centre = seen.mean(0)
    start = _own_directions(total, prompts, seen)
    rows = [
        _Rows(seen - centre, (seen - centre) @ start, _UNTOUCHED_WEIGHT),
        _Rows(harmless, torch.zeros(len(harmless), len(Attribute)), _HARMLESS_WEIGHT),
        *(_changes(total, pairs, _drops(aim)) for aim, pairs in degraded.damaged.items()),
    ]
    own = _solve(rows, start, levelling(seen, _MIX))
    weight = F.pad(_SPREAD * standardised(own, untouched[is_held]), (1, 0))
    bias = total.bias - centre @ weight
    weight[:EMBEDDING] += total.weight
    return total._replace(
        weight=weight, bias=bias, corrections=total.corrections.expand(-1, len(bias))
    )


def _changes(total: Head, pairs: Pairs, drops: Tensor) -> _Rows:
    strengths = torch.tensor([[view.strength] for view in pairs.views])
    shared = total(pairs.after) - total(pairs.before)
    return _Rows(pairs.after - pairs.before, -strengths * drops - shared, 1)


def _solve(rows: list[_Rows], start: Tensor, factors: Tensor) -> Tensor:
    weights = torch.cat([torch.full((len(x), 1), weight / len(x)) for x, _, weight in rows])
    x = (torch.cat([x * factors for x, _, _ in rows]) * weights.sqrt()).double()
    y = (torch.cat([wanted - x @ start for x, wanted, _ in rows]) * weights.sqrt()).double()
    change: Tensor = x.T @ torch.linalg.solve(x @ x.T + _PENALTY * torch.eye(len(x)), y)
    return start + change.float() * factors[:, None]


def _own_directions(total: Head, prompts: Tensor, features: Tensor) -> Tensor:
    """Every prompt pair also says good or bad. That is the total's job, so it is taken out."""
    prompts, liked = standardised(prompts, features), standardised(total.weight, features)
    own = prompts - liked * (features @ torch.cat([liked, prompts], 1)).T.cov()[0, 1:]
    return _SPREAD * standardised(own, features)


def _drops(aim: Attribute) -> Tensor:
    drops = {aim: _DROP, Attribute.OVERALL: _OVERALL_DROP, **_SIDE_DROPS.get(aim, {})}
    return torch.tensor([drops.get(attribute, _OTHER_DROP) for attribute in Attribute])

"""The shipped attributes. No person rated them: they come from prompts and controlled damage."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.checkpoint import MEANING, Head
from artjury.training.lessons import Pairs
from artjury.training.ridge import levelling
from artjury_contracts.categories import Attribute

# An attribute is this share of the total's distance from its mean, plus a part of its own.
SHARED, OWN_SPREAD = 0.7, 0.7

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

_UNTOUCHED_WEIGHT, _RESAVED_WEIGHT, _PENALTY = 0.5, 10.0, 0.004


def fit_attributes(
    total: Head,
    prompts: Tensor,
    unrated: Tensor,
    damaged: Mapping[Attribute, Pairs],
    resaved: Pairs,
) -> Head:
    """The head of all 11 scores. `prompts` has a column for each attribute.

    One least-squares problem: damage moves a score as told, saving a file again moves nothing,
    and untouched paintings stay near what the prompts say of them.
    """
    untouched = resaved.before
    centre, factors = untouched.mean(0), levelling(untouched, (0.4, 0.3, 0.3))
    start = F.pad(_own_directions(total, prompts, unrated), (0, 0, 0, len(centre) - MEANING))
    rows = [(untouched - centre, (untouched - centre) @ start, _UNTOUCHED_WEIGHT)]
    for aim, pairs, weight in [
        *((a, p, 1.0) for a, p in damaged.items()),
        (None, resaved, _RESAVED_WEIGHT),
    ]:
        strengths = torch.tensor([view.strength for view in pairs.views])
        shared = SHARED * (total(pairs.after) - total(pairs.before))
        rows.append(
            (pairs.after - pairs.before, -strengths[:, None] * _drops(aim) - shared, weight)
        )
    x = torch.cat([x * factors * (weight / len(x)) ** 0.5 for x, _, weight in rows]).double()
    y = torch.cat([(y - x @ start) * (weight / len(x)) ** 0.5 for x, y, weight in rows]).double()
    change = torch.linalg.solve(x.T @ x + _PENALTY * torch.eye(len(centre)), x.T @ y).float()
    own = start + change * factors[:, None]
    level = total(untouched).mean()
    shares = torch.tensor([1.0, *[SHARED] * len(Attribute)])
    weight = F.pad(own, (1, 0))
    bias = (total.bias - level) * shares + level - centre @ weight
    weight[:MEANING] += total.weight * shares
    return total._replace(weight=weight, bias=bias, corrections=total.corrections * shares)


def _own_directions(total: Head, prompts: Tensor, unrated: Tensor) -> Tensor:
    """Every prompt pair also says good or bad. That is the total's job, so it is taken out."""
    spread = torch.cov(unrated[:, :MEANING].T)
    liked = total.weight
    own = prompts - liked * (liked.T @ spread @ prompts) / (liked.T @ spread @ liked)
    return OWN_SPREAD * own / (own * (spread @ own)).sum(0).sqrt()


def _drops(aim: Attribute | None) -> Tensor:
    if aim is None:
        return torch.zeros(len(Attribute))
    drops = {aim: _DROP, Attribute.OVERALL: _OVERALL_DROP, **_SIDE_DROPS.get(aim, {})}
    return torch.tensor([drops.get(attribute, _OTHER_DROP) for attribute in Attribute])

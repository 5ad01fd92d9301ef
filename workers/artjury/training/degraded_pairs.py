"""Pairs of a painting and an altered copy, to teach the attributes and to test them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image
from torch import Tensor

from artjury.training.degradations import Method, resave
from artjury.training.features import Extractor, View
from artjury_contracts.categories import Attribute


class Pairs(NamedTuple):
    before: Tensor
    after: Tensor
    views: list[View]


class DegradedPairs(NamedTuple):
    damaged: dict[Attribute, Pairs]
    resaved: Pairs


def degraded_pairs(
    extractor: Extractor,
    paths: Sequence[Path],
    methods: Mapping[Attribute, Sequence[Method]],
    weakest: float,
) -> DegradedPairs:
    coloured = [path for path in paths if _has_colour(path)]
    damaged = {
        aim: pairs_of(extractor, coloured if aim is Attribute.COLOR else paths, ways, weakest)
        for aim, ways in methods.items()
    }
    return DegradedPairs(damaged, pairs_of(extractor, paths, [resave], 0))


def pairs_of(
    extractor: Extractor, paths: Sequence[Path], methods: Sequence[Method], weakest: float
) -> Pairs:
    """One pair a painting. The method and the strength follow from the file's name."""
    views = []
    for path in paths:
        chance = Random(f"{path.name} {methods[0].__name__}")
        views.append(View(path, chance.choice(methods), round(chance.uniform(weakest, 1), 2)))
    before = extractor.features([View(path) for path in paths])
    return Pairs(before, extractor.features(views), views)


def _has_colour(path: Path) -> bool:
    """A grey picture has none to drain."""
    with Image.open(path) as picture:
        return bool(np.ptp(np.asarray(picture.convert("RGB")), axis=2).mean() > 4)

"""Pairs of a painting and an altered copy, to teach the attributes and to test them."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from torch import Tensor

from artjury.training.degradations import Method
from artjury.training.features import Extractor, View


class Pairs(NamedTuple):
    before: Tensor
    after: Tensor
    views: list[View]


def pairs_of(
    extractor: Extractor, paths: Sequence[Path], methods: Sequence[Method], weakest: float
) -> Pairs:
    """One pair a painting. The method and the strength follow from the file's name."""
    views = []
    for path in paths:
        chance = Random(f"{path.name} {methods[0].__name__}")
        views.append(View(path, chance.choice(methods), round(chance.uniform(weakest, 1), 2)))
    return Pairs(
        extractor.features([View(path) for path in paths]), extractor.features(views), views
    )

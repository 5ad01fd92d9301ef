"""The scores' and the categories' directions in SigLIP2's space, from text alone."""

import tomllib
from collections.abc import Sequence
from importlib.resources import files

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.training.text_tower import Embed
from artjury.vision.checkpoint import Head
from artjury_contracts.categories import Attribute, Category, Medium

_PROMPTS = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
IDEAS = list(_PROMPTS["total"]["pairs"])
# From a cosine to a logit.
_CATEGORY_SHARPNESS = 20
# A manner or a subject must not outvote the medium.
_MEDIUM_WEIGHT = 3
# A grey painting that is taken for a sketch loses its colour score, so a sketch must be plain.
_SKETCH_BIAS = -1.2
# Likewise a portrait has no mood score, and an abstract work should keep it.
_PORTRAIT_BIAS = -0.12


def idea_directions(embed: Embed) -> Tensor:
    """A column for each of `IDEAS`, from its bad end to its good end."""
    return _directions(embed, IDEAS, **_PROMPTS["total"])


def attribute_directions(embed: Embed) -> Tensor:
    return _directions(embed, list(Attribute), **_PROMPTS["attributes"])


def category_prior(embed: Embed) -> Head:
    sketches = torch.tensor([category.medium is Medium.SKETCH for category in Category])
    portraits = torch.tensor([category.endswith("portrait") for category in Category])
    bias = _SKETCH_BIAS * sketches + _PORTRAIT_BIAS * portraits
    return Head.linear(_CATEGORY_SHARPNESS * _category_directions(embed), bias)


def _directions(
    embed: Embed, names: Sequence[str], frames: list[str], pairs: dict[str, list[list[str]]]
) -> Tensor:
    columns = []
    for name in names:
        texts = [frame.format(end) for frame in frames for pair in pairs[name] for end in pair]
        good, bad = embed(texts).unflatten(0, (-1, 2)).mean(0)
        columns.append(F.normalize(good - bad, dim=0))
    return torch.stack(columns, 1)


def _category_directions(embed: Embed) -> Tensor:
    part = {name: _mean(embed, texts) for name, texts in _PROMPTS["category"].items()}
    media, details = [], []
    for category in Category:
        medium, manner, subject = category.split("/")
        media.append(part[medium])
        details.append(part[manner] + part.get(f"{medium}_{subject}", part[subject]))
    directions = torch.stack(details)
    for medium in Medium:
        within = torch.tensor([category.medium is medium for category in Category])
        directions[within] -= directions[within].mean(0)
    return (directions + _MEDIUM_WEIGHT * torch.stack(media)).T


def _mean(embed: Embed, texts: Sequence[str]) -> Tensor:
    return F.normalize(embed(texts).mean(0), dim=0)

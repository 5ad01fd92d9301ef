"""Directions in SigLIP2's space, from text alone. Only `artjury train shipped` needs them."""

import tomllib
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from artjury.vision.checkpoint import Head
from artjury.vision.embedder import Siglip
from artjury_contracts.categories import Attribute, Category
from artjury_contracts.styles import Style

Embed = Callable[[Sequence[str]], Tensor]

_PROMPTS = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
# From a cosine to a logit.
_STYLE_SHARPNESS, _CATEGORY_SHARPNESS = 80, 20
# A manner or a subject must not outvote the medium.
_MEDIUM_WEIGHT = 3
# A painting that is taken for a sketch loses its colour score, so a sketch must be plain.
_SKETCH_BIAS = -1.2
# Likewise a portrait has no mood score, and an abstract work should keep it.
_PORTRAIT_BIAS = -0.12
# Most works of the movements are oils too, so training pushes the general style down.
_OIL_BIAS = 2.0


class Priors(NamedTuple):
    style: Head
    category: Head
    scores: Tensor


def priors(embed: Embed) -> Priors:
    sketches = torch.tensor([category.startswith("sketch") for category in Category])
    portraits = torch.tensor([category.endswith("portrait") for category in Category])
    bias = _SKETCH_BIAS * sketches + _PORTRAIT_BIAS * portraits
    oil = torch.tensor([style is Style.OIL_PAINTING for style in Style])
    return Priors(
        Head.linear(_STYLE_SHARPNESS * style_directions(embed), _OIL_BIAS * oil),
        Head.linear(_CATEGORY_SHARPNESS * category_directions(embed), bias),
        score_directions(embed),
    )


def text_tower(siglip: Siglip) -> Embed:
    from transformers import AutoTokenizer, SiglipTextModel, logging

    logging.set_verbosity_error()  # It would list every weight of the vision tower as unused.
    tokenizer = AutoTokenizer.from_pretrained(siglip.folder())
    model = SiglipTextModel.from_pretrained(siglip.folder(), use_kernels=False)

    @torch.no_grad()
    def embed(texts: Sequence[str]) -> Tensor:
        # SigLIP2 was trained on lower case, padded to exactly 64 tokens.
        lower = [text.lower() for text in texts]
        tokens = tokenizer(lower, padding="max_length", max_length=64, return_tensors="pt")
        return F.normalize(model(input_ids=tokens.input_ids).pooler_output)

    return embed


def score_directions(embed: Embed) -> Tensor:
    """(768, 11): from the bad to the good end of beauty, and of each attribute."""

    def direction(frames: list[str], pairs: list[list[str]]) -> Tensor:
        texts = [frame.format(end) for frame in frames for pair in pairs for end in pair]
        good, bad = embed(texts).unflatten(0, (-1, 2)).mean(0)
        return F.normalize(good - bad, dim=0)

    frames, pairs = _PROMPTS["attributes"]["frames"], _PROMPTS["attributes"]["pairs"]
    attributes = [direction(frames, pairs[attribute]) for attribute in Attribute]
    return torch.stack([direction(**_PROMPTS["beauty"]), *attributes], 1)


def style_directions(embed: Embed) -> Tensor:
    """(768, 16)."""
    return torch.stack([_mean(embed, style_texts(style)) for style in Style], 1)


def style_texts(style: Style) -> list[str]:
    written: dict[str, Any] = _PROMPTS["style"][style]
    artists = written.get("artists", [])
    return [
        *(f"{written['adjective']} {subject}" for subject in _PROMPTS["style"]["subjects"]),
        *written["texts"],
        *artists,
        *(f"{artist}, {style.replace('_', ' ')}" for artist in artists),
    ]


def category_directions(embed: Embed) -> Tensor:
    """(768, 24)."""
    part = {name: _mean(embed, texts) for name, texts in _PROMPTS["category"].items()}
    media, details = [], []
    for category in Category:
        medium, manner, subject = category.split("/")
        media.append(part[medium])
        details.append(part[manner] + part.get(f"{medium}_{subject}", part[subject]))
    directions = torch.stack(details)
    for medium in {category.split("/")[0] for category in Category}:
        within = torch.tensor([category.startswith(medium) for category in Category])
        directions[within] -= directions[within].mean(0)
    return (directions + _MEDIUM_WEIGHT * torch.stack(media)).T


def _mean(embed: Embed, texts: Sequence[str]) -> Tensor:
    return F.normalize(embed(texts).mean(0), dim=0)

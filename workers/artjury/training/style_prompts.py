"""The styles as SigLIP2 knows them from text alone: by their names and their best-known artists."""

import tomllib
from importlib.resources import files

import torch
from torch.nn import functional as F

from artjury.aeki.style_logits import StyleLogits
from artjury.training.labels import StyleLabel
from artjury.training.style_labels import LABELS
from artjury.training.text_tower import Embed
from artjury.vision.checkpoint import Head
from artjury_contracts.styles import Style

_PROMPTS = tomllib.loads(files(__package__).joinpath("style_prompts.toml").read_text("utf-8"))
# From a cosine to a logit, within a style and between styles.
_WITHIN, _BETWEEN = 70, 150
# A watercolour by Turner matches Romanticism too. Its medium should win.
_WATERCOLOR_BIAS = 1.0


def style_prior(embed: Embed) -> StyleLogits:
    labels = torch.tensor([k for k, label in enumerate(LABELS) for _ in _texts(label)])
    prompts = embed([text for label in LABELS for text in _texts(label)])
    is_watercolor = torch.tensor([label is Style.WATERCOLOR for label in LABELS])
    return StyleLogits(
        Head.linear(torch.zeros(1, len(LABELS)), _WATERCOLOR_BIAS * is_watercolor),
        _WITHIN * prompts.T,
        F.one_hot(labels) / labels.bincount(),
        torch.tensor(_BETWEEN / _WITHIN),
    )


def two_plain_prompts(embed: Embed) -> Head:
    """The baseline that no style should fall below."""
    means = torch.stack([embed(_PROMPTS[style]["texts"][:2]).mean(0) for style in Style], 1)
    return Head.linear(F.normalize(means, dim=0), torch.zeros(len(Style)))


def _texts(label: StyleLabel) -> list[str]:
    written = _PROMPTS[label]
    subjects = _PROMPTS["subjects"] if "adjective" in written else []
    return [
        *written["texts"],
        *(f"{written['adjective']} {subject}" for subject in subjects),
        *(f"a painting by {artist}" for artist in written.get("artists", [])),
    ]

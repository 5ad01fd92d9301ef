"""The large SigLIP2, too slow for every picture, as the teacher of the shipped heads."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from artjury.training.classes import Examples, fit_classes
from artjury.training.features import Extractor, View
from artjury.training.ridge import levelling
from artjury.vision.checkpoint import EMBEDDING, Head
from artjury.vision.embedder import LARGE

# Shares of an embedding's own vector and of its texture.
MIX = (2 / 3, 1 / 3)


def beside(served: Tensor, paths: Sequence[Path], extractor: Extractor) -> Tensor:
    """Each view's embedding, then the teacher's of the whole work."""
    teachers = extractor.embeddings([View(path) for path in paths], LARGE)
    return torch.cat([served, teachers[:, None].expand(-1, served.shape[1], -1)], 2)


def imitation(both: Tensor) -> Tensor:
    """The matrix that turns a direction of the teacher's into the served one that scores alike."""
    served, teachers = (both - both.mean((0, 1))).flatten(0, 1).tensor_split([EMBEDDING], 1)
    factors = levelling(served, MIX)
    x = served * factors
    solved: Tensor = torch.linalg.solve(x.T @ x + torch.eye(EMBEDDING), x.T @ teachers)
    return factors[:, None] * solved


def fit_taught(examples: Examples, prior: Head, teachers_prior: Head) -> Head:
    """The teacher learns the labels, and the pupil its chances, which tell what a work is like."""
    served, teachers = examples.embeddings.tensor_split([EMBEDDING], 2)
    teacher = fit_classes(examples._replace(embeddings=teachers[:, :1]), teachers_prior)
    chances = teacher(teachers[:, 0]).softmax(1)
    return fit_classes(examples._replace(embeddings=served), prior, chances)

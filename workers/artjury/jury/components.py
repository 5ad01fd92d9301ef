"""How one collection's pictures differ: the principal components of its embeddings."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from artjury.jury.consensus import Floats

Singles = NDArray[np.float32]

QUALITIES = Path(__file__).with_name("qualities.npz")
"""Directions of text, such as from dull to interesting, in the first half of an embedding."""

_MOST = 256
# Of the variance, for the embedding's two halves: what a picture shows, and its texture.
_SHARES = (0.55, 0.45)
# A quality is read from the components that have more variance than about this.
_RELIABLE = 0.03
_CHUNK = 4096


class Components(NamedTuple):
    centre: Singles
    axes: Singles
    variances: Floats
    """Largest first. They sum to at most 1."""
    qualities: Floats
    """(components, qualities): weights that give each quality, with a variance of 1."""

    @classmethod
    def of(cls, sample: Sequence[bytes], model: str) -> Self:
        vectors = _decoded(sample)
        centre = vectors.mean(0) if sample else np.zeros(0, np.float32)
        vectors -= centre
        factors = np.zeros_like(centre)
        for half, share in zip(np.array_split(np.arange(len(centre)), 2), _SHARES, strict=True):
            if variance := (vectors[:, half] ** 2).sum() / max(len(sample), 1):
                factors[half] = np.sqrt(share / variance)
        levelled = vectors * factors
        squares, scores = np.linalg.eigh((levelled @ levelled.T).astype(np.float64))
        kept = np.flatnonzero(squares > 1e-4 * len(sample))[::-1][:_MOST]
        squares, scores = squares[kept], scores[:, kept]
        axes = factors[:, None] * (levelled.T @ (scores / np.sqrt(squares)).astype(np.float32))
        variances = squares / max(len(sample), 1)

        directions = _directions(model)
        along = scores.T @ (vectors[:, : directions.shape[1]] @ directions.T)
        along *= (variances / (variances + _RELIABLE))[:, None]
        along /= np.linalg.norm(along, axis=0) + 1e-12
        return cls(centre, axes, variances, along / np.sqrt(variances)[:, None])

    def project(self, vectors: Sequence[bytes]) -> Singles:
        projected = np.empty((len(vectors), len(self.variances)), np.float32)
        for start in range(0, len(vectors), _CHUNK):
            chunk = _decoded(vectors[start : start + _CHUNK])
            chunk -= self.centre
            np.matmul(chunk, self.axes, out=projected[start : start + _CHUNK])
        return projected


def _decoded(vectors: Sequence[bytes]) -> Singles:
    halves = np.frombuffer(b"".join(vectors), "<u2").reshape(len(vectors), -1 if vectors else 0)
    return _float16s().take(halves)


@cache
def _float16s() -> Singles:
    """Looking each one up is faster than numpy's own conversion. What is not finite reads as 0."""
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    return np.where(np.isfinite(values), values, 0).astype(np.float32)


@cache
def _directions(model: str) -> Singles:
    """None for an embedding that they were not made for."""
    with np.load(QUALITIES) as stored:
        directions: Singles = stored["directions"].astype(np.float32)
        return directions if stored["model"] == model else directions[:0, :0]

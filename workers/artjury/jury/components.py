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
# Each half's variances are taken to this power.
_EVENING = 0.4
_NEGLIGIBLE = 1e-5
# A quality is read from the components that have more variance than about this.
_RELIABLE = 0.015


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
        halves = np.array_split(vectors, 2, axis=1)
        evened = [_evened(half) for half in halves]
        kernel = sum(one @ half.T for one, half in zip(evened, halves, strict=True)) / 2
        variances, scores = np.linalg.eigh(kernel)
        kept = np.flatnonzero(variances > _NEGLIGIBLE)[::-1][:_MOST]
        variances, scores = variances[kept].astype(np.float64), scores[:, kept]
        axes = np.hstack(evened).T @ scores / (2 * np.sqrt(variances / max(len(sample), 1)))

        directions = _directions(model)
        along = scores.T @ (vectors[:, : directions.shape[1]] @ directions.T)
        along = along * (variances / (variances + _RELIABLE))[:, None]
        along /= np.linalg.norm(along, axis=0) + 1e-12
        return cls(centre, axes.astype(np.float32), variances, along / np.sqrt(variances)[:, None])

    def project(self, vectors: Sequence[bytes]) -> Singles:
        centred = _decoded(vectors)
        centred -= self.centre
        return centred @ self.axes


def _evened(half: Singles) -> Singles:
    """Times `half.T`, this gives its kernel with a flatter spectrum and a trace of 1.

    What a picture shows and its texture each have a few large differences of their own. Once those
    are evened out, the largest components of both together are what the two agree on.
    """
    squares, scores = np.linalg.eigh(half @ half.T)
    kept = squares > _NEGLIGIBLE * squares.sum()
    squares, scores = squares[kept], scores[:, kept]
    shares = squares**_EVENING / (squares**_EVENING).sum()
    evened: Singles = (scores * (shares / squares)) @ (scores.T @ half)
    return evened


def _decoded(vectors: Sequence[bytes]) -> Singles:
    bits = np.frombuffer(b"".join(vectors), "<u2").reshape(len(vectors), -1 if vectors else 0)
    return _float16s().take(bits)


@cache
def _float16s() -> Singles:
    """A table is three times as fast as numpy's conversion. What is not finite reads as 0."""
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    return np.where(np.isfinite(values), values, 0).astype(np.float32)


@cache
def _directions(model: str) -> Singles:
    """None for an embedding that they were not made for."""
    with np.load(QUALITIES) as stored:
        directions: Singles = stored["directions"].astype(np.float32)
        return directions if stored["model"] == model else directions[:0, :0]

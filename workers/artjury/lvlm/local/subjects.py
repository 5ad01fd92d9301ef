"""The subjects that SigLIP2 proposes. One is named only if the LVLM sees it too.

The words' vectors are computed ahead, so the text tower is never loaded to evaluate a picture.
"""

import tomllib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from artjury_contracts.messages import Embedding

VOCABULARY: dict[str, list[str]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text("utf-8")
)
SUBJECTS = [subject for members in VOCABULARY.values() for subject in members]
VECTORS = Path(__file__).with_suffix(".safetensors")

_GROUPS = np.array([group for group, members in VOCABULARY.items() for _ in members])
_SHARPNESS = 130
_SURE_OF_SUBJECT, _SURE_OF_GROUP = 0.65, 0.6
# Drawn animals look alike, and the LVLM takes a dog for a cat where SigLIP2 does.
_SURE_OF = {"an animal": 0.92}


def propose(embedding: Embedding | None) -> list[str]:
    """The likely group, if there is one, and then its likely member, if there is one."""
    model, vectors = _vectors()
    if not embedding or embedding.model != model:
        return []
    picture = np.frombuffer(embedding.vector, "<f2")[: vectors.shape[1]]
    likeness = vectors @ picture
    chances = np.exp(_SHARPNESS * (likeness - likeness.max()))
    chances /= chances.sum()
    best = chances.argmax()
    group = str(_GROUPS[best])
    if not group or chances[group == _GROUPS].sum() < _SURE_OF_GROUP:
        return []
    sure = chances[best] >= _SURE_OF.get(group, _SURE_OF_SUBJECT)
    return [group, SUBJECTS[best]] if sure else [group]


@cache
def _vectors() -> tuple[str, NDArray[np.float32]]:
    with safe_open(VECTORS, "np") as file:
        return file.metadata()["model"], file.get_tensor("subjects").astype(np.float32)

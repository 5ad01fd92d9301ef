"""How sure it is that a picture is no artwork, blank, blurred or framed."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
import safetensors.numpy

from artjury.screening.cues import Floats
from artjury_contracts.flags import FlagKind

KINDS: tuple[FlagKind, ...] = ("not_artwork", "blank", "blurred", "framed")
OTHER_THINGS = (
    "a photograph",
    "an advertisement",
    "a chart or diagram",
    "a page of text",
    "a screenshot",
)
SUBJECTS = ("an artwork", "a framed artwork", *OTHER_THINGS)

Weights = Mapping[str, Floats]


@cache
def shipped_weights() -> Weights:
    stored = safetensors.numpy.load(files(__package__).joinpath("heads.safetensors").read_bytes())
    return {name: array.astype(np.float32) for name, array in stored.items()}


def leads(embeddings: Floats, texts: Floats) -> Floats:
    """How much better each of the other subjects describes a picture than "an artwork" does.

    `texts` holds the embeddings of some phrases for each subject.
    """
    fits = 100 * np.tensordot(embeddings[..., : texts.shape[-1]], texts, (-1, -1))
    subjects = np.logaddexp.reduce(fits, -1)
    return np.asarray(subjects[..., 1:] - subjects[..., :1])


def inputs(cues: Floats, embeddings: Floats, texts: Floats) -> Floats:
    """The cues, the lead of a frame, the greatest lead of any other thing, and the embedding."""
    frame, others = np.split(leads(embeddings, texts), [1], -1)
    return np.concatenate([cues, frame, others.max(-1, keepdims=True), embeddings], -1)


def logits(inputs: Floats, weights: Weights) -> Floats:
    """One for each of `KINDS`, and above 0 for a flag. Only the cues pass the hidden layer."""
    hidden = inputs[..., : len(weights["hidden"])] @ weights["hidden"] + weights["hidden_bias"]
    return np.maximum(hidden, 0) @ weights["out"] + inputs @ weights["direct"] + weights["bias"]

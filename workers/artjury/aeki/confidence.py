"""From a guess at the style to an anchor: below gamma, the work is uncertain."""

from collections.abc import Sequence
from typing import Literal

from artjury_contracts.evaluation import StyleAnchor, StyleGuess
from artjury_contracts.styles import Style

RUNNERS_UP = 3


def guessed(
    ranking: Sequence[StyleGuess], gamma: float, chosen_by: Literal["model", "lvlm"], model: str
) -> StyleAnchor:
    """An empty ranking stands for an LVLM that named no valid style."""
    confidence = ranking[0].confidence if ranking else 0
    return StyleAnchor(
        label=ranking[0].label if ranking else None,
        confidence=confidence,
        uncertain=not ranking or confidence < gamma,
        chosen_by=chosen_by,
        model=model,
        runners_up=list(ranking[1 : 1 + RUNNERS_UP]),
    )


def given(style: Style, ranking: Sequence[StyleGuess], model: str) -> StyleAnchor:
    """The uploader's choice, with what the model would have said as the runners-up."""
    return StyleAnchor(
        label=style,
        confidence=1,
        uncertain=False,
        chosen_by="upload",
        model=model,
        runners_up=[guess for guess in ranking if guess.label != style][:RUNNERS_UP],
    )

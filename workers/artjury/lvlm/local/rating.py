"""Sub-scores from the odds that the model gives to rating words."""

from pathlib import Path
from typing import Annotated, Self

import torch
from pydantic import BaseModel, Field, FiniteFloat
from torch import Tensor

from artjury.lvlm.local.questions import SCALES
from artjury_contracts.evaluation import SubScores
from artjury_contracts.failures import Misconfigured, describe
from artjury_contracts.styles import Style

ALL_SCALES = [scale for scales in SCALES.values() for scale in scales]
NORMS_FILE = "artjury-norms.json"

_SHIPPED = Path(__file__).with_name("norms")
_SIZES = [len(scales) for scales in SCALES.values()]
# On the logit scale: the average painting gets 70, and a standard deviation is about 10 points.
_AVERAGE, _DEVIATION = 0.85, 0.5


PerScale = Annotated[list[FiniteFloat], Field(min_length=sum(_SIZES), max_length=sum(_SIZES))]


class Norms(BaseModel):
    """How one model's log-odds are spread over paintings, scale by scale.

    A small model calls nearly everything excellent, but its odds still rank pictures. Merely
    naming a style moves them as much as another picture would, so each style has its own shift.
    """

    means: PerScale
    gains: PerScale
    shifts: dict[Style, PerScale]

    @classmethod
    def fit(cls, unanchored: Tensor, anchored: dict[Style, Tensor]) -> Self:
        """From log-odds by picture and scale. Those under each style are of the first pictures."""
        means, deviations = unanchored.mean(0), unanchored.std(0)
        spreads = _by_principle((unanchored - means) / deviations).std(0)
        gains = 1 / (deviations * spreads.repeat_interleave(torch.tensor(_SIZES)))
        shifts = {
            style: _rounded((odds - unanchored[: len(odds)]).mean(0), 2)
            for style, odds in anchored.items()
        }
        return cls(means=_rounded(means, 2), gains=_rounded(gains, 2), shifts=shifts)

    def standardise(self, odds: Tensor, style: Style | None) -> Tensor:
        """Each principle's distance from the average painting, in standard deviations."""
        shift = torch.tensor(self.shifts.get(style, 0) if style else 0)
        return _by_principle((odds - shift - torch.tensor(self.means)) * torch.tensor(self.gains))

    @classmethod
    def find(cls, folder: Path, digest: str) -> Self | None:
        """Those in the model's folder, else the shipped ones for these weights."""
        for path in folder / NORMS_FILE, _SHIPPED / f"{digest}.json":
            if path.exists():
                try:
                    return cls.model_validate_json(path.read_text("utf-8-sig"))
                except ValueError as error:
                    raise Misconfigured(f"{path} is not valid: {describe(error)}") from None
        return None


def sub_scores(odds: Tensor, style: Style | None, norms: Norms | None) -> SubScores:
    """From one picture's log-odds. With no norms, a score is the high words' mean probability."""
    if norms:
        shares = torch.sigmoid(_AVERAGE + _DEVIATION * norms.standardise(odds, style))
    else:
        shares = _by_principle(torch.sigmoid(odds))
    return dict(zip(SCALES, _rounded(100 * shares, 1), strict=True))


def _by_principle(values: Tensor) -> Tensor:
    return torch.stack([part.mean(-1) for part in values.split(_SIZES, -1)], -1)


def _rounded(values: Tensor, digits: int) -> list[float]:
    return [round(value, digits) for value in values.tolist()]

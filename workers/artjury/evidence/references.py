"""How a picture's figures stand among those of reference paintings."""

import json
import math
import statistics
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from artjury.evidence.features import is_monochrome
from artjury_contracts.evidence import Evidence
from artjury_contracts.styles import Style

FIGURES: dict[str, Callable[[Evidence], float]] = {
    "range": lambda e: e.tone.lightest - e.tone.darkest,
    "contrast": lambda e: e.tone.contrast,
    "key": lambda e: e.tone.key,
    "chroma": lambda e: e.color.chroma,
    "peak_chroma": lambda e: e.color.peak_chroma,
    "variety": lambda e: e.color.variety,
    "warmth": lambda e: e.color.warmth,
    "direction": lambda e: max(
        e.lines.horizontal, e.lines.vertical, e.lines.rising, e.lines.falling
    ),
    "repetition": lambda e: e.lines.repetition,
    "lean": lambda e: abs(e.balance.weight.x - 0.5),
    "focus": lambda e: e.balance.focus_lead,
    "symmetry": lambda e: e.balance.symmetry,
    "busyness": lambda e: e.detail.busyness,
    "quiet": lambda e: e.detail.quiet,
}
ALL = "all"
FEWEST = 20

Quantiles = dict[str, list[float]]
"""For each figure, the 5th, 10th and so on to the 95th percentile."""

_CUTS = 20


def summarise(works: Mapping[Style | None, Sequence[Evidence]]) -> dict[str, Quantiles]:
    """The contents of `references.json`. A style with too few works has no entry."""
    # A style's prints, drawings and black-and-white photographs say nothing of its colour.
    paintings = {
        style: [e for e in group if style is Style.CHINESE_INK_WASH or not is_monochrome(e)]
        for style, group in works.items()
    }
    groups = {ALL: [each for group in paintings.values() for each in group]}
    groups |= {str(style): group for style, group in paintings.items() if style}
    return {
        name: {
            figure: [
                round(cut, 3)
                for cut in statistics.quantiles(map(read, group), n=_CUTS, method="inclusive")
            ]
            for figure, read in FIGURES.items()
        }
        for name, group in sorted(groups.items())
        if len(group) >= FEWEST
    }


class Comparison:
    """With the paintings of a style or, where there are none, with all of them."""

    def __init__(self, evidence: Evidence, style: Style | None) -> None:
        self.evidence = evidence
        self.style = style if style in _shipped() else None
        self._quantiles = _shipped()[self.style or ALL]

    def percentile(self, figure: str) -> float:
        """From 0 to 1, in steps of 0.05."""
        return (bisect(self._quantiles[figure], FIGURES[figure](self.evidence)) + 0.5) / _CUTS

    def shortfall(self, figure: str) -> float:
        """How far below the median, by ratio. 1 is as far as the 15th percentile of all paintings.

        A percentile would not do: it cannot tell a low figure from a far lower one.
        """
        everyone, median = _shipped()[ALL][figure], _CUTS // 2 - 1
        value = FIGURES[figure](self.evidence)
        below = math.log((self._quantiles[figure][median] + 1) / (value + 1))
        return below / math.log((everyone[median] + 1) / (everyone[2] + 1))


@cache
def _shipped() -> dict[str, Quantiles]:
    references: dict[str, Quantiles] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return references

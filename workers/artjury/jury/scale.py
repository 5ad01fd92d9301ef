"""A marking scale: converting between two of them, and the keys that a juror marks with."""

import math
from typing import NamedTuple

from artjury_contracts.failures import BadItem

Scale = tuple[float, float]

_MOST_WHOLE_STEPS, _MOST_OTHER_STEPS = 20, 10
_DIGITS, _LETTERS = "1234567890", "qwertyuiopdfghjklvbnm"


class Step(NamedTuple):
    mark: float
    key: str


def convert(mark: float, given: Scale, wanted: Scale) -> float:
    if given == wanted:
        return mark
    return wanted[0] + (mark - given[0]) / (given[1] - given[0]) * (wanted[1] - wanted[0])


def check(mark: float, scale: Scale) -> float:
    if not scale[0] <= mark <= scale[1]:
        raise BadItem(f"{mark:g} is outside the scale of {scale[0]:g} to {scale[1]:g}")
    return mark


def steps(low: float, high: float) -> list[Step]:
    """Every whole mark of a short scale, or about ten round ones of any other."""
    whole = low % 1 == high % 1 == 0 and high - low <= _MOST_WHOLE_STEPS
    size = 1 if whole else _round_size((high - low) / _MOST_OTHER_STEPS)
    between = range(math.floor(low / size) + 1, math.ceil(high / size))
    marks = sorted({low, high, *(round(index * size, 9) for index in between)})
    own = {mark: f"{mark:.0f}" for mark in marks if mark in range(10)}
    # The key 4 must not stand for -3 beside a key 3 that stands for 3.
    pool = _LETTERS if low < 0 else _DIGITS + _LETTERS
    spare = (key for key in pool if key not in own.values())
    return [Step(mark, own.get(mark) or next(spare)) for mark in marks]


def _round_size(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * 0.999)

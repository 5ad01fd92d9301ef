"""The jury's mark: the mean of its jurors' marks, less each juror's harshness and range.

A mark is `centre + spread * (merit + disagreement)`, with a centre and a spread for each juror.
They are fitted together with the works' merits, so a juror who was shown only the finalists is
not taken for a lenient one. Every juror has an equal say, however far from the others.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# Each prior is worth so many marks: that a juror's centre and spread are those of the others,
# and that disagreement is half of the variance.
_CENTRE_PRIOR, _SPREAD_PRIOR, _DISAGREEMENT_PRIOR = 1.0, 6.0, 2.0
_LEAST_DISAGREEMENT = 0.02
_ROUNDS, _SETTLED = 200, 1e-4


class Marks(NamedTuple):
    """One entry a mark. Works and jurors are numbered from 0 without gaps."""

    work: Indices
    juror: Indices
    value: Floats


class Consensus(NamedTuple):
    mark: Floats
    jurors: Indices
    """How many marked each work."""
    adjusted: Floats
    """Each mark, as the average juror would have given it."""
    harshness: Floats
    """How far each juror marks a middling work below the average juror."""
    range: Floats
    """Each juror's spread, as a multiple of the average juror's."""


def combine(marks: Marks) -> Consensus:
    count, given = np.bincount(marks.work), np.bincount(marks.juror)
    harshness, range, adjusted = np.zeros(len(given)), np.ones(len(given)), marks.value
    if len(given) > 1 and np.ptp(marks.value):
        level, unit = marks.value.mean(), marks.value.std()
        centre, spread = _habits(marks._replace(value=(marks.value - level) / unit))
        centre = level + unit * centre
        usual = np.average(centre, weights=given)
        harshness, range = usual - centre, spread / np.average(spread, weights=given)
        adjusted = usual + (marks.value - centre[marks.juror]) / range[marks.juror]
    return Consensus(np.bincount(marks.work, adjusted) / count, count, adjusted, harshness, range)


def _habits(marks: Marks) -> tuple[Floats, Floats]:
    """Each juror's centre and spread, by expectation-maximisation on standardised marks."""
    work, juror, value = marks
    count, given = np.bincount(work), np.bincount(juror)

    def by_juror(values: Floats) -> Floats:
        return np.bincount(juror, values).astype(np.float64)

    own_mean = by_juror(value) / given
    offset = value - own_mean[juror]
    squares = by_juror(offset**2)
    centre, spread, disagreement = np.zeros(len(given)), np.ones(len(given)), 0.5
    for _ in range(_ROUNDS):
        scores = (value - centre[juror]) / spread[juror]
        doubt = 1 / (count / disagreement + 1 / (1 - disagreement))
        merit = (doubt * np.bincount(work, scores) / disagreement)[work]
        misses = ((scores - merit) ** 2 + doubt[work]).sum()
        disagreement = (misses + 0.5 * _DISAGREEMENT_PRIOR) / (len(value) + _DISAGREEMENT_PRIOR)
        disagreement = min(max(disagreement, _LEAST_DISAGREEMENT), 1 - _LEAST_DISAGREEMENT)

        # The likeliest spread is the positive root of a quadratic.
        usual = np.average(spread, weights=given)
        weight = given - 1 + _SPREAD_PRIOR
        along = by_juror(offset * merit) / disagreement
        around = squares / disagreement + _SPREAD_PRIOR * usual**2
        spread = (np.sqrt(along**2 + 4 * weight * around) - along) / (2 * weight)

        before = centre
        pull = _CENTRE_PRIOR * disagreement
        centre = (given * own_mean - spread * by_juror(merit)) / (given + pull)
        if np.abs(centre - before).max() < _SETTLED:
            break
    return centre, spread

"""A study's figures, from its record."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from artjury.study.record import Condition, StudiedWork
from artjury.training.agreement import agreement
from artjury_contracts.styles import Style

_RESAMPLES, _AT_ONCE = 2000, 200


class Correlation(NamedTuple):
    """Intervals hold 95% of bootstrap resamples of the works."""

    works: int
    plcc: float
    srocc: float
    interval: tuple[float, float]
    gain: float
    """The SROCC of full AEKI less this one, on the works that both scored."""
    gain_interval: tuple[float, float]


def scores(works: Sequence[StudiedWork], condition: Condition) -> NDArray[np.float64]:
    """NaN where there is none."""
    verdicts = [work.verdicts.get(condition) for work in works]
    return np.array([verdict.score if verdict else None for verdict in verdicts], dtype=float)


def correlation(works: Sequence[StudiedWork], condition: Condition) -> Correlation:
    ratings = np.array([work.rating for work in works], dtype=float)
    ours = scores(works, condition)
    measured = agreement(ours, ratings)
    paired = _complete(ratings, ours, scores(works, Condition.FULL))
    gain = agreement(paired[2], paired[0]).srocc - agreement(paired[1], paired[0]).srocc
    [alone], (this, full) = _resampled(_complete(ratings, ours)), _resampled(paired)
    return Correlation(
        measured.pairs,
        measured.plcc,
        measured.srocc,
        _interval(alone),
        gain,
        _interval(full - this),
    )


def confusion(works: Sequence[StudiedWork]) -> NDArray[np.int64]:
    """Rows are reference styles, and columns anchors. The last column is for no valid label."""
    order = {label: index for index, label in enumerate([*Style, None])}
    counts = np.zeros((len(Style), len(order)), dtype=np.int64)
    for work in works:
        if work.style and work.anchor:
            counts[order[work.style], order[work.anchor.label]] += 1
    return counts


def _complete(*columns: NDArray[np.float64]) -> NDArray[np.float64]:
    table = np.array(columns)
    complete: NDArray[np.float64] = table[:, ~np.isnan(table).any(0)]
    return complete


def _resampled(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """The SROCC of each later row with the first: (rows - 1, resamples)."""
    count = table.shape[1]
    if count < 3:
        return np.full((len(table) - 1, 1), math.nan)
    draws, results = np.random.default_rng(0), []
    for _ in range(_RESAMPLES // _AT_ONCE):
        ranks = rankdata(table[:, draws.integers(count, size=(_AT_ONCE, count))], axis=-1)
        with np.errstate(invalid="ignore"):
            standard = (ranks - ranks.mean(-1, keepdims=True)) / ranks.std(-1, keepdims=True)
        results.append((standard[0] * standard[1:]).mean(-1))
    return np.concatenate(results, axis=1)


def _interval(values: NDArray[np.float64]) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    low, high = np.quantile(known, [0.025, 0.975]) if len(known) else (math.nan, math.nan)
    return float(low), float(high)

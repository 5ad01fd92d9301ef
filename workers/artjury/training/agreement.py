"""How well predictions agree with labels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import pearsonr, spearmanr


class Agreement(NamedTuple):
    """A figure that the pairs cannot give is NaN."""

    pairs: int
    mse: float
    mae: float
    srocc: float
    plcc: float


def agreement(predicted: ArrayLike, labelled: ArrayLike) -> Agreement:
    """Pairs with a NaN on either side are left out."""
    both = np.array([np.asarray(predicted), np.asarray(labelled)], dtype=float)
    both = both[:, ~np.isnan(both).any(0)]
    if not (pairs := both.shape[1]):
        return Agreement(0, math.nan, math.nan, math.nan, math.nan)
    error = both[0] - both[1]
    varied = pairs > 2 and np.ptp(both, axis=1).all()
    srocc, plcc = (float(test(*both)[0]) if varied else math.nan for test in (spearmanr, pearsonr))
    return Agreement(pairs, float(np.mean(error**2)), float(np.mean(abs(error))), srocc, plcc)


def calibration_error(confidence: ArrayLike, right: ArrayLike, bins: int = 10) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    sure, hit = np.asarray(confidence, dtype=float), np.asarray(right, dtype=float)
    gaps = np.bincount(np.minimum(sure * bins, bins - 1).astype(int), weights=sure - hit)
    return float(abs(gaps).sum() / len(sure))

"""Bayesian linear regression from works to marks: a Gaussian process with a linear kernel.

The prior is that a jury follows the AANSPS total somewhat or not at all, attends to the large
differences between the pictures before the small ones, and may care for a quality that has a
name. How far each holds, and how noisy the marks are, is weighed by the marginal likelihood.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from artjury.jury.components import Components
from artjury.jury.consensus import Floats, Indices
from artjury.jury.works import Works

# All are for marks with a variance of 1.
_LEANS = np.array([0, 0.3])
_POWERS = (3.0, 4.2)
"""A component's share of the signal goes with its variance to this power."""
_QUALITY_SHARES = (0.03, 0.3)
_CONSTANT_VARIANCE, _TOTAL_VARIANCE = 4.0, 0.02
# Log-normal priors, on a grid.
_SIGNAL, _NOISE, _LOG_SPREAD = 0.5, 0.38, 0.6
_LOG_STEPS = np.arange(-4, 2.1, 0.25)
# The priors on the marks' spread and on their noise are worth so many works.
_SPREAD_PRIOR, _NOISE_PRIOR = 1, 4
_COVERED = 0.8


class Marked(NamedTuple):
    rows: Indices
    marks: Floats
    doubt: Floats
    """Each mark's noise, as a multiple of the usual. More jurors make it less."""


class Predictor(NamedTuple):
    """On the scale of the marks."""

    works: Works
    weights: Floats
    covariance: Floats
    signal: float
    noise: float
    reach: float
    """How many standard deviations the interval reaches each way."""

    def mean(self, rows: Indices) -> Floats:
        return self.works.design(rows) @ self.weights

    def variance(self, rows: Indices) -> Floats:
        """Of the mean. A mark has the noise too."""
        design = self.works.design(rows)
        variance: Floats = np.maximum(((design @ self.covariance) * design).sum(1), 0)
        variance += self.signal * self.works.blind[rows]
        return variance


def fit(works: Works, marked: Marked, scale: tuple[float, float]) -> Predictor:
    """With no marks, it gives the prior: the order of the total, around the middle of the scale."""
    rows, marks, doubt = marked
    count = len(marks)
    level = marks.mean() if count else sum(scale) / 2
    squares = ((marks - level) ** 2).sum() + _SPREAD_PRIOR * ((scale[1] - scale[0]) / 5) ** 2
    unit = np.sqrt(squares / (max(count - 1, 0) + _SPREAD_PRIOR))

    table = np.column_stack([works.design(rows), (marks - level) / unit])
    table /= np.sqrt(doubt + works.blind[rows])[:, None]
    # A rotation keeps the likelihood, and leaves no more rows than there are columns.
    rotated = np.asarray(np.linalg.qr(table, mode="r"))
    design, targets = rotated[:, :-1], rotated[:, -1]
    shape, lean, signal, noise = _weighed(_shapes(works.components), design, targets, count)

    prior, misses = signal * shape, targets - lean * design[:, 1]
    spread = design @ prior
    inverse = np.linalg.inv(spread @ design.T + noise * np.eye(len(design)))
    weights = unit * (spread.T @ (inverse @ misses))
    weights[:2] += level, unit * lean
    surprise = (misses @ inverse @ misses + _NOISE_PRIOR) / (max(count - 1, 0) + _NOISE_PRIOR)
    factor = surprise * unit**2
    covariance = factor * (prior - spread.T @ inverse @ spread)
    reach = stdtrit(count + _NOISE_PRIOR, (1 + _COVERED) / 2)
    return Predictor(works, weights, covariance, factor * signal, factor * noise, reach)


def _shapes(components: Components) -> Floats:
    """Prior covariances of the weights, each for a signal of 1."""
    variances, qualities = components.variances, components.qualities
    named = qualities @ qualities.T / max(qualities.shape[1], 1)
    choices = list(product(_POWERS, _QUALITY_SHARES))
    shapes = np.zeros((len(choices), len(variances) + 2, len(variances) + 2))
    for shape, (power, share) in zip(shapes, choices, strict=True):
        shape[0, 0], shape[1, 1] = _CONSTANT_VARIANCE, _TOTAL_VARIANCE
        large = np.diag(variances ** (power - 1) / (variances**power).sum())
        shape[2:, 2:] = (1 - share) * large + share * named
    return shapes


def _weighed(
    shapes: Floats, design: Floats, targets: Floats, count: int
) -> tuple[Floats, float, float, float]:
    """The posterior means of the shape, the lean on the total, the signal and the noise."""
    signals, noises = (usual * np.exp(_LOG_STEPS) for usual in (_SIGNAL, _NOISE))
    log_prior = -((_LOG_STEPS / _LOG_SPREAD) ** 2) / 2
    misses = targets[:, None] - design[:, 1:2] * _LEANS
    logs = np.empty((len(shapes), len(signals), len(noises), len(_LEANS)))
    for log, shape in zip(logs, shapes, strict=True):
        spectrum, axes = np.linalg.eigh(design @ shape @ design.T)
        variances = signals[:, None, None] * np.maximum(spectrum, 0) + noises[:, None]
        volume = np.log(variances).sum(2) + (count - len(design)) * np.log(noises)
        log[:] = -((1 / variances) @ (axes.T @ misses) ** 2 + volume[..., None]) / 2
    logs += log_prior[:, None, None] + log_prior[:, None]
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()
    return (
        np.tensordot(chances.sum((1, 2, 3)), shapes, 1),
        chances.sum((0, 1, 2)) @ _LEANS,
        np.exp(chances.sum((0, 2, 3)) @ np.log(signals)),
        np.exp(chances.sum((0, 1, 3)) @ np.log(noises)),
    )

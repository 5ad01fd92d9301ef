"""What to mark next: the works that could turn out best, by an upper confidence bound."""

import numpy as np

from artjury.jury.consensus import Indices
from artjury.jury.predictor import Marked, Predictor, fit
from artjury.jury.works import Works

# Marks that are this many standard deviations below the mean count as equally bad. What parts the
# bad from the middling says little about the shortlist, and would steer the search.
_FLOOR = 0.5
# The bound is 1 standard deviation above the mean, and more while there are few marks.
_CURIOSITY = 15
# The likeliest so many are weighed, and the first so many chosen are told apart from each other.
_CANDIDATES, _VARIED = 2000, 200


def searcher(works: Works, marked: Marked, scale: tuple[float, float]) -> Predictor:
    if len(marks := marked.marks):
        marked = marked._replace(marks=np.maximum(marks, marks.mean() - _FLOOR * marks.std()))
    return fit(works, marked, scale)


def suggest(searcher: Predictor, among: Indices, count: int, marked: int) -> Indices:
    """Each choice is taken as marked for the next, so that a batch is not of one kind.

    A blank page or a photograph comes last, though it is the most unlike what has been marked.
    """
    works = searcher.works
    means = works.times(searcher.weights)
    among = among[np.lexsort((-means[among], works.apart[among]))]
    rows = among[: min(_CANDIDATES, np.count_nonzero(~works.apart[among]))]
    design, covariance = works.design(rows), searcher.covariance.copy()
    hopes, variances = means[rows], searcher.variance(rows)
    chosen: list[int] = []
    for step in range(min(count, len(rows), _VARIED)):
        bounds = hopes + (1 + _CURIOSITY / (marked + step + 10)) * np.sqrt(variances)
        bounds[chosen] = -np.inf
        chosen.append(best := int(bounds.argmax()))
        learnt = covariance @ design[best] / np.sqrt(variances[best] + searcher.noise)
        covariance -= np.outer(learnt, learnt)
        variances = np.maximum(variances - (design @ learnt) ** 2, 0)
    return np.concatenate([among[chosen], np.delete(among, chosen)])[:count]

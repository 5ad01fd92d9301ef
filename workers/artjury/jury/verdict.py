"""All that one collection's marks say of its works."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from artjury.jury.consensus import Floats, Indices, Marks, combine
from artjury.jury.predictor import Marked, Predictor, fit
from artjury.jury.scale import Scale
from artjury.jury.suggestions import searcher, suggest
from artjury.jury.works import Works
from artjury_contracts.jury import Jury

# What a picture does not explain of a mark is partly the work's own merit, and partly chance in
# who marked it and when. Until works have several marks, chance is taken to be this share.
_CHANCE_SHARE, _CHANCE_PRIOR = 0.25, 2
_LEAST_OWN_SHARE = 0.1
_DECIMALS = 4


class Given(NamedTuple):
    work: str
    juror: str
    mark: float


class Verdict:
    def __init__(self, works: Works, given: Sequence[Given], scale: Scale) -> None:
        self.works, self.scale = works, scale
        self.jurors = sorted({one.juror for one in given})
        numbers = {juror: number for number, juror in enumerate(self.jurors)}
        rows, work = np.unique(
            np.array([works.rows[one.work] for one in given], np.intp), return_inverse=True
        )
        juror = np.array([numbers[one.juror] for one in given], np.intp)
        self.marks = Marks(work, juror, np.array([one.mark for one in given], float))
        self.consensus = combine(self.marks)
        mark, count = self.consensus.mark, self.consensus.jurors
        self.marked = [works.ids[row] for row in rows]

        squares, repeats = (
            ((self.consensus.adjusted - mark[work]) ** 2).sum(),
            len(work) - len(rows),
        )
        usual = (1 / count).mean() if given else 1
        own = _LEAST_OWN_SHARE * mark.var() + 1e-9 if given else 1
        between_jurors = squares / max(repeats, 1)
        doubt = (own + between_jurors / count) / (own + between_jurors * usual)
        self.training = Marked(rows, mark, doubt)
        self.predictor = fit(works, self.training, scale)

        noise = self.predictor.noise
        chance = (squares + _CHANCE_PRIOR * _CHANCE_SHARE * noise) / (repeats + _CHANCE_PRIOR)
        self._own = max(noise - chance * usual, _LEAST_OWN_SHARE * noise)
        self._count, self._mark = np.zeros(len(works.ids), np.intp), np.zeros(len(works.ids))
        self._count[rows], self._mark[rows] = count, mark
        self._trust = self._own * self._count / (self._own * self._count + chance)
        """How far a work's own marks move its prediction from what its picture suggests."""
        self._predicted = works.times(self.predictor.weights)
        self._predicted += self._trust * (self._mark - self._predicted)
        self._known = works.scored | (self._count > 0)

    def figures(self, ids: Iterable[str]) -> dict[str, Jury]:
        """A work that has neither a score nor a mark yet has none.

        The interval is for the mark that the usual number of jurors would give it afresh.
        """
        rows = self._rows(ids)
        rows = rows[self._known[rows]]
        trust, predicted = self._trust[rows], self._predicted[rows]
        variance = (1 - trust) ** 2 * self.predictor.variance(rows) - trust * self._own
        reach = self.predictor.reach * np.sqrt(variance + self.predictor.noise)
        columns = self.shown([self._mark[rows], predicted, predicted - reach, predicted + reach])
        return {
            self.works.ids[row]: Jury(
                mark=mark if count else None, marks=count, predicted=middle, low=low, high=high
            )
            for row, count, mark, middle, low, high in zip(
                rows.tolist(), self._count[rows].tolist(), *columns.tolist(), strict=True
            )
        }

    def shown(self, marks: ArrayLike) -> Floats:
        """Taking out a juror's habits, or an interval, can reach past the scale."""
        return np.asarray(marks, float).round(_DECIMALS).clip(*self.scale)

    def ordered(self, by: Literal["mark", "predicted"]) -> list[str]:
        """Best first. Last come the unmarked that stand apart, and then the ineligible."""
        unmarked = self._count == 0
        keys = [-self._predicted]
        if by == "mark":
            keys += [-self._mark.round(_DECIMALS), unmarked]
        keys += [~self._known, self.works.apart & unmarked, ~self.works.eligible]
        return [self.works.ids[row] for row in np.lexsort(keys).tolist()]

    def reaching(self, mark: float | None, predicted: float | None) -> list[str]:
        """The eligible works whose figures are at least these."""
        kept = self.works.eligible & self._known
        if mark is not None:
            kept &= (self._count > 0) & (self.shown(self._mark) >= mark)
        if predicted is not None:
            kept &= self.shown(self._predicted) >= predicted
        return [self.works.ids[row] for row in np.flatnonzero(kept).tolist()]

    def suggested(self, among: Iterable[str], count: int) -> list[str]:
        rows = suggest(self._searcher, np.sort(self._rows(among)), count, len(self.marked))
        return [self.works.ids[row] for row in rows.tolist()]

    @cached_property
    def _searcher(self) -> Predictor:
        return searcher(self.works, self.training, self.scale)

    def _rows(self, ids: Iterable[str]) -> Indices:
        return np.array([self.works.rows[id] for id in ids if id in self.works.rows], np.intp)

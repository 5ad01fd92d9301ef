"""A collection's works as arrays, a row each."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from artjury.jury.components import Components
from artjury.jury.consensus import Floats, Indices

# So many works choose the components. Which ones follows from their pictures alone, so that every
# process predicts alike, whatever the order in which the works came.
_SAMPLE = 768
_CHUNK = 1024


class Work(NamedTuple):
    picture: str
    """Its hash."""
    apart: str | None = None
    """Why it stands apart from ranks."""
    total: float | None = None
    checkpoint: str | None = None
    model: str = ""
    embedding: bytes = b""

    @property
    def eligible(self) -> bool:
        return self.apart != "ineligible"


class Works:
    def __init__(self, by_id: Mapping[str, Work], earlier: "Works | None" = None) -> None:
        """What has not changed since `earlier` is not computed again."""
        self.by_id = by_id
        self.ids = sorted(by_id)
        self.rows = {id: row for row, id in enumerate(self.ids)}
        works = [by_id[id] for id in self.ids]
        self.eligible = np.array([work.eligible for work in works], bool)
        self.apart = np.array([work.apart is not None for work in works], bool)
        self.scored = np.array([work.total is not None for work in works], bool)
        self.totals = _standardised(works)

        # Embeddings of two models cannot be compared, so the rarer count as none.
        kinds = Counter((work.model, len(work.embedding)) for work in works if work.embedding)
        kind = max(sorted(kinds), key=kinds.__getitem__, default=("", -1))
        embedded = [row for row, w in enumerate(works) if (w.model, len(w.embedding)) == kind]
        self.blind = np.full(len(works), bool(embedded))
        """Without an embedding, where others have one."""
        self.blind[embedded] = False
        usual = {works[row].picture: row for row in embedded if not works[row].apart}
        self._sample = [works[usual[one]].embedding for one in heapq.nsmallest(_SAMPLE, usual)]

        if earlier and earlier._sample != self._sample:
            earlier = None
        self.components: Components = (
            earlier.components if earlier else Components.of(self._sample, kind[0])
        )
        self._features = np.zeros((len(works), len(self.components.variances)), np.float16)
        if earlier:
            same = {row for row in embedded if earlier.by_id.get(self.ids[row]) == works[row]}
            for row in same:
                self._features[row] = earlier._features[earlier.rows[self.ids[row]]]
            embedded = [row for row in embedded if row not in same]
        for start in range(0, len(embedded) if self._sample else 0, _CHUNK):
            rows = embedded[start : start + _CHUNK]
            self._features[rows] = self.components.project([works[row].embedding for row in rows])

    def design(self, rows: Indices) -> Floats:
        """What a prediction is linear in: a constant, the total, and the components."""
        return np.column_stack([np.ones(len(rows)), self.totals[rows], self._features[rows]])

    def times(self, weights: Floats) -> Floats:
        """The whole design times these. A part at a time, since the whole is large."""
        parts = np.array_split(np.arange(len(self.ids)), len(self.ids) // _CHUNK + 1)
        return np.concatenate([self.design(rows) @ weights for rows in parts])


def _standardised(works: list[Work]) -> Floats:
    """Each checkpoint has a scale of its own. A work without a total counts as average."""
    rows, scores = defaultdict(list), np.zeros(len(works))
    for row, work in enumerate(works):
        if work.total is not None:
            rows[work.checkpoint].append(row)
    for alike in rows.values():
        totals = np.array([works[row].total for row in alike])
        scores[alike] = (totals - totals.mean()) / (totals.std() + 1e-6)
    return scores

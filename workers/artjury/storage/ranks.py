"""The one definition of a rank. Pages, the API and exports all ask here."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from artjury.storage.summary import Summary
from artjury_contracts.evaluation import Rank, Ranks

Group = tuple[str | None, ...]


def _scores(work: Summary) -> Iterator[tuple[str, Group, float]]:
    """Each rank that the work has, what its rivals must share with it, and its score."""
    if work.apart:
        return
    if work.total is not None:
        yield "aansps", (work.collection, work.checkpoint), work.total
        yield "aansps_in_style", (work.collection, work.checkpoint, work.style), work.total
    if work.overall is not None:
        yield "aeki", (work.collection, work.critic), work.overall


class Rankings:
    def __init__(self, works: Iterable[Summary] = ()) -> None:
        self._scores: dict[tuple[str, Group], list[float]] = defaultdict(list)
        self._left_out = Counter[str]()
        self._sorted = True
        self.add(works)

    def add(self, works: Iterable[Summary]) -> None:
        self._sorted = False
        for work in works:
            self._left_out[work.collection] += bool(work.apart)
            for name, group, score in _scores(work):
                self._scores[name, group].append(score)

    def of(self, work: Summary) -> Ranks:
        if not self._sorted:
            for scores in self._scores.values():
                scores.sort()
            self._sorted = True
        ranks = {
            name: standing(self._scores.get((name, group), ()), score)
            for name, group, score in _scores(work)
        }
        return Ranks(**ranks, apart=work.apart, left_out=self._left_out[work.collection])


def standing(ranking: Sequence[float], score: float) -> Rank:
    """`ranking` is lowest first. One that was cached may not hold this score yet."""
    below, up_to = bisect_left(ranking, score), bisect_right(ranking, score)
    equal = max(up_to - below, 1)
    above = len(ranking) - up_to
    among = below + equal + above
    return Rank(rank=above + 1, among=among, percentile=100 * (below + equal / 2) / among)

"""Where a score stands among others. Pages and exports both ask here."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple


class Standing(NamedTuple):
    """Equal scores share a rank, and count half each."""

    percentile: float
    rank: int
    among: int


def standing(ranking: Sequence[float], score: float) -> Standing:
    """`ranking` is lowest first. One that was cached may not hold this score yet."""
    below, up_to = bisect_left(ranking, score), bisect_right(ranking, score)
    equal = max(up_to - below, 1)
    above = len(ranking) - up_to
    among = below + equal + above
    return Standing(100 * (below + equal / 2) / among, above + 1, among)

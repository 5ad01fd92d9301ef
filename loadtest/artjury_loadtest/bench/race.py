"""What every benchmark is made of. A benchmark is a function, sync or async, that returns rows."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple


class Row(NamedTuple):
    """A unit such as `images/s` is a rate. In any other, such as `s` or `GB`, less is better."""

    work: str
    ours: float
    peer: str
    theirs: float
    target: float | None = None
    unit: str = "images/s"

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if "/" in self.unit else self.theirs / self.ours


class Skipped(Exception):
    """This machine lacks something that the benchmark needs."""


def race(
    sides: Mapping[str, Callable[[], int]], *, rounds: int = 5, warm_up: bool = True
) -> dict[str, float]:
    """Each side's median rate. A side does its work once, and returns how many items that was.

    The sides take turns, so that a slow spell of the machine falls on all of them.
    """
    rates: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(warm_up + rounds):
        for name, side in sides.items():
            start = time.perf_counter()
            rates[name].append(side() / (time.perf_counter() - start))
    return {name: statistics.median(each[warm_up:]) for name, each in rates.items()}

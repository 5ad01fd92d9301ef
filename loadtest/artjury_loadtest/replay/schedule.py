"""What to send, and when."""

import math
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Literal

from artjury.sources.gather import gather
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.replay.recording import ENDING, TimedUpload, read_recording

Shape = Literal["constant", "ramp", "burst"]

BURST_SECONDS = 10
MOST_UPLOADS = 1_000_000


def send_times(count: int, rate: float, shape: Shape) -> list[float]:
    """`rate` is the mean, except that a ramp rises from nothing and ends at it."""
    steady = [number / rate for number in range(count)]
    if shape == "ramp":
        return [2 * math.sqrt(at * count / rate) for at in steady]
    if shape == "burst":
        return [at // BURST_SECONDS * BURST_SECONDS for at in steady]
    return steady


def plan(
    sources: Sequence[str], rate: float | None, shape: Shape, seconds: float | None, speed: float
) -> list[TimedUpload]:
    """A recording keeps its own timing unless it is given a rate."""
    if any(source.lower().endswith(ENDING) for source in sources):
        if len(sources) > 1:
            raise Misconfigured("Replay a recording on its own.")
        schedule = read_recording(Path(sources[0]))
        if rate is None:
            if shape != "constant":
                raise Misconfigured(f"A {shape} needs --rate.")
            scaled = [
                TimedUpload(at=(timed.at - schedule[0].at) / speed, upload=timed.upload)
                for timed in schedule
            ]
            return [timed for timed in scaled if seconds is None or timed.at < seconds]
        uploads = [timed.upload for timed in schedule]
    else:
        uploads = gather(sources)
    rate = (rate or 1) * speed
    count = len(uploads) if seconds is None else rate * seconds / (2 if shape == "ramp" else 1)
    if not count <= MOST_UPLOADS:
        raise Misconfigured(
            f"That is {count:,.0f} uploads. One run sends {MOST_UPLOADS:,} at most."
        )
    times = send_times(max(round(count), 1), rate, shape)
    return [TimedUpload(at=at, upload=upload) for at, upload in zip(times, cycle(uploads))]

"""What each stage can do, worked out from when its messages reached and left it."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from itertools import pairwise
from typing import NamedTuple

from artjury.settings.runtime import KafkaSettings
from artjury.stages.pipeline import STAGES
from artjury_contracts.topics import Topic
from artjury_loadtest.replay.tap import open_tap

HEADROOM = 0.8
"""Replicas are counted so that each is this busy at most."""

Times = dict[str, float]
_WRITERS = {
    Topic.INGESTED: "intake",
    Topic.STYLED: "style",
    Topic.PROMPTED: "prompt",
    Topic.RESULTS: "aggregate",
    "critiqued": "critique",
    "scored": "score",
}


class Stay(NamedTuple):
    arrived: float
    left: float


class Load(NamedTuple):
    stage: str
    hosts: list[str]
    """One for each replica."""
    parallel: int
    """Messages that one replica is taken to serve side by side."""
    stays: list[Stay]
    stuck: int
    """Messages that arrived and never left."""

    @property
    def replicas(self) -> int:
        return len(self.hosts)

    @property
    def capacity(self) -> float:
        """Messages a second if it were never idle: the utilisation law.

        With a queue this is simply what the stage did. Without one it is a floor, since a stage
        may batch and overlap more than `parallel` says.
        """
        parallel = max(self.replicas, 1) * self.parallel
        busy = sum(
            min(count, parallel) * (until - since)
            for (since, count), (until, _) in pairwise(occupancy(self.stays))
        )
        return len(self.stays) * parallel / max(busy, 1e-3)

    def replicas_for(self, rate: float) -> int | None:
        each = self.capacity / max(self.replicas, 1)
        return math.ceil(rate / (HEADROOM * each)) if each else None


def sharing(loads: list[Load]) -> tuple[list[str], float]:
    """The stages that have a host in common, and their capacity if they take turns on it."""
    loads = [load for load in loads if load.stays]
    stages_on = Counter(host for load in loads for host in set(load.hosts))
    together = [load for load in loads if any(stages_on[host] > 1 for host in load.hosts)]
    if not together:
        return [], math.inf
    hosts = list({host for load in together for host in load.hosts})
    merged = Load("", hosts, 1, [stay for load in together for stay in load.stays], 0)
    return [load.stage for load in together], merged.capacity / len(together)


def occupancy(stays: Iterable[Stay]) -> list[tuple[float, int]]:
    """How many messages the stage holds from each time on."""
    changes = sorted(each for stay in stays for each in ((stay.arrived, 1), (stay.left, -1)))
    count = 0
    return [(time, count := count + change) for time, change in changes]


async def trace(
    kafka: KafkaSettings, ids: Container[str], since: float
) -> dict[str, tuple[list[Stay], int]]:
    """Each stage's stays and stuck messages. A message that came twice counts at its first time."""
    arrived: dict[Topic, Times] = defaultdict(dict)
    left: dict[str, Times] = defaultdict(dict)
    for topic in set(Topic) - {Topic.DEAD_LETTERS, Topic.DELETIONS}:
        async with open_tap(kafka, topic, since) as tap:
            async for id, value, time in tap.until_now():
                if id in ids:
                    if topic != Topic.OUTCOMES:
                        arrived[topic].setdefault(id, time)
                    if writer := _writer(topic, value):
                        left[writer].setdefault(id, time)
    arrived[Topic.OUTCOMES] = _last_outcomes(left)
    traces = {}
    for stage, (topic, _) in STAGES.items():
        came, went = arrived[topic], left[stage]
        stays = [Stay(at, max(at, went[id])) for id, at in came.items() if id in went]
        traces[stage] = stays, len(came) - len(stays)
    return traces


def _writer(topic: Topic, value: bytes) -> str | None:
    if topic != Topic.OUTCOMES:
        return _WRITERS.get(topic)
    outcome = json.loads(value)
    stage: str | None = outcome.get("error", {}).get("stage")
    return stage or _WRITERS.get(outcome["kind"])


def _last_outcomes(left: dict[str, Times]) -> Times:
    """`aggregate` can finish a record only once both halves have reported."""
    critiqued, scored = left["critique"], left["score"]
    return {id: max(at, scored[id]) for id, at in critiqued.items() if id in scored}
